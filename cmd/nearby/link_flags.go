package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/folder"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/review"
	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/link"
)

// linkGCPercent halves the garbage that may pile up. Most of the heap has no pointers, so collecting it is quick.
const linkGCPercent = 50

// linkFlags are what link and dedupe have in common.
type linkFlags struct {
	Columns  []string `short:"c" placeholder:"A:2,B" help:"Compare only these. A:2 sets a weight, and A=B pairs a left column with a right one."`
	Block    []string `placeholder:"A,B" help:"Match only rows that have equal cells in these columns."`
	MinScore *float64 `placeholder:"S" help:"Cut at this score, from 0 to 1, and not where the data suggests."`
	Report   string   `placeholder:"FILE.html" help:"Write a page on which to check the doubtful matches."`

	Input input.Flags `embed:"" group:"Input"`
	Out   outputFlags `embed:""`
}

// A linking is a run of link or dedupe, once its files are read.
type linking struct {
	out     *output
	report  string
	tables  []*linkTable
	options link.Options
}

// run reads the files, verbatim if their rows are to be written as they are, and then does the work.
func (f *linkFlags) run(out *output, paths []string, verbatim bool, work func(*linking) error) error {
	if s := f.MinScore; s != nil && !(0 <= *s && *s <= 1) {
		return fmt.Errorf("--min-score is %v, but scores run from 0 to 1", *s)
	}
	debug.SetGCPercent(linkGCPercent)
	files, err := f.Input.Files(out.console, paths)
	if err := cmp.Or(err, f.checkReport(paths)); err != nil {
		return err
	}
	return out.during(f.Out, paths, func() error {
		l := &linking{out: out, report: f.Report, options: link.Options{MinScore: f.MinScore, Progress: out.console.Progress}}
		for i, path := range paths {
			t, err := f.read(out, files, i, path, verbatim)
			if err != nil {
				return err
			}
			l.tables = append(l.tables, t)
		}
		columns, errColumns := l.columns(f.Columns)
		block, errBlock := l.columns(f.Block)
		if err := cmp.Or(errColumns, errBlock); err != nil {
			return err
		}
		l.options.Columns, l.options.Block = columns, block
		return work(l)
	})
}

// checkReport refuses before the work what would fail, or destroy a file, after it.
func (f *linkFlags) checkReport(paths []string) error {
	if f.Report == "" {
		return nil
	}
	if ending := strings.ToLower(filepath.Ext(f.Report)); ending != ".html" && ending != ".htm" {
		return fmt.Errorf("--report writes a web page, so the name %s must end in .html", f.Report)
	}
	if filepath.Clean(f.Report) == filepath.Clean(f.Out.Output) {
		return fmt.Errorf("%s is both the report and the output; write to another file", f.Report)
	}
	if _, err := os.Stat(filepath.Dir(f.Report)); err != nil {
		return fmt.Errorf("there is no folder for the report %s", f.Report)
	}
	old, _ := os.Stat(f.Report)
	return checkOverlap(paths, old)
}

// columns parses names of the forms A, A:2, A=B and A=B:2, in which A and B may be ranges.
func (l *linking) columns(specs []string) (columns []link.Column, err error) {
	for _, spec := range specs {
		names, weight, err := l.cutWeight(spec)
		if err != nil {
			return nil, err
		}
		left, right := names, names
		if a, b, ok := strings.Cut(names, "="); ok && len(l.tables) == 2 && !l.tables[0].has(names) {
			left, right = a, b
		}
		lefts, err := l.tables[0].locate(left)
		if err != nil {
			return nil, err
		}
		rights, err := l.tables[len(l.tables)-1].locate(right)
		if err != nil && left == right {
			err = fmt.Errorf("%w; if it has another name there, write %s=NAME", err, left)
		}
		if err != nil {
			return nil, err
		}
		if len(lefts) != len(rights) {
			return nil, fmt.Errorf("%s names %d columns on the left, but %d on the right", names, len(lefts), len(rights))
		}
		for i := range lefts {
			columns = append(columns, link.Column{Name: lefts[i], Right: rights[i], Weight: weight})
		}
	}
	return columns, nil
}

// cutWeight parts a name from its weight, which is 0 if there is none. A name may have a colon of its own.
func (l *linking) cutWeight(spec string) (names string, weight float64, err error) {
	colon := strings.LastIndexByte(spec, ':')
	if colon < 0 || l.tables[0].has(spec) {
		return spec, 0, nil
	}
	weight, err = strconv.ParseFloat(strings.TrimSpace(spec[colon+1:]), 64)
	if err != nil && !l.tables[0].has(spec[:colon]) {
		return spec, 0, nil
	}
	if err != nil || !(weight > 0) || math.IsInf(weight, 1) {
		return "", 0, fmt.Errorf("in %s, the weight must be a number above 0", spec)
	}
	return spec[:colon], weight, nil
}

// explain says on standard error what was compared, what came of it, and where the cut is.
func (l *linking) explain(r *link.Result, outcome string, args ...any) {
	note := l.out.console.Note
	var fields []string
	for _, f := range r.Fields {
		fields = append(fields, fmt.Sprintf("%s (%.2f)", review.FieldName(f), f.Weight))
	}
	if fields != nil {
		note("columns and weights: %s", strings.Join(fields, ", "))
	}
	if r.IDs != nil {
		note("ignored as row ids: %s", strings.Join(r.IDs, ", "))
	}
	advice := "; --min-score moves it"
	if l.options.MinScore != nil {
		advice = ""
	}
	note("%s; the cut is at a score of %v%s", fmt.Sprintf(outcome, args...), r.Cut, advice)
}

// review writes the report, if one is wanted.
func (l *linking) review(r *link.Result) error {
	if l.report == "" {
		return nil
	}
	var tables []review.Table
	for _, t := range l.tables {
		shown := review.Table{Name: t.File().Name, Table: t.all}
		if t.photos() {
			shown.Preview = func(row int) ([]byte, error) { return folder.Preview(t.cell(row, "path")) }
		}
		tables = append(tables, shown)
	}
	l.out.console.Stage("reporting")
	return atomicfile.Write(l.report, func(page *os.File) error { return review.Write(page, r, tables...) })
}
