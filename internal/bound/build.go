package bound

import (
	"encoding/json"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
)

// Builder gives each field of a formula the structure that suits it.
type Builder struct {
	// Tree is for a true metric that suggests no structure. If it is nil, those are scanned.
	Tree bnb.Builder `json:"-"`

	chosen bnb.Builder // for a single field, in place of its own
}

// Through returns the builder that applies b to a space. If the space's distance
// follows from one field, or is bounded by it, b builds on that field.
func Through(b bnb.Builder, sp *bnb.Space) bnb.Builder {
	formula, ok := sp.Data.(*Formula)
	if _, own := b.(Builder); own || !ok || len(formula.Fields) > 1 {
		return b
	}
	return Builder{chosen: b}
}

// Unindexed returns what searches a space that has no structure: nil, for a scan,
// unless a bound can spare the scan some calls.
func Unindexed(sp *bnb.Space) bnb.Hierarchy {
	if formula, ok := sp.Data.(*Formula); ok && formula.Loose && len(formula.Fields) == 1 {
		return newSingle(sp, []indexed{index(&formula.Fields[0], drive.Linear{})})
	}
	return nil
}

func (b Builder) builderOf(f *Field) bnb.Builder {
	_, nested := f.Builder.(Builder)
	switch {
	case b.chosen != nil:
		return Through(b.chosen, f.Space)
	case nested:
		return b
	case f.Builder != nil:
		return Through(f.Builder, f.Space)
	case f.Space.NoTriangle || b.Tree == nil:
		return drive.Linear{}
	default:
		return Through(b.Tree, f.Space)
	}
}

// Build implements [bnb.Builder].
func (b Builder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	formula, ok := sp.Data.(*Formula)
	if !ok {
		return b.builderOf(&Field{Space: sp}).Build(sp)
	}
	fields := make([]indexed, len(formula.Fields))
	for i := range fields {
		f := &formula.Fields[i]
		f.Space.Spill = sp.Spill
		h, err := b.builderOf(f).Build(f.Space)
		if err != nil {
			return nil, drive.Renumber(err, f.item)
		}
		fields[i] = index(f, h)
	}
	if len(fields) == 1 {
		if !sp.NoTriangle { // a join may rest on the triangles of the whole, which nothing has checked
			sp.Noise = formula.Value([]float64{fields[0].Space.Noise})
		}
		return newSingle(sp, fields), nil
	}
	t := newThreshold(sp, fields)
	if err := t.survey(); err != nil {
		return nil, err
	}
	if b.Tree != nil && !sp.NoTriangle && treeWins(b.Tree, t) {
		return b.Tree.Build(sp)
	}
	return t, nil
}

// layoutPrefix is followed by the fields' layouts, as a JSON array.
const layoutPrefix = "fields/2"

// Blank is the method by which [drive.Blank] gets a hierarchy whose layouts are too many to list.
func (b Builder) Blank(sp *bnb.Space, layout string) bnb.Flat {
	formula, ok := sp.Data.(*Formula)
	if !ok {
		return drive.Blank(b.builderOf(&Field{Space: sp}), sp, layout)
	}
	list, ok := strings.CutPrefix(layout, layoutPrefix)
	if !ok && len(formula.Fields) > 1 && !sp.NoTriangle {
		return drive.Blank(b.Tree, sp, layout)
	}
	var layouts []string
	if !ok || json.Unmarshal([]byte(list), &layouts) != nil || len(layouts) != len(formula.Fields) {
		return nil
	}
	fields := make([]indexed, len(layouts))
	for i := range fields {
		f := &formula.Fields[i]
		blank := drive.Blank(b.builderOf(f), f.Space, layouts[i])
		if blank == nil {
			return nil
		}
		fields[i] = index(f, blank)
	}
	if len(fields) == 1 {
		return newSingle(sp, fields)
	}
	return newThreshold(sp, fields)
}
