// Package input turns the command's files into items and indexes, and keeps
// their rows for the output.
//
// [Files.Open] opens a file of any format as a table. [Files.Start] opens the
// data and settles a [Recipe]: which cells are compared, and how. A [Loader] then
// reads the items of either file by that recipe. Where a file could be read in
// two ways, the error names the flag that decides.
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
	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// A Job is a command's files, and the recipe that they share.
type Job struct {
	*Files
	Recipe
	Data    *File       // the file to index
	Builder bnb.Builder // nil leaves the choice to the library

	shown func(column string) bool
	other int // which path is not the data's
}

// Start opens the file that is the data, and completes the recipe from it.
// Shown says which columns the output may need; nil stands for all.
func (fs *Files) Start(r Recipe, data int, shown func(column string) bool) (j *Job, err error) {
	j = &Job{Files: fs, Recipe: r, shown: shown, other: 1 - data}
	j.Edition = edition
	columns := r.Columns
	if other := j.otherRecipe(); other != nil {
		j.follow(other)
		if columns == nil {
			columns = other.Columns
		}
	}
	if !isTyped(fs.paths[data]) {
		fs.Stage("reading")
	}
	o := j.options(columns)
	o.Insist = r.Columns != nil
	j.Data, err = j.Open(data, o)
	if err != nil {
		return nil, err
	}
	j.Data.isData = true
	if s := j.Data.saved(); s != nil {
		err = j.adopt(r, s.Recipe)
	} else {
		err = j.settle(j.Data, columns, r.Columns != nil)
	}
	if err != nil {
		return nil, j.Data.Blame(err)
	}
	return j, j.check()
}

var errEmpty = errors.New("it has no items")

// settle completes the recipe from the data.
func (j *Job) settle(f *File, columns []string, named bool) error {
	if f.Columns == nil {
		return errEmpty
	}
	if _, hasArrays := f.reader.(array.Reader); !hasArrays && f.reader.Sample(0) == nil {
		_, err := f.reader.Read()
		if errors.Is(err, io.EOF) {
			return errEmpty
		}
		return err
	}
	if err := j.choose(f, columns, named); err != nil {
		return err
	}
	j.Columns = f.comparedNames()
	isItem := j.Columns[0] == f.Item
	if f.Fixed && isItem {
		j.Columns = nil
	}
	if j.Metric == "" {
		if err := j.guessMetric(f); err != nil {
			return err
		}
	}
	if j.family() == texts && isItem {
		j.IgnoreCase = j.IgnoreCase || f.Caseless || f.Document
	}
	if f.Document && isItem && j.hasTokens() {
		j.Words = true
		if j.Metric == "jaccard" {
			j.Grams = cmp.Or(j.Grams, shingleWords)
		}
	}
	if err := j.arrange(f); err != nil || !f.vectors {
		return err
	}
	return j.settleVectors(f)
}

func (j *Job) guessMetric(f *File) error {
	j.Metric = f.likelyMetric()
	if j.Metric == "" {
		return errors.New("more than one metric could suit it; give --metric levenshtein for spelling, tfidf or jaccard for records, " +
			"bits for hashes, l2 or cosine for vectors, or haversine for places")
	}
	if j.Metric != "levenshtein" && console.IsTerminal(os.Stderr) {
		j.Note("the metric is %s", j.Metric)
	}
	return nil
}

// settleVectors takes the type and size of the items from the first matrix.
func (j *Job) settleVectors(f *File) error {
	m, err := f.nextMatrix()
	if errors.Is(err, io.EOF) {
		return errEmpty
	} else if err != nil {
		return err
	}
	f.pending = m
	j.Size = m.Dim
	j.Narrow = m.Values.Narrow() && j.family() == vectors
	if element := m.CompactType(); j.Narrow && element != "" && j.sharesType(element) {
		j.Element = element
	}
	if j.family() == hashes {
		j.Size = 2 * int(m.Values.Bytes()/int64(max(m.Len, 1)))
	}
	return nil
}

func (f *File) nextMatrix() (*array.Matrix, error) {
	if m := f.pending; m != nil {
		f.pending = nil
		return m, nil
	}
	return f.reader.(array.Reader).Vectors(f.compared[0].column)
}

// Other opens the file that is not the data. Its columns are the data's, unless others are named.
// If each row gets an answer, so does an empty line of standard input or a pipe.
func (j *Job) Other(columns []string, answersAll bool) (*File, error) {
	named := columns != nil
	if !named {
		columns = j.Columns
	}
	o := j.options(columns)
	o.Prompt = true
	o.Insist = named
	o.KeepEmpty = answersAll && (j.paths[j.other] == "-" || IsPipe(j.paths[j.other]))
	f, err := j.Open(j.other, o)
	switch {
	case err != nil:
		return nil, err
	case f.saved() != nil:
		err = j.suits(f.saved().Recipe)
	case f.Columns == nil: // an empty file
	case f.Lines && columns != nil && j.family() == texts && j.flags.Input == nil && looksSeparated(f.reader.Sample(0)):
		err = fmt.Errorf("it looks like a table, but no header has the columns %q; give --input csv, or --input lines to compare whole lines", columns)
	default:
		err = j.choose(f, columns, named)
		if err == nil {
			err = j.arrange(f)
		}
	}
	if err != nil {
		return nil, f.Blame(err)
	}
	return f, nil
}

// looksSeparated reports that three in four lines have a separator.
func looksSeparated(lines []table.Cell) bool {
	separated := 0
	for _, line := range lines {
		if strings.ContainsAny(line.Text, ",;\t|") {
			separated++
		}
	}
	return separated >= 2 && 4*separated >= 3*len(lines)
}

// Arguments returns the queries of a command line as a file.
func (j *Job) Arguments(queries []string) (*File, error) {
	for _, query := range queries {
		if !utf8.ValidString(query) {
			return nil, fmt.Errorf("the query %q is not UTF-8", query)
		}
	}
	f := j.newFile(j.other, "the arguments")
	j.attach(f, records.FromStrings("query", queries))
	f.compared = []field{f.fieldAt(0)}
	return f, j.arrange(f)
}
