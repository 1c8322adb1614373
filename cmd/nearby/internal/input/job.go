// Package input turns the command's files into items and indexes, and keeps
// their rows for the output.
//
// [Flags.Start] opens the data and settles a [Recipe]: which cells are compared,
// and how. A [Loader] then reads the items of either file by that recipe. Where
// a file could be read in two ways, the error names the flag that decides.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
)

// A Job is a command's one or two files, and the recipe that they share.
type Job struct {
	*console.Console
	Recipe
	Data    *File       // the file to index
	Builder bnb.Builder // nil leaves the choice to the library

	flags *Flags
	paths []string
	other int // which path is not the data's
}

// Start opens paths[data], and completes the recipe from it.
func (f *Flags) Start(c *console.Console, r Recipe, paths []string, data int) (j *Job, err error) {
	if err := f.check(paths); err != nil {
		return nil, err
	}
	j = &Job{Console: c, Recipe: r, flags: f, paths: paths, other: 1 - data}
	columns := r.Columns
	if other := j.otherRecipe(); other != nil {
		j.Metric, j.IgnoreCase, j.Words = cmp.Or(j.Metric, other.Metric), j.IgnoreCase || other.IgnoreCase, j.Words || other.Words
		if columns == nil {
			columns = other.Columns
		}
	}
	if !isTyped(paths[data]) {
		c.Stage("reading")
	}
	if j.Data, err = j.open(data, records.Options{Insist: r.Columns != nil, Wanted: j.wanted(columns)}); err != nil {
		return nil, err
	}
	if err := j.settle(j.Data, columns); err != nil {
		return nil, j.Data.Blame(err)
	}
	switch {
	case j.Words && j.Metric != "jaccard":
		return nil, errors.New("--words needs --metric jaccard")
	case j.IgnoreCase && j.family() != texts && j.family() != hashes:
		return nil, fmt.Errorf("--ignore-case is for text, but the metric is %s", j.Metric)
	}
	return j, nil
}

// isTyped reports whether a path is a terminal.
func isTyped(path string) bool { return path == "-" && console.IsTerminal(os.Stdin) }

var errEmpty = errors.New("it has no items")

// settle completes the recipe from the data.
func (j *Job) settle(f *File, columns []string) error {
	switch {
	case f.saved != nil:
		return j.adopt(f.saved.Recipe)
	case f.matrix != nil && j.Columns != nil:
		return errors.New("an array has no named columns; leave --columns out")
	case f.matrix != nil:
		j.Metric, j.Size = cmp.Or(j.Metric, "l2"), f.matrix.Dim
		j.Narrow = f.matrix.Float64 == nil && j.family() == vectors
		return nil
	}
	sample := f.text.Sample()
	if sample == nil {
		if _, err := f.text.Read(); !errors.Is(err, io.EOF) {
			return err
		}
		return errEmpty
	}
	if err := j.choose(f, columns); err != nil {
		return err
	}
	if j.Columns = nil; f.named() {
		j.Columns = f.comparedNames()
	}
	if j.Metric == "" {
		if j.Metric = j.likelyMetric(f, sample); j.Metric == "" {
			return errors.New("more than one metric could suit it; give --metric levenshtein for spelling, jaccard for records, " +
				"bits for hashes, l2 or cosine for vectors, or haversine for places")
		} else if j.Metric != "levenshtein" && console.IsTerminal(os.Stderr) {
			j.Note("the metric is %s", j.Metric)
		}
	}
	j.IgnoreCase = j.IgnoreCase || f.text.Format == records.FASTA && j.family() == texts
	for i := 0; j.family() == hashes && j.Size == 0 && i < len(sample); i++ {
		hash, _ := j.cutHash(sample[i][f.compared[0]])
		j.Size = len(hexDigits(hash))
	}
	return j.arrange(f)
}

// Other opens the file that is not the data. Its columns are the data's, unless others are named.
func (j *Job) Other(columns []string) (*File, error) {
	o := records.Options{Prompt: true, Insist: columns != nil}
	if columns == nil {
		columns = j.Columns
	}
	o.Wanted = j.wanted(columns)
	f, err := j.open(j.other, o)
	switch {
	case err != nil:
		return nil, err
	case f.saved != nil:
		err = j.suits(f.saved.Recipe)
	case f.text == nil || f.text.Columns == nil: // an array, or an empty file
	case f.text.Format == records.Lines && columns != nil && j.family() == texts && j.flags.Input == nil && looksSeparated(f.text.Sample()):
		err = fmt.Errorf("it looks like a table, but no header has the columns %q; give --input csv, or --input lines to compare whole lines", columns)
	default:
		if j.family() == places && !o.Insist && hasPlace(f.text.Columns) && records.Finder(f.text.Columns)(columns...) == nil {
			columns = nil // the data has other names for them
		}
		if err = j.choose(f, columns); err == nil {
			err = j.arrange(f)
		}
	}
	if err != nil {
		return nil, f.Blame(err)
	}
	return f, nil
}

func looksSeparated(lines [][]string) bool {
	separated := 0
	for _, line := range lines {
		if strings.ContainsAny(line[0], ",;\t|") {
			separated++
		}
	}
	return separated >= 2 && 4*separated >= 3*len(lines)
}

// Arguments returns the queries of a command line as a file.
func (j *Job) Arguments(queries []string) (*File, error) {
	f := j.newFile("the arguments", "query")
	f.text, f.compared = records.FromStrings(queries), []int{0}
	for _, query := range queries {
		if !utf8.ValidString(query) {
			return nil, fmt.Errorf("the query %q is not UTF-8", query)
		}
	}
	return f, j.arrange(f)
}
