package vector

import (
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/trees"
)

// auto chooses a structure for points.
type auto struct{}

func (auto) Build(sp *bnb.Space) (bnb.Hierarchy, error) { return trees.KD{}.Build(sp) }

func (auto) Blanks(sp *bnb.Space) []bnb.Flat { return trees.KD{}.Blanks(sp) }
