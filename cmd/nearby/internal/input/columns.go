package input

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// comparedNames returns the names of the compared fields.
func (f *File) comparedNames() (names []string) {
	for _, field := range f.compared {
		names = append(names, field.name)
	}
	return names
}

// Wanted returns the names by which a header with some columns is known.
func Wanted(columns []string) (wanted [][]string) {
	for _, name := range columns {
		if !numberRange.MatchString(name) {
			wanted = append(wanted, spellings(name))
		}
	}
	return wanted
}

// options returns what the recipe says of how to read a file with some columns.
func (r *Recipe) options(columns []string) table.Options {
	family := r.family()
	o := table.Options{Wanted: Wanted(columns), Vectors: family == undecided || family == vectors || family == places}
	if columns == nil && (family == undecided || family == places) {
		o.Wanted = [][]string{latitudes, longitudes}
	}
	return o
}

// choose finds the fields to compare. Columns that the user has named for this
// file must be there; those of the other file give way to the format's own.
func (j *Job) choose(f *File, columns []string, named bool) (err error) {
	all, family := table.Names(f.Columns), j.family()
	f.compared, err = f.fields(columns...)
	found := columns != nil && err == nil && !f.Lines
	switch {
	case found && Wanted(columns) == nil && !isNumbered(all):
		return checkHeader(f)
	case found:
		return nil
	case f.Lines, f.Item != "" && (!named || len(j.paths) > 1 && (f.Fixed || len(all) == 1)):
		f.compared, err = f.fields(f.Item)
	case (family == places && !named || family == undecided && columns == nil) && hasPlace(all):
		f.compared, err = f.fields(latitudes[0], longitudes[0])
	case family == places && !named && table.Finder(all)("coordinates") != nil:
		f.compared, err = f.fields("coordinates")
	case columns == nil:
		return j.chooseUnnamed(f)
	case len(all) == 1 && f.Separator != 0:
		return fmt.Errorf("%w; for other separators give --separator, and for a plain list %s", err, j.asLines())
	}
	return err
}

// asLines says how to read a table as a list. Of two files, a lone --input passes over one named .csv.
func (j *Job) asLines() string {
	if len(j.paths) == 1 {
		return "--input lines"
	}
	return "--input with a kind for each of the two inputs, such as lines,lines or lines,csv"
}

// chooseUnnamed takes a row's one list of numbers or one hash. Failing that it
// takes all columns, but not of text under a header, which may be the first item.
func (j *Job) chooseUnnamed(f *File) error {
	if err := checkHeader(f); err != nil {
		return err
	}
	names, family := table.Names(f.Columns), j.family()
	var suited []field
	for i := range names {
		field := f.fieldAt(i)
		f.compared = append(f.compared, field)
		metric := f.commonMetric(field)
		if metric == "l2" && family != texts && (family != hashes || f.Columns[i].Vector) ||
			metric == "bits" && (family == hashes || family == undecided && len(names) == 1) {
			suited = append(suited, field)
		}
	}
	switch {
	case len(suited) == 1:
		f.compared = suited
	case family == vectors || family == places:
		return j.checkCoordinates(f)
	case f.Header == 0 && (len(names) == 1 || j.flags.NoHeader):
	case len(names) == 1 && f.Separator == 0:
		return fmt.Errorf("if row %d is a header, give --columns %.40q; if it is an item, give --no-header", f.Header, names[0])
	case len(names) == 1:
		return fmt.Errorf("if line %d is a header, give --columns %.40q; if it is an item, give %s", f.Header, names[0], j.asLines())
	case f.Header > 0:
		return fmt.Errorf("choose among its columns %s with --columns; if %s %d is no header, give --no-header", suggest.List(names), f.Unit, f.Header)
	default:
		return fmt.Errorf("choose among its columns %s with --columns", suggest.List(names))
	}
	return nil
}

// checkCoordinates asks before a column that names or numbers the rows is taken for a coordinate.
func (j *Job) checkCoordinates(f *File) error {
	for i, field := range f.compared {
		if isRowName(field.name) || i == 0 && len(f.compared) > 1 && numbersRows(f.sample(field)) {
			return errors.New("its column " + strconv.Quote(field.name) + " only numbers the rows; name the others with --columns, which takes a range such as 2-9")
		}
	}
	if len(f.compared) > 1 {
		j.Note("%s: comparing the columns %s; --columns chooses others", f.Name, suggest.List(f.comparedNames()))
	}
	return nil
}
