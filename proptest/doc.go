// Package proptest checks metrics and search structures, yours or this module's.
//
// [Metric] and [MetricOn] check a distance against the axioms and its own
// promises. [Builder] and [Index] check a structure against brute force.
// Items come from a generator of package [rapid], which shrinks a failure to a
// small counterexample.
//
// The test flags of rapid apply: -rapid.seed=1 makes runs repeat, and
// -rapid.checks=10000 makes them longer.
package proptest
