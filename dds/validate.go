package dds

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/kernel"
)

// The numbers of a loaded scan may be anyone's. These methods check all that a
// search uses as a length or an index. Codes, words and coordinates may be anything.

// Validate implements the check of a [bnb.Flat].
func (p *plain) Validate() error { return p.validate(p.terms, plainUnit) }

// Validate implements the check of a [bnb.Flat].
func (c *coded) Validate() error {
	if len(c.items) == 0 {
		return nil
	}
	if err := c.projection.validate(c.points.Dim()); err != nil {
		return err
	}
	if err := c.plan.validate(int(c.dims), kernel.Stretch); err != nil {
		return err
	}
	leaves := ceil.Div(len(c.items), leafSize)
	return errors.Join(
		within("items", c.items, 0, c.n),
		within("frames", c.leaves, 0, len(c.frames)/(1+c.width())),
		c.cells.validate(len(c.origin)),
		sized("leaves", c.leaves, leaves, 1),
		sized("boxes", c.boxes, ceil.Div(leaves, kernel.Group), boxGroup),
		sized("codes", c.codes, c.slots(), c.bytesAt(c.last())),
		sized("words", c.words, c.slots(), len(c.wordStages())),
	)
}

func (c *cells) validate(dim int) error {
	if len(c.flips) == 0 {
		return nil
	}
	count := len(c.starts) - 1
	if dim > mostCellDims || count < 1 || count%kernel.Block != 0 || c.starts[0] != 0 || !slices.IsSorted(c.starts) {
		return errors.New("the cells are not in order, or do not fill whole blocks")
	}
	width := roundUp(dim, kernel.SignDims)
	return errors.Join(
		sized("flips", c.flips, width, 1),
		sized("sizes", c.sizes, count, 1),
		sized("centres", c.centres, count/kernel.Block, kernel.CentresSize(width)),
		sized("signs", c.signs, int(c.starts[count]), kernel.SignsSize(width)),
	)
}

func (p plan) validate(dims, unit int) error {
	if !slices.Equal(p.stages, newStages(dims, unit)) {
		return fmt.Errorf("the stages are not those of %d dimensions", dims)
	}
	return checkThreshold(p.threshold)
}

func (p *projection) validate(dim int) error {
	dims := int(p.dims)
	if dims < 1 || dims > min(dim, mostDims) || len(p.leads) > dims {
		return fmt.Errorf("%d dimensions are coded, with %d leading ones, for points of %d", dims, len(p.leads), dim)
	}
	reduction := sized("axes", p.axes, roundUp(dims, kernel.PanelWidth), dim)
	if len(p.axes) == 0 {
		reduction = errors.Join(sized("groups", p.groups, dim, 1), within("groups", p.groups, -1, dims))
	}
	return errors.Join(reduction, sized("origin", p.origin, dim, 1), within("leading dimensions", p.leads, 0, leadDims))
}

// sized fails unless a list fills so many rows and columns.
func sized[E any](name string, list []E, rows, columns int) error {
	if want := int64(rows) * int64(columns); int64(len(list)) != want {
		return fmt.Errorf("the %s take %d numbers, not %d", name, len(list), want)
	}
	return nil
}

// within fails unless all of some numbers are from one up to another.
func within(name string, numbers []int32, from, to int) error {
	for _, number := range numbers {
		if int(number) < from || int(number) >= to {
			return fmt.Errorf("%d is not among the %s", number, name)
		}
	}
	return nil
}
