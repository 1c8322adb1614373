package drive

import "github.com/nearby-go/nearby/bnb"

// Blank returns a builder's unfilled hierarchy of a layout, or nil if it knows none.
func Blank(b bnb.Builder, sp *bnb.Space, layout string) bnb.Flat {
	if restorer, ok := b.(bnb.Restorer); ok {
		for _, blank := range restorer.Blanks(sp) {
			if name, _ := blank.Layout(); name == layout {
				return blank
			}
		}
	}
	return nil
}

// Validate checks a hierarchy that was filled from a file, if it has the means.
func Validate(h bnb.Hierarchy) error {
	if v, ok := h.(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}
