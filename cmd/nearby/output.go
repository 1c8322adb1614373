package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/internal/records"
	"github.com/nearby-go/nearby/internal/report"
)

type outputFlags struct {
	Output string `short:"o" placeholder:"FILE" group:"Output" help:"Write to a file, whole or not at all. Its extension sets the format."`
	Format string `placeholder:"NAME" group:"Output" help:"table, tsv, csv or jsonl. A terminal gets a table, and a pipe tsv."`
}

var formats = map[string]report.Format{"table": report.Table, "tsv": report.TSV, "csv": report.CSV, "jsonl": report.JSONL}

// An output is where a command's results go.
type output struct {
	io.Writer
	format report.Format
}

// write runs a command that reads the paths, and keeps its output file only if it succeeds.
func (f *outputFlags) write(c *console, paths []string, run func(*output) error) (err error) {
	out := &output{Writer: c, format: report.TSV}
	target, _ := os.Stdout.Stat()
	toFile := f.Output != "" && f.Output != "-"
	if toFile {
		target, _ = os.Stat(f.Output)
		switch ending := extension(f.Output); {
		case ending == "gz" || foreign[ending] != "":
			return fmt.Errorf("nearby does not write .%s files", ending)
		case inputs[ending] == records.JSONL:
			out.format = report.JSONL
		case ending == "csv":
			out.format = report.CSV
		}
	} else if isTerminal(os.Stdout) {
		out.format = report.Table
	} else if isRegular(target) {
		out.Writer = os.Stdout // the progress bar is not in its way
	}
	if f.Format != "" {
		if out.format, err = choose("format", f.Format, formats); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if input := stat(path); isRegular(input) && os.SameFile(input, target) {
			return fmt.Errorf("%s is both an input and the output; write to another file", displayName(path))
		}
	}
	if !toFile {
		return run(out)
	}
	if target != nil && !isRegular(target) { // a device or a named pipe cannot be replaced
		if out.Writer, err = os.OpenFile(f.Output, os.O_WRONLY, 0); err != nil {
			return err
		}
		return run(out)
	}
	return atomicfile.Write(f.Output, func(file *os.File) error {
		out.Writer = file
		c.unfinished.Store(file)
		return run(out)
	})
}

// table starts the results, with some groups of columns.
func (o *output) table(columns ...[]string) *report.Writer {
	return report.NewWriter(o, o.format, slices.Concat(columns...)...)
}

func prefixed(prefix string, names []string) (columns []string) {
	for _, name := range names {
		columns = append(columns, prefix+name)
	}
	return columns
}
