package input

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// A field is a column, or a key within it such as address.city.
type field struct {
	name   string
	column int
	path   table.Path
}

func (f field) of(cell table.Cell) table.Cell {
	cell, _ = f.path.In(cell)
	cell.Text = strings.TrimSpace(cell.Text)
	return cell
}

func (f *File) fieldAt(column int) field { return field{name: f.Columns[column].Name, column: column} }

// sample returns the first cells of a field that are not missing.
func (f *File) sample(of field) (cells []table.Cell) {
	for _, cell := range f.reader.Sample(of.column) {
		cell = of.of(cell)
		if !f.IsMissing(cell) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// fields finds columns, ranges of them and nested keys.
func (f *File) fields(names ...string) (fields []field, err error) {
	all := table.Names(f.Columns)
	for _, name := range names {
		places, err := Locate(all, name)
		if err != nil {
			nested, ok := f.nested(name)
			if !ok {
				return nil, err
			}
			fields = append(fields, nested)
		}
		for _, column := range places {
			fields = append(fields, f.fieldAt(column))
		}
	}
	return fields, nil
}

// nested finds a key that one of the first rows has.
func (f *File) nested(name string) (field, bool) {
	for outer, keys := range table.Nestings(name) {
		column, err := locateOne(table.Names(f.Columns), outer)
		if err != nil {
			continue
		}
		path := table.PathOf(keys)
		return field{name, column, path}, slices.ContainsFunc(f.reader.Sample(column), func(c table.Cell) bool {
			_, found := path.In(c)
			return found
		})
	}
	return field{}, false
}

// Locate returns the places of the columns with some names. A name such as 2-9
// is a range: between two names if the file has them, or else of places from 1.
func Locate(all []string, names ...string) (places []int, err error) {
	for _, name := range names {
		first, err := locateOne(all, name)
		last := first
		if from, to, isRange := strings.Cut(name, "-"); err != nil && isRange {
			first, last, err = locateRange(all, from, to, err)
		}
		if err != nil {
			return nil, err
		}
		for place := first; place <= last; place++ {
			places = append(places, place)
		}
	}
	return places, nil
}

func locateOne(all []string, name string) (int, error) {
	find := table.Finder(all)
	found := find(name)
	if found == nil {
		found = find(spellings(name)...)
	}
	switch len(found) {
	case 0:
		return 0, suggest.Unknown("column", name, all)
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("columns %d and %d could both be %q; rename one", found[0]+1, found[1]+1, name)
}

// locateRange returns unknown if the two ends are neither names nor numbers.
func locateRange(all []string, from, to string, unknown error) (first, last int, err error) {
	first, firstErr := locateOne(all, from)
	last, lastErr := locateOne(all, to)
	if firstErr != nil || lastErr != nil || from == "" || to == "" {
		if !numberRange.MatchString(from + "-" + to) {
			return 0, 0, unknown
		}
		first, _ = strconv.Atoi(from)
		last, _ = strconv.Atoi(to)
		first, last = first-1, last-1
	}
	if first < 0 || last < first || last >= len(all) {
		return 0, 0, fmt.Errorf("%s-%s is no range among its %d columns, which count from 1", from, to, len(all))
	}
	return first, last, nil
}

var numberRange = regexp.MustCompile(`^\d{1,9}-\d{1,9}$`)
