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
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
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

// arrange checks the compared fields against the metric, and settles how they and the other columns are read.
func (j *Job) arrange(f *File) error {
	family, first := j.family(), f.compared[0]
	isAlone := len(f.compared) == 1 && first.path == ""
	_, hasArrays := f.reader.(array.Reader)
	f.vectors = hasArrays && isAlone && f.Columns[first.column].Vector && family != texts
	switch {
	case family == texts && hasArrays && f.Fixed:
		return fmt.Errorf("it holds vectors, which --metric %s does not compare", j.Metric)
	case family == hashes && len(f.compared) > 1, family == places && len(f.compared) > 2:
		return fmt.Errorf("--metric %s does not take %d columns; choose among %s with --columns", j.Metric, len(f.compared), suggest.List(table.Names(f.Columns)))
	case family == places:
		j.orderAxes(f)
	case family == texts && f.Caseless && !j.IgnoreCase:
		j.Note("%s: letter case counts, as the data has no sequences; --ignore-case changes that", f.Name)
	case family == texts && f.Lines && f.Title > 0:
		j.Note("%s: %.40q is read as an item; if it is a title give --skip %d, and if not, --input lines", f.Name, f.reader.Sample(0)[0].Text, f.Title)
	case family == hashes && f.Lines:
		j.attach(f, cutPaths(f.reader))
	}
	// An embedding or a document is too long to show.
	if f.vectors || isAlone && (family == vectors && !f.Lines && f.commonMetric(first) == "l2" || f.Document && first.name == f.Item) {
		f.hidden = first.column
	}
	if family == hashes && !f.vectors {
		if err := j.settleBase(f); err != nil {
			return err
		}
	}
	if pruner, ok := f.reader.(table.Pruner); ok && j.shown != nil {
		needed := make([]bool, len(f.Columns))
		for i, c := range f.Columns {
			needed[i] = j.shown(c.Name) || slices.ContainsFunc(f.compared, func(f field) bool { return f.column == i })
		}
		pruner.Prune(func(column int) bool { return needed[column] })
	}
	return nil
}
