// Package dds searches vectors of many dimensions by dynamic dimension selection
// (Kuo and Chen, 2004).
//
// Where trees no longer prune, every item must be looked at, but not all of it: a
// distance over some dimensions is a lower bound on the whole. [Scan] predicts how
// many dimensions it takes to reject an item, reads that many, and reads the rest
// only where the prediction fails. The rate of successes, held against a threshold,
// moves the prediction.
//
// Under the metrics of package vector, the scan reads one-byte codes of the most
// telling dimensions. Under a vector.Sum it reads the coordinates themselves.
// Either way it only rejects, and the metric's own distance decides the results.
package dds
