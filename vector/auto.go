package vector

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/trees"
)

// auto chooses a structure for points.
type auto struct{}

func (auto) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if sp.Data.(bnb.Points).Dim() <= 10 {
		return trees.KD{}.Build(sp)
	}
	return dds.Scan{}.Build(sp)
}

func (auto) Blanks(sp *bnb.Space) []bnb.Flat {
	return slices.Concat(trees.KD{}.Blanks(sp), dds.Scan{}.Blanks(sp))
}
