// Package dds searches vectors of many dimensions, where trees no longer prune.
//
// nearby.New chooses it by itself. Give [Scan] to index.New to insist on it, or to
// set its threshold. It serves the metrics of package vector, and any other whose
// store has [bnb.Points] or [bnb.Terms]. Its answers are exact, unless the query
// asks for a recall.
//
// The method is dynamic dimension selection (Kuo and Chen, 2004). A distance over
// some dimensions is a lower bound on the whole. So the scan predicts how many
// dimensions it takes to reject an item, reads that many, and reads the rest only
// where the prediction fails. The share of successes, held against a threshold,
// moves the prediction.
//
// For points, the scan reads one-byte codes of the most telling dimensions. For a
// sum of terms it reads the coordinates themselves. Either way it only rejects, and
// the metric's own distance decides the results.
//
// Under L2, many long vectors also get k-means cells and a sign for each dimension.
// A query that asks for a recall reads as many of those as the build's calibration says.
package dds
