package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
)

// Blame names the file in an error, if there is one.
func (f *File) Blame(err error) error {
	if err == nil {
		return nil
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut short")
	} else if e, ok := errors.AsType[*os.PathError](err); ok && e.Path == f.Name {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// A cellError blames one of the compared cells.
type cellError struct {
	cell int
	error
}

// blameRow names a row by its place, and the column.
func (f *File) blameRow(err error, place int) error {
	e, ok := errors.AsType[cellError](err)
	switch where := fmt.Sprintf("%s: %s %d", f.Name, f.Unit, place); {
	case ok && !f.Fixed:
		return fmt.Errorf("%s, column %q: %w", where, f.compared[e.cell].name, err)
	case ok && f.Unit == "line" && place == 1:
		return fmt.Errorf("%s: %w; for a header give --input csv, and for a title --skip", where, err)
	default:
		return fmt.Errorf("%s: %w", where, err)
	}
}

// at names the place of an item in its file.
func (s *Sheet) at(item int) string {
	if len(s.places) == 0 {
		return fmt.Sprint(s.file.Unit, " ", s.First+s.Row(item))
	}
	return fmt.Sprint(s.file.Unit, " ", s.places[item])
}

// Blame names the file and lines of the items or the query that an error from
// the library blames. The library was given the items from first on.
func (s *Sheet) Blame(err error, first int) error {
	var items []int
	if e, ok := errors.AsType[*index.QueryError](err); ok {
		items, err = []int{e.Query}, e.Err
	} else if e, ok := errors.AsType[*bnb.ItemError](err); ok {
		items, err = e.Items, e.Err
	} else {
		return err
	}
	var where []string
	for _, item := range items {
		where = append(where, s.at(first+item))
	}
	return s.file.Blame(fmt.Errorf("%s: %w", strings.Join(where, " and "), err))
}
