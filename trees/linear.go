package trees

import "github.com/nearby-go/nearby/bnb"

// Linear measures every item. It needs no axiom, and costs nothing to build.
type Linear struct{}

// Build implements [bnb.Builder].
func (Linear) Build(*bnb.Space) (bnb.Hierarchy, error) { return scan{}, nil }

// Blanks implements [bnb.Restorer].
func (Linear) Blanks(*bnb.Space) []bnb.Flat { return []bnb.Flat{scan{}} }

type scan struct{}

func (scan) Expand(s *bnb.Search, _ bnb.Node) { s.ScanEvery() }

func (scan) Layout() (string, []any) { return "linear/1", nil }

func (scan) String() string { return "linear scan" }
