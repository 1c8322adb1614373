// Package proptest checks metrics and search structures, yours or this module's.
//
// [Metric] and [MetricOn] check a distance against the axioms and its own
// promises. [Builder] and [Index] check a structure against brute force.
// Items come from a generator of package [rapid], which shrinks a failure to a
// small counterexample.
//
// So that runs repeat, importing this package makes 1 the default of rapid's
// seed. The test flag -rapid.seed=0 asks for a random seed, and
// -rapid.checks=10000 for a longer run.
package proptest

import "flag"

func init() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
}
