package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/records"
)

// A batch is some rows of a source, and their items.
type batch[T any] struct {
	sheet
	items []T
	lines []int // where each item began, if in text
}

func compose(text string) string { return norm.NFC.String(text) }

// read adds rows to the batch until it has limit of them, and reports whether there may be more.
func (t *typed[T]) read(s *source, b *batch[T], limit int) (more bool, err error) {
	b.Names = s.names
	switch {
	case s.saved != nil:
		x, rows, err := t.load(s)
		if err != nil {
			return false, err
		}
		b.sheet = *rows
		for _, item := range x.All() {
			b.items = append(b.items, item)
		}
		return false, nil
	case s.matrix == nil:
		return t.readText(s, b, limit)
	case t.convert == nil:
		return false, s.blame(fmt.Errorf("it holds vectors, which --metric %s does not compare", t.Metric))
	}
	if b.items, err = t.convert(s); err != nil {
		return false, s.blame(err)
	}
	b.Rows, s.matrix = len(b.items), nil
	return false, nil
}

func (t *typed[T]) readText(s *source, b *batch[T], limit int) (more bool, err error) {
	var (
		compared, cut []string
		label         string // the last row's first cell
		line          int
	)
	isHash := metrics[t.Metric].family == hashes
	for b.Rows < limit {
		cells, err := s.text.Read()
		if errors.Is(err, io.EOF) {
			t.doubtEnd(s, label, compared, line)
			return false, nil
		} else if err != nil {
			return false, s.blame(err)
		}
		if !isHash { // a path beside a hash must keep its bytes
			for i, cell := range cells {
				cells[i] = compose(cell)
			}
		} else if s.text.Format == records.Lines {
			hash, path := cutHash(cells[0])
			cut = append(cut[:0], hash, path)
			cells = cut
		}
		b.add(s.shown, cells)
		label, line = cells[0], s.text.Line
		compared = s.compared.appendFrom(compared[:0], cells)
		if !slices.ContainsFunc(compared, func(cell string) bool { return cell != "" }) {
			if b.Blanks = append(b.Blanks, len(b.items)); !s.hasBlank {
				t.note("%s has nothing to compare; such rows match nothing", s.at(s.text.Line))
			}
			s.hasBlank = true
			continue
		}
		item, err := t.parse(s, compared)
		if err != nil {
			return false, s.blameRow(err)
		}
		b.items, b.lines = append(b.items, item), append(b.lines, s.text.Line)
	}
	return true, nil
}

// doubtEnd warns of what a file's last row gives away.
func (j *job) doubtEnd(s *source, label string, compared []string, line int) {
	switch {
	case s.text.Format == records.Table && isOneOf(label, []string{"total", "total:", "totals", "grand total", "sum"}):
		j.note("%s looks like a row of totals, but is read as an item; remove it if it is not one", s.at(line))
	case s == j.data && j.assumed && j.Metric == "levenshtein" && compared[0] != "" && j.likelyMetric(compared) != j.Metric:
		j.note("%s looks like numbers or a hash, but is compared as text, like the first row; --metric chooses", s.at(line))
	}
}

func (s *source) at(line int) string { return fmt.Sprintf("%s: %s %d", s.name, s.unit, line) }

// blameRow names the line that was read last, and the column.
func (s *source) blameRow(err error) error {
	e, ok := errors.AsType[cellError](err)
	switch {
	case ok && s.named():
		return fmt.Errorf("%s, column %q: %w", s.at(s.text.Line), s.text.Columns[s.compared[e.cell]], err)
	case ok && s.unit == "line" && s.text.Line == 1:
		return fmt.Errorf("%s: %w; for a header give --input csv, and for a title --skip", s.at(1), err)
	}
	return fmt.Errorf("%s: %w", s.at(s.text.Line), err)
}

// blame names the places of some items in an error from the library.
func (b *batch[T]) blame(s *source, err error, items ...int) error {
	var where []string
	for _, item := range items {
		if b.lines != nil {
			item = b.lines[item]
		}
		where = append(where, s.unit+" "+strconv.Itoa(item))
	}
	return s.blame(fmt.Errorf("%s: %w", strings.Join(where, " and "), err))
}

// readData reads the whole of the data.
func (t *typed[T]) readData() (*batch[T], error) {
	s, b := t.data, new(batch[T])
	if s.file.size > 0 && s.text != nil {
		t.stage("reading", true)
		s.file.before = func() error { t.progress(float64(s.file.done) / float64(s.file.size)); return nil }
	}
	if _, err := t.read(s, b, math.MaxInt); err != nil {
		return nil, err
	} else if len(b.items) == 0 {
		return nil, s.blame(errEmpty)
	}
	return b, nil
}

// index loads the data's index, or builds one.
func (t *typed[T]) index() (*index.Index[T], *sheet, error) {
	if t.data.saved != nil {
		return t.load(t.data)
	}
	b, err := t.readData()
	if err != nil {
		return nil, nil, err
	}
	t.stage("indexing", false)
	x, err := t.indexOf(t.data, b, cmp.Or(t.builder, nearby.Auto(t.metric)))
	rows := b.sheet // a copy, so that the items can be freed
	return x, &rows, err
}

func (t *typed[T]) indexOf(s *source, b *batch[T], builder bnb.Builder) (*index.Index[T], error) {
	x, err := index.New(b.items, t.metric, builder)
	if e, ok := errors.AsType[*bnb.ItemError](err); ok {
		err = b.blame(s, e.Err, e.Items...)
	}
	return x, err
}
