package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// whole tells whether a mode is timed as one job, not by the query.
func whole(mode string) bool {
	return slices.Contains([]string{"build", "stall", "rebuild", "join", "graph", "save", "load", "command"}, mode)
}

// task says what a contender must do for a row. Only nearby has joins and a
// command; the others' times follow from those of their searches.
func (r row) task(c contender) task {
	t := task{job{c, "base", "query"}, r.mode, r.query}
	switch {
	case r.mode == "build" || r.mode == "stall":
		t.mode = "batch"
	case c == r.ours:
		return t
	case r.mode == "join":
		t.base, t.queries, t.mode = "half", "sample", "batch"
	case r.mode == "graph": // the graphs are of 10 neighbours, and an item finds itself too
		t.queries, t.mode, t.query = "sample", "batch", "nearest 11"
	case r.mode == "command" && !strings.HasPrefix(c.command, "nanoflann"): // which alone prints its results
		t.mode = "batch"
	case r.mode == "count" || r.table == "approximate":
		t.mode = "single"
	}
	if c.batched && t.mode == "single" {
		t.mode = "batch"
	}
	return t
}

// seconds is a contender's time for a row: for one query, or for the whole job.
func (r row) seconds(c contender, t timing) float64 {
	each := t.Seconds / float64(t.count)
	switch ours := c == r.ours; {
	case r.mode == "build":
		return t.Build
	case r.mode == "stall":
		return t.Stall
	case ours && (r.mode == "join" || r.mode == "graph"):
		return t.Build + t.Seconds
	case r.mode == "join": // each item is looked up among those before it, which are half on average
		return 2 * (t.Build + each*float64(t.Items))
	case r.mode == "graph":
		return t.Build + each*float64(t.Items)
	case r.mode == "command" && !ours:
		return t.startup + each*float64(t.Queries)
	case whole(r.mode):
		return t.Seconds
	}
	return each
}

// compare puts our time beside the fastest peer's, if all answers agree.
func (r row) compare(times map[task]timing) (result, error) {
	ours := times[r.task(r.ours)]
	if ours.err != nil {
		return result{}, ours.err
	}
	x := result{
		Name: r.name(), Table: r.table, Workload: r.workload.name, Items: ours.Items, Query: r.query, Mode: r.mode,
		Variant: r.ours.variant, Structure: ours.Name, Seconds: figure(r.seconds(r.ours, ours)), PeerSeconds: figure(math.Inf(1)),
		Target: r.target, Build: figure(ours.Build), MB: figure(ours.MB), Note: ours.Note,
	}
	for _, c := range append([]contender{loop}, r.peers...) {
		theirs := times[r.task(c)]
		if theirs.err != nil {
			return x, theirs.err
		}
		n, err := agree(ours, theirs)
		if err != nil {
			return x, fmt.Errorf("against %s: %w", theirs.Name, err)
		}
		if c == loop {
			x.LoopChecked = n
		} else {
			x.PeerChecked = max(x.PeerChecked, n)
		}
		if s := figure(r.seconds(c, theirs)); s < x.PeerSeconds && slices.Contains(r.peers, c) {
			x.Peer, x.PeerSeconds, x.PeerBuild, x.PeerMB = theirs.Name, s, figure(theirs.Build), figure(theirs.MB)
		}
	}
	if x.LoopChecked == 0 && r.mode != "save" && r.table != "approximate" {
		return x, errors.New("no answer was checked")
	}
	if slices.Contains(r.peers, nearby) {
		x.Peer = "nearby, exact on one core"
	}
	x.Ratio = x.PeerSeconds / x.Seconds
	return x, nil
}

// agree compares the answers that both gave, and returns their number.
// Digests may differ by the rounding of a peer that computes in float32.
func agree(ours, theirs timing) (int, error) {
	n := min(len(ours.Digests), len(theirs.Digests))
	for i := range n {
		a, b := ours.Digests[i], theirs.Digests[i]
		if !(math.Abs(a-b) <= 1e-5*(1+a)) {
			return 0, fmt.Errorf("query %d has the digest %v, but they have %v", i, a, b)
		}
		if ours.Hashes != nil && theirs.Hashes != nil && ours.Hashes[i] != theirs.Hashes[i] {
			return 0, fmt.Errorf("query %d has other ids or distances", i)
		}
	}
	return n, nil
}
