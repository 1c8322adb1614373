package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/report"
)

type buildCommand struct {
	Data   string    `arg:"" help:"A file, or - for standard input."`
	Output string    `short:"o" required:"" placeholder:"FILE" help:"The index to write."`
	Flags  dataFlags `embed:""`
}

func (*buildCommand) Help() string {
	return `The saved index remembers its metric, columns and rows.

Examples:

  nearby build embeddings.npy --metric cosine -o embeddings.nearby
  nearby search embeddings.nearby --queries questions.npy -k 5`
}

func (c *buildCommand) Run(con *console) error {
	if c.Output == "-" && isTerminal(os.Stdout) {
		return errors.New("an index is not text; give -o a file")
	}
	paths := []string{c.Data}
	return (&outputFlags{Output: c.Output, Format: string(report.TSV)}).write(con, paths, func(out *output) error {
		j, err := c.Flags.start(con, place{paths, 0}, c.Flags.Columns)
		if err != nil {
			return err
		}
		return j.runner().build(out)
	})
}

// A saved is what the command keeps as the note of a saved index: this struct as
// a line of JSON, then the bytes of the sheet.
type saved struct {
	Version int
	Recipe  recipe
	Sheet   sheet

	rows []byte
	file io.Reader
}

const noteVersion = 1

func (t *typed[T]) build(out *output) error {
	x, rows, err := t.index()
	if err != nil {
		return err
	}
	t.stage("saving", false)
	head, err := json.Marshal(saved{Version: noteVersion, Recipe: t.recipe, Sheet: *rows})
	if err != nil {
		return err
	}
	return x.WithNote(rows.appendTo(append(head, '\n'))).Save(out)
}

func peekSaved(r io.Reader) (*saved, error) {
	header, file, err := index.Peek(r)
	if err != nil {
		return nil, err
	}
	head, rows, _ := bytes.Cut(header.Note, []byte("\n"))
	s := &saved{rows: rows, file: file}
	if json.Unmarshal(head, s) != nil || s.Version != noteVersion || metrics[s.Recipe.Metric].runner == nil {
		return nil, errors.New("this index was saved by another program, or by a later nearby")
	}
	return s, nil
}

// inherit completes the flags from a file's recipe, if it is a saved index.
func (f *dataFlags) inherit(path string) {
	if path == "-" || !isRegular(stat(path)) {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return // opening it for its items tells why
	}
	defer file.Close()
	if s, err := peekSaved(file); err == nil {
		r := s.Recipe
		f.Metric, f.IgnoreCase, f.Words = cmp.Or(f.Metric, r.Metric), f.IgnoreCase || r.IgnoreCase, f.Words || r.Words
		f.inherited = r.Columns
	}
}

func (t *typed[T]) load(s *source) (x *index.Index[T], rows *sheet, err error) {
	if t.builder == nil {
		x, err = nearby.Load(s.saved.file, t.metric)
	} else {
		x, err = index.Load(s.saved.file, t.metric, t.builder)
	}
	if err == nil {
		err = s.saved.Sheet.restore(s.saved.rows, x.Len())
	}
	return x, &s.saved.Sheet, s.blame(err)
}

// A searcher is an index in memory or in a file.
type searcher[T any] interface {
	Each(context.Context, []T, index.Query, func(int, []bnb.Hit)) error
}

// searcher is like index, but searches a saved file where it lies if it can.
func (t *typed[T]) searcher() (searcher[T], *sheet, error) {
	s := t.data
	if s.saved == nil || !s.mappable || t.builder != nil {
		return t.index()
	}
	x, err := nearby.Open(s.file.Name(), t.metric)
	if err == nil {
		err = s.saved.Sheet.restore(s.saved.rows, x.Len())
	}
	return x, &s.saved.Sheet, s.blame(err)
}
