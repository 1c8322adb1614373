package trees

import (
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
)

// Linear measures every item. It needs no axiom, and costs nothing to build.
type Linear struct{}

// Build implements [bnb.Builder].
func (Linear) Build(*bnb.Space) (bnb.Hierarchy, error) { return drive.Linear{}, nil }

// Blanks implements [bnb.Restorer].
func (Linear) Blanks(*bnb.Space) []bnb.Flat { return []bnb.Flat{drive.Linear{}} }
