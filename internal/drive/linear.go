package drive

import "github.com/nearby-go/nearby/bnb"

// Linear is the hierarchy that measures every item, and its own builder.
type Linear struct{}

// Build implements [bnb.Builder].
func (Linear) Build(*bnb.Space) (bnb.Hierarchy, error) { return Linear{}, nil }

// Blanks implements [bnb.Restorer].
func (Linear) Blanks(*bnb.Space) []bnb.Flat { return []bnb.Flat{Linear{}} }

// Expand implements [bnb.Hierarchy].
func (Linear) Expand(s *bnb.Search, _ bnb.Node) { s.ScanEvery() }

// Layout implements [bnb.Flat].
func (Linear) Layout() (string, []any) { return "linear/1", nil }

func (Linear) String() string { return "linear scan" }
