package input

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
)

// A saved is what the command keeps as the note of a saved index: this struct as
// a line of JSON, then the bytes of the sheet.
type saved struct {
	Version int
	Recipe  Recipe
	Sheet   Sheet

	rows []byte
	file io.Reader
}

const noteVersion = 1

// Save writes an index with its recipe and its rows.
func (l *Loader[T]) Save(w io.Writer, x *index.Index[T], rows *Sheet) error {
	head, err := json.Marshal(saved{Version: noteVersion, Recipe: l.Recipe, Sheet: *rows})
	if err != nil {
		return err
	}
	return x.WithNote(rows.appendTo(append(head, '\n'))).Save(w)
}

func peekSaved(r io.Reader) (*saved, error) {
	header, file, err := index.Peek(r)
	if err != nil {
		return nil, err
	}
	head, rows, _ := bytes.Cut(header.Note, []byte("\n"))
	s := &saved{rows: rows, file: file}
	if json.Unmarshal(head, s) != nil || s.Version != noteVersion {
		return nil, errors.New("this index was saved by another program, or by a later nearby")
	}
	return s, nil
}

// otherRecipe returns nil unless the other file is a saved index. Opening it for its items tells of any error.
func (j *Job) otherRecipe() *Recipe {
	if len(j.paths) < 2 || j.paths[j.other] == "-" || Regular(j.paths[j.other]) == nil {
		return nil
	}
	file, err := os.Open(j.paths[j.other])
	if err != nil {
		return nil
	}
	defer file.Close()
	if s, err := peekSaved(file); err == nil {
		return &s.Recipe
	}
	return nil
}

func (l *Loader[T]) load(f *File) (x *index.Index[T], rows *Sheet, err error) {
	if l.Builder == nil {
		x, err = nearby.Load(f.saved.file, l.Measure)
	} else {
		x, err = index.Load(f.saved.file, l.Measure, l.Builder)
	}
	if err == nil {
		err = f.saved.Sheet.restore(f, x.Len())
	}
	return x, &f.saved.Sheet, f.Blame(err)
}

// A Searcher is an index in memory or in a file.
type Searcher[T any] interface {
	Each(context.Context, []T, index.Query, func(int, []bnb.Hit)) error
}

// Searcher is like Index, but searches a saved file where it lies if it can.
func (l *Loader[T]) Searcher(f *File) (Searcher[T], *Sheet, error) {
	if !f.mappable || l.Builder != nil {
		return l.Index(f)
	}
	x, err := nearby.Open(f.Name, l.Measure)
	if err == nil {
		err = f.saved.Sheet.restore(f, x.Len())
	}
	return x, &f.saved.Sheet, f.Blame(err)
}
