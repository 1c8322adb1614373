package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/atomicfile"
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
			if path == "-" {
				path = "the file on standard input"
			}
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
func (o *output) table(columns ...[]report.Column) *report.Writer {
	return report.NewWriter(o, o.format, columns...)
}

// pairs starts a table for writeMatch. Each side's columns get a prefix.
func (o *output) pairs(left string, leftRows *input.Sheet, right string, rightRows *input.Sheet) *report.Writer {
	return o.table(report.Numbers(left+"id", right+"id", "distance"), report.Texts(left, leftRows.Names...), report.Texts(right, rightRows.Names...))
}

// writeMatch writes the rows of a pair of items, one from each sheet.
func writeMatch(w *report.Writer, left, right *input.Sheet, pair join.Pair) {
	row, match := left.Row(pair.Left), right.Row(pair.Right)
	w.Int(left.First + row)
	w.Int(match)
	w.Float(pair.Distance)
	left.Write(w, row)
	right.Write(w, match)
	w.End()
}

// writeLone writes a row that has no match.
func writeLone(w *report.Writer, left *input.Sheet, row int) {
	w.Int(left.First + row)
	w.None()
	w.None()
	left.Write(w, row)
	w.End()
}
