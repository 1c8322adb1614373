package trees

import "github.com/nearby-go/nearby/bnb"

// Linear measures every item. It needs no axiom, and costs nothing to build.
type Linear struct{}

// Build implements [bnb.Builder].
func (Linear) Build(sp *bnb.Space) (bnb.Hierarchy, error) { return scan(sp.Len), nil }

// Blanks implements [bnb.Restorer].
func (Linear) Blanks(sp *bnb.Space) []bnb.Flat { return []bnb.Flat{scan(sp.Len)} }

// A scan is one leaf that holds this many items.
type scan int

func (n scan) Expand(s *bnb.Search, _ bnb.Node) {
	for item := range int(n) {
		s.Scan(item)
	}
}

func (scan) Layout() (string, []any) { return "linear/1", nil }

func (scan) String() string { return "linear scan" }
