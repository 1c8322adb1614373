package drive

import "github.com/nearby-go/nearby/bnb"

// Blank returns a builder's unfilled hierarchy of a layout, or nil if it knows none.
func Blank(b bnb.Builder, sp *bnb.Space, layout string) bnb.Flat {
	if maker, ok := b.(interface {
		Blank(sp *bnb.Space, layout string) bnb.Flat
	}); ok {
		return maker.Blank(sp, layout)
	}
	if restorer, ok := b.(bnb.Restorer); ok {
		for _, blank := range restorer.Blanks(sp) {
			if name, _ := blank.Layout(); name == layout {
				return blank
			}
		}
	}
	return nil
}

// Layout returns a hierarchy's layout, whose name is empty if it cannot be saved.
func Layout(h bnb.Hierarchy) (name string, fields []any) {
	if flat, ok := h.(bnb.Flat); ok {
		return flat.Layout()
	}
	return "", nil
}

// Validate checks a hierarchy that was filled from a file, if it has the means.
func Validate(h bnb.Hierarchy) error {
	if v, ok := h.(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}
