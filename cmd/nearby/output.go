package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/internal/console"
	"github.com/nearby-go/nearby/internal/input"
	"github.com/nearby-go/nearby/internal/report"
	"github.com/nearby-go/nearby/internal/suggest"
)

type outputFlags struct {
	Output string `short:"o" placeholder:"FILE" group:"Output" help:"Write to a file, whole or not at all. Its extension sets the format."`
	Format string `placeholder:"NAME" group:"Output" help:"table, tsv, csv or jsonl. A terminal gets a table, and a pipe tsv."`
}

var formats = map[string]report.Format{"table": report.Table, "tsv": report.TSV, "csv": report.CSV, "jsonl": report.JSONL}

// An output is where a command's results and messages go.
type output struct {
	io.Writer
	format     report.Format
	console    *console.Console
	unfinished atomic.Pointer[os.File] // the results, under a temporary name
}

// during runs a command that reads the paths, and keeps its output file only if it succeeds.
func (o *output) during(f outputFlags, paths []string, run func() error) (err error) {
	o.Writer, o.format = o.console, report.TSV
	target, _ := os.Stdout.Stat()
	toFile := f.Output != "" && f.Output != "-"
	if toFile {
		target, _ = os.Stat(f.Output)
		switch ending := strings.ToLower(filepath.Ext(f.Output)); ending {
		case ".csv":
			o.format = report.CSV
		case ".jsonl", ".ndjson", ".json":
			o.format = report.JSONL
		case ".gz", ".zip", ".xlsx", ".xls", ".ods", ".parquet", ".npy", ".npz":
			return fmt.Errorf("nearby does not write %s files", ending)
		}
	} else if console.IsTerminal(os.Stdout) {
		o.format = report.Table
	} else if target != nil && target.Mode().IsRegular() {
		o.Writer = os.Stdout // the progress bar is not in its way
	}
	if f.Format != "" {
		if o.format, err = suggest.Choose("format", f.Format, formats); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if os.SameFile(input.Regular(path), target) {
			return fmt.Errorf("%s is both an input and the output; write to another file", path)
		}
	}
	if !toFile {
		return run()
	}
	if target != nil && !target.Mode().IsRegular() { // a device or a named pipe cannot be replaced
		if o.Writer, err = os.OpenFile(f.Output, os.O_WRONLY, 0); err != nil {
			return err
		}
		return run()
	}
	return atomicfile.Write(f.Output, func(file *os.File) error {
		o.Writer = file
		o.unfinished.Store(file)
		return run()
	})
}

// close tidies up, however the command has ended.
func (o *output) close() {
	if file := o.unfinished.Load(); file != nil {
		file.Close() // or Windows would not remove it
		os.Remove(file.Name())
	}
	o.console.Stage("")
}

// table starts the results, with some groups of columns.
func (o *output) table(columns ...[]string) *report.Writer {
	return report.NewWriter(o, o.format, slices.Concat(columns...)...)
}

// pairs starts a table for writeMatch. Each side's columns get a prefix.
func (o *output) pairs(left string, leftNames []string, right string, rightNames []string) *report.Writer {
	return o.table([]string{left + "id", right + "id", "distance"}, prefixed(left, leftNames), prefixed(right, rightNames))
}

func prefixed(prefix string, names []string) (columns []string) {
	for _, name := range names {
		columns = append(columns, prefix+name)
	}
	return columns
}

// writeMatch writes a row of one sheet, whose ids start at first, beside its
// match in another, which is nil if it has none.
func writeMatch(w *report.Writer, first int, left *input.Sheet, row int, right *input.Sheet, match int, distance float64) {
	if w.Int(first + row); right == nil {
		w.None()
		w.None()
		left.Write(w, row)
	} else {
		w.Int(match)
		w.Float(distance)
		left.Write(w, row)
		right.Write(w, match)
	}
	w.End()
}
