package input

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
)

// comparedNames returns the names of the compared columns.
func (f *File) comparedNames() (names []string) {
	for _, i := range f.compared {
		names = append(names, f.text.Columns[i])
	}
	return names
}

// shownNames returns the names of the columns that the output has, so far.
func (f *File) shownNames() []string {
	if f.hidden < 0 {
		return f.text.Columns
	}
	return slices.Concat(f.text.Columns[:f.hidden], f.text.Columns[f.hidden+1:])
}

var (
	latitudes  = []string{"lat", "latitude"}
	longitudes = []string{"lon", "lng", "long", "longitude"}
)

func isOneOf(name string, names []string) bool { return records.Finder(names)(name) != nil }

func hasPlace(columns []string) bool {
	find := records.Finder(columns)
	return find(latitudes...) != nil && find(longitudes...) != nil
}

// spellings returns the names that stand for the same column.
func spellings(name string) []string {
	for _, names := range [][]string{latitudes, longitudes} {
		if isOneOf(name, names) {
			return names
		}
	}
	return []string{name}
}

// wanted returns the columns by which a header is known.
func (r *Recipe) wanted(columns []string) (wanted [][]string) {
	if columns == nil && (r.family() == undecided || r.family() == places) {
		return [][]string{latitudes, longitudes}
	}
	for _, name := range columns {
		wanted = append(wanted, spellings(name))
	}
	return wanted
}

// named reports whether the file names its own columns.
func (f *File) named() bool {
	return f.text.Format == records.Table || f.text.Format == records.JSONL
}

// locate returns the place of the one column with each name.
func locate(all []string, names ...string) (places []int, err error) {
	find := records.Finder(all)
	for _, name := range names {
		found := find(name)
		if found == nil {
			found = find(spellings(name)...)
		}
		if found == nil {
			return nil, suggest.Unknown("column", name, all)
		} else if len(found) > 1 {
			return nil, fmt.Errorf("columns %d and %d could both be %q; rename one", found[0]+1, found[1]+1, name)
		}
		places = append(places, found[0])
	}
	return places, nil
}

// choose finds the columns to compare, or the obvious ones if none are named.
func (j *Job) choose(f *File, columns []string) (err error) {
	all := f.text.Columns
	switch {
	case !f.named() && (f.text.Format == records.Lines || len(columns) != 1 || !isOneOf(columns[0], all)):
		f.compared = []int{len(all) - 1} // the line, or the sequence
		return nil
	case f.text.Format == records.JSONL && slices.Equal(all, []string{"value"}):
		columns = all
	case columns == nil && j.wanted(nil) != nil && hasPlace(all):
		columns = []string{latitudes[0], longitudes[0]}
	case columns == nil:
		return j.chooseUnnamed(f)
	}
	if f.compared, err = locate(all, columns...); err != nil && len(all) == 1 && f.text.Header > 0 {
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

var (
	rowNumbers    = regexp.MustCompile(`(?i)^(|index|label|class|unnamed: 0|(.*[ _])?id)$`)
	longitudeWord = regexp.MustCompile(`(?i:(^|[^a-z])(lon|lng))|[a-z](Lon|Lng)`)
	latitudeWord  = regexp.MustCompile(`(?i:(^|[^a-z])lat)|[a-z]Lat`)
)

// chooseUnnamed takes a row's one list of numbers or one hash. Failing that it
// takes all columns, but not of text under a header, which may be the first item.
func (j *Job) chooseUnnamed(f *File) error {
	names, family, sample := f.text.Columns, j.family(), f.text.Sample()
	var suited []int
	for i, name := range names {
		if _, err := new(records.Numbers).Parse(name, ';'); f.text.Header > 0 && (err == nil || metricOf(name) == "bits" || metricOf(name) == "l2") {
			return fmt.Errorf("line %d looks more like data than a header; if it is an item give --no-header, and if not, name the --columns", f.text.Header)
		}
		switch f.compared = append(f.compared, i); commonMetric(sample, i) {
		case "l2":
			if family != texts && family != hashes {
				suited = append(suited, i)
			}
		case "bits":
			if family == hashes || family == undecided && len(names) == 1 {
				suited = append(suited, i)
			}
		}
	}
	switch numeric := family == vectors || family == places; {
	case len(suited) == 1:
		f.compared = suited
	case numeric && slices.ContainsFunc(names, rowNumbers.MatchString):
		return errors.New("one of its columns only numbers the rows; name the others with --columns")
	case numeric && len(names) > 1:
		j.Note("%s: comparing the columns %s; --columns chooses others", f.Name, suggest.List(names))
	case numeric, f.text.Header == 0 && (len(names) == 1 || f.text.Format == records.Table):
	case len(names) == 1:
		return fmt.Errorf("if line %d is a header, give --columns %.40q; if it is an item, give %s", f.text.Header, names[0], j.asLines())
	case f.text.Header > 0:
		return fmt.Errorf("choose among its columns %s with --columns; if line %d is no header, give --no-header", suggest.List(names), f.text.Header)
	default:
		return fmt.Errorf("choose among its keys %s with --columns", suggest.List(names))
	}
	return nil
}

// arrange checks the compared columns against the metric, and picks those to show.
func (j *Job) arrange(f *File) error {
	all, family := f.text.Columns, j.family()
	switch compared := f.comparedNames(); {
	case family == hashes && len(compared) > 1, family == places && len(compared) > 2:
		return fmt.Errorf("--metric %s does not take %d columns; choose among %s with --columns", j.Metric, len(compared), suggest.List(all))
	case family == places && len(compared) == 2 && longitudeWord.MatchString(compared[0]) && latitudeWord.MatchString(compared[1]):
		slices.Reverse(f.compared)
	case family == texts && f.text.Format == records.FASTA && !j.IgnoreCase:
		j.Note("%s: letter case counts, as the data is not FASTA; --ignore-case changes that", f.Name)
	case family == texts && f.text.Format == records.Lines && f.text.Title > 0:
		j.Note("%s: %.40q is read as an item; if it is a title give --skip %d, and if not, --input lines", f.Name, f.text.Sample()[0][0], f.text.Title)
	case family == hashes && f.text.Format == records.Lines:
		j.cutPaths(f.text)
	case family == vectors && f.named() && len(compared) == 1 && commonMetric(f.text.Sample(), f.compared[0]) == "l2":
		f.hidden = f.compared[0] // an embedding is too long to show
	}
	return nil
}
