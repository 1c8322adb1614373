package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"runtime"
	"sort"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/records"
)

// A batch is some rows of a source, and their items.
type batch[T any] struct {
	sheet
	items     []T
	completed int   // items
	gaps      []gap // give the line of each item, which is mostly that of the last plus one
}

// A gap says how far the lines are ahead of the items, from one item on.
type gap struct{ item, ahead int }

func (b *batch[T]) addItem(item T, line int) {
	if ahead := line - len(b.items); len(b.gaps) == 0 || b.gaps[len(b.gaps)-1].ahead != ahead {
		b.gaps = append(b.gaps, gap{len(b.items), ahead})
	}
	b.items = append(b.items, item)
}

// reserve makes room for so many times the batch. Growing step by step would
// take longer than all the rest of reading.
func (b *batch[T]) reserve(times float64) {
	b.items, b.ends, b.text = grow(b.items, times), grow(b.ends, times), grow(b.text, times)
}

func grow[E any](s []E, times float64) []E {
	const most = 1 << 29 // bytes that a guess may claim
	n := min(times*float64(len(s)), most/float64(reflect.TypeFor[E]().Size()))
	return append(huge.Make[E](int(n))[:0], s...)
}

// read adds rows to the batch until it has limit of them, and reports whether there may be more.
func (t *typed[T]) read(s *source, b *batch[T], limit int) (more bool, err error) {
	b.Names = s.names
	switch {
	case s.saved != nil:
		x, rows, err := t.load(s)
		if err != nil {
			return false, err
		}
		b.sheet, b.completed = *rows, x.Len()
		for _, item := range x.All() {
			b.items = append(b.items, item)
		}
		return false, nil
	case s.matrix == nil:
		more, err = t.readText(s, b, limit)
		t.complete(b)
		return more, err
	case t.convert == nil:
		return false, s.blame(fmt.Errorf("it holds vectors, which --metric %s does not compare", t.Metric))
	}
	if err := t.checkMatrix(s); err != nil {
		return false, s.blame(err)
	}
	b.items, b.Rows = t.convert(s.matrix), s.matrix.Len
	s.matrix = nil // so that it is freed with the items
	return false, nil
}

// complete does the part of making items that is worth all cores.
func (t *typed[T]) complete(b *batch[T]) {
	if items := b.items[b.completed:]; t.finish != nil {
		parallel.Each((len(items)+255)/256, func(part int) {
			for i := 256 * part; i < min(256*(part+1), len(items)); i++ {
				items[i] = t.finish(items[i])
			}
		})
	}
	b.completed = len(b.items)
}

func (t *typed[T]) readText(s *source, b *batch[T], limit int) (more bool, err error) {
	var (
		compared = make([]string, len(s.compared))
		cut      = make([]string, 2)
		label    string // the last row's first cell
		line     int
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
			cut[0], cut[1] = t.cutHash(cells[0])
			cells = cut
		}
		b.add(s.shown, cells)
		label, line = cells[0], s.text.Line
		size := 0
		for i, place := range s.compared {
			compared[i], size = cells[place], size+len(cells[place])
		}
		if size == 0 {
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
		b.addItem(item, s.text.Line)
	}
	return true, nil
}

// doubtEnd warns of what a file's last row gives away.
func (j *job) doubtEnd(s *source, label string, compared []string, line int) {
	if line == 0 {
		return
	}
	_, notNumber := new(records.Numbers).Parse(compared[0], ';')
	switch {
	case s.text.Format == records.Table && isOneOf(label, []string{"total", "total:", "totals", "grand total", "sum"}):
		j.note("%s looks like a row of totals, but is read as an item; remove it if it is not one", s.at(line))
	case s == j.data && j.assumed && j.Metric == "levenshtein" && (notNumber == nil || j.likelyMetric(compared) != j.Metric):
		j.note("%s looks like numbers or a hash, but is compared as text; --metric chooses", s.at(line))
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
		if after := sort.Search(len(b.gaps), func(i int) bool { return b.gaps[i].item > item }); after > 0 {
			item += b.gaps[after-1].ahead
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
		reserved := false
		s.file.before = func() error {
			done := float64(s.file.done) / float64(s.file.size)
			if t.progress(done); !reserved && len(b.items) > 0 && s.file.done >= 256<<10 {
				b.reserve(1.25 / done)
				reserved = true
			}
			return nil
		}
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
	// Nearly all that follows stays in use, so collecting it is wasted. These
	// untouched bytes cost no memory, but put the collector off in proportion to the file.
	defer runtime.KeepAlive(make([]byte, min(8*t.data.file.size, 128<<20)))
	b, err := t.readData()
	if err != nil {
		return nil, nil, err
	}
	t.stage("indexing", false)
	x, err := t.indexOf(b, cmp.Or(t.builder, nearby.Auto(t.metric)))
	rows := b.sheet // a copy, so that the items can be freed
	return x, &rows, err
}

func (t *typed[T]) indexOf(b *batch[T], builder bnb.Builder) (*index.Index[T], error) {
	x, err := index.New(b.items, t.metric, builder)
	if e, ok := errors.AsType[*bnb.ItemError](err); ok {
		err = b.blame(t.data, e.Err, e.Items...)
	}
	return x, err
}
