package bound

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// An indexed field has its structure.
type indexed struct {
	*Field
	hierarchy bnb.Hierarchy
	part      engine.Part
	rungs     []rung // the radii that a threshold search may use
}

func index(f *Field, h bnb.Hierarchy) indexed {
	return indexed{Field: f, hierarchy: h, part: drive.Part(f.Space, h)}
}

// results returns the hits of a search of the field. If that has failed, so does s.
func (f *indexed) results(s *engine.Search, inner *engine.Engine) []engine.Hit {
	hits, _, err := inner.Finish()
	if e, ok := errors.AsType[*bnb.ItemError](drive.Renumber(err, f.item)); ok {
		s.Blame(e.Err, e.Items...)
	} else if err != nil {
		s.Fail(err)
	}
	return hits
}

// A composite is the indexed fields of a formula.
type composite struct {
	space   *bnb.Space
	formula *Formula
	fields  []indexed
}

// Layout implements [bnb.Flat]. It has no name if a field's structure cannot be saved.
func (c *composite) Layout() (string, []any) {
	var layouts []string
	var numbers []any
	for i := range c.fields {
		f := &c.fields[i]
		layout, own := drive.Layout(f.hierarchy)
		if layout == "" {
			return "", nil
		}
		layouts = append(layouts, layout)
		numbers = append(append(numbers, own...), &f.rungs, &f.Space.Noise)
	}
	list, _ := json.Marshal(layouts) // of strings
	return layoutPrefix + string(list), numbers
}

// Validate checks what was loaded.
func (c *composite) Validate() error {
	for i := range c.fields {
		f := &c.fields[i]
		if err := errors.Join(drive.Validate(f.hierarchy), f.validateRungs()); err != nil {
			return fmt.Errorf("field %d: %w", i, err)
		}
	}
	return nil
}

// pollEvery is how many items a loop may skip before it looks whether the query has ended.
const pollEvery = 1024

// scanRest scans the items that no field has proposed, which are all at least bound
// away. Where that is the k-th distance, as at a cap, only the first few can win their tie.
func (c *composite) scanRest(s *engine.Search, bound float64) {
	for item := 0; item < c.space.Len && s.Wants(item, bound); item++ {
		if item%pollEvery == 0 && s.Stopped() {
			return
		}
		if !s.Seen(item) {
			s.Scan(item)
		}
	}
}
