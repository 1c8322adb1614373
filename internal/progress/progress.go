// Package progress reports how far long work has come.
package progress

// A Meter takes the share of some work that is done, from 0 to 1. Nil ignores it.
type Meter func(done float64)

// Report passes a share on.
func (m Meter) Report(done float64) {
	if m != nil {
		m(done)
	}
}

// Span returns the meter for the stage of the work between two shares.
func (m Meter) Span(from, to float64) Meter {
	return func(done float64) { m.Report(min(from+done*(to-from), to)) }
}
