package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/internal/atomicfile"
)

type outputFlags struct {
	Output  string   `short:"o" placeholder:"FILE" group:"Output" help:"Write to a file, whole or not at all. Its extension sets the format."`
	Format  string   `placeholder:"NAME" group:"Output" help:"table, tsv, csv, jsonl, json, xlsx, parquet or arrow. A terminal gets a table, and a pipe tsv."`
	Select  []string `placeholder:"A,B" group:"Output" help:"Write only these columns, in this order."`
	ID      []string `name:"id" placeholder:"COLUMN" group:"Output" help:"Take the ids from a column, and do not count the rows. Two files may name one each."`
	NoGuard bool     `group:"Output" help:"In CSV and TSV, put no ' before text that a spreadsheet would run as a formula."`

	index bool // the output is a saved index, and no table
}

// A format is a way to write results, by its name for --format and as an extension.
type format struct {
	start  report.Format
	binary bool
	typed  bool // each column needs its type before the first row
}

var formats = map[string]format{
	"table":   {start: report.Table},
	"tsv":     {start: report.TSV},
	"csv":     {start: report.CSV},
	"jsonl":   {start: report.JSONL},
	"ndjson":  {start: report.JSONL},
	"json":    {start: report.JSON},
	"xlsx":    {start: report.XLSX, binary: true},
	"parquet": {start: report.Parquet, binary: true, typed: true},
	"arrow":   {start: report.Arrow, binary: true, typed: true},
	"feather": {start: report.Arrow, binary: true, typed: true},
	"arrows":  {start: report.ArrowStream, binary: true, typed: true},
}

// unwritten has the extensions that promise what the results are not.
var unwritten = []string{"gz", "zst", "zip", "bz2", "xz", "xls", "ods", "npy", "npz", "geojson", "nearby"}

// An output is where a command's results and messages go.
type output struct {
	io.Writer
	flags      outputFlags
	format     format
	options    report.Options
	results    *report.Writer
	console    *console.Console
	unfinished atomic.Pointer[os.File] // the results, under a temporary name
	scratch    atomic.Pointer[string]  // a folder for temporary files
}

// during runs a command that reads the paths, and keeps its output file only if it succeeds.
func (o *output) during(f outputFlags, paths []string, run func() error) error {
	o.flags = f
	stdout, _ := os.Stdout.Stat()
	target := stdout
	if f.Output != "" && f.Output != "-" {
		target, _ = os.Stat(f.Output)
	}
	toStdout := target == stdout || os.SameFile(target, stdout)
	if err := cmp.Or(o.chooseFormat(toStdout), checkOverlap(paths, target)); err != nil {
		return err
	}
	write := func(to io.Writer) error {
		o.Writer = to
		err := run()
		if err == nil && o.results != nil {
			return o.results.Close()
		}
		return err
	}
	switch {
	case toStdout && target != nil && target.Mode().IsRegular():
		return write(os.Stdout) // the progress bar is not in its way
	case toStdout:
		return write(o.console)
	case target != nil && (!target.Mode().IsRegular() || isDescriptor(f.Output)): // it cannot be replaced
		file, err := os.OpenFile(f.Output, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return write(file)
	}
	o.options.File = true
	return atomicfile.Write(f.Output, func(file *os.File) error {
		o.unfinished.Store(file)
		return write(file)
	})
}

// isDescriptor reports a name for a file that the shell has opened, such as /dev/stderr or /dev/fd/3.
func isDescriptor(path string) bool {
	path = filepath.Clean(path)
	return path == "/dev/stderr" || filepath.Base(filepath.Dir(path)) == "fd" && (strings.HasPrefix(path, "/dev/") || strings.HasPrefix(path, "/proc/"))
}

func (o *output) chooseFormat(toStdout bool) (err error) {
	onScreen := toStdout && console.IsTerminal(os.Stdout)
	o.options = report.Options{NoGuard: o.flags.NoGuard, Note: o.console.Note, Scratch: o.makeScratch}
	name := "tsv"
	if onScreen {
		name = "table"
		o.options.Width = console.Width(os.Stdout)
	}
	ending := strings.TrimPrefix(strings.ToLower(filepath.Ext(o.flags.Output)), ".")
	if _, known := formats[ending]; known {
		name = ending
	} else if slices.Contains(unwritten, ending) && !o.flags.index {
		return fmt.Errorf("nearby does not write results as .%s files", ending)
	}
	o.format, err = suggest.Choose("format", cmp.Or(o.flags.Format, name), formats)
	if onScreen && (o.format.binary || o.flags.index) {
		return errors.New("this output is not text; give -o a file")
	}
	return err
}

// checkOverlap refuses an output that is also an input.
func checkOverlap(paths []string, target os.FileInfo) error {
	for _, path := range paths {
		if os.SameFile(input.Regular(path), target) {
			if path == "-" {
				path = "the file on standard input"
			}
			return fmt.Errorf("%s is both an input and the output; write to another file", path)
		}
	}
	return nil
}

func (o *output) makeScratch() (string, error) {
	folder, err := os.MkdirTemp("", "nearby-")
	o.scratch.Store(&folder)
	return folder, err
}

// close tidies up, however the command has ended.
func (o *output) close() {
	if file := o.unfinished.Load(); file != nil {
		file.Close() // or Windows would not remove it
		os.Remove(file.Name())
	}
	if folder := o.scratch.Load(); folder != nil {
		os.RemoveAll(*folder)
	}
	o.console.Stage("")
}

// needs reports whether the results may need a file's column.
func (o *output) needs(column string) bool {
	return report.MaySelect(o.flags.Select, column) || o.flags.ID != nil && report.MaySelect(o.flags.ID, column)
}

// table starts the results, with some groups of columns. They are closed when the command succeeds.
func (o *output) table(columns ...[]report.Column) (_ *report.Writer, err error) {
	o.results, err = report.NewWriter(o, o.format.start, o.options, o.flags.Select, columns...)
	return o.results, err
}
