package link

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/vector"
)

// A sheet is a table made ready for comparing. Rows that are equal once cleaned are one
// record. The records are ordered by a hash of their text, so nothing depends on the order
// of the rows, and the first records are a random sample.
type sheet struct {
	*source
	rows    [][]int32       // each record's rows, ascending
	spelt   []int32         // the one of them whose spelling is read
	blocks  []uint64        // the hash of each record's block
	tokens  [][]token       // each record's tokens, cell by cell
	cells   []cell          // record by record
	places  []vector.LatLon // each record's, if a column is a place
	profile []profile       // each column's
}

// A cell is what is kept of a record's value in one column.
type cell struct {
	end      int32   // of its tokens, among the record's
	numbers  int32   // how many of its first tokens are runs of digits
	text     uint32  // its textHash
	quantity float32 // NaN if it is none
	square   float32 // the sum of its tokens' squared weights; 0 if it is missing
}

func (s *sheet) len() int { return len(s.rows) }

func (s *sheet) record(r int32) []cell { return s.cells[int(r)*len(s.columns):][:len(s.columns)] }

func (s *sheet) cellTokens(r int32, c int) []token {
	cells := s.record(r)
	if c == 0 {
		return s.tokens[r][:cells[0].end]
	}
	return s.tokens[r][cells[c-1].end:cells[c].end]
}

// chunks calls task on all cores, for stretches that make up n items.
func chunks(ctx context.Context, workers, n int, task func(worker, from, to int)) error {
	const size = 256
	return parallel.For(ctx, workers, ceil.Div(n, size), func(worker, i int) error {
		task(worker, i*size, min((i+1)*size, n))
		return nil
	})
}

func newSheet(ctx context.Context, src *source) (*sheet, error) {
	s := &sheet{source: src}
	err := s.findRecords(ctx)
	if err != nil {
		return nil, err
	}
	s.tokens = make([][]token, s.len())
	s.cells = make([]cell, s.len()*len(s.columns))
	if slices.ContainsFunc(s.columns, column.isPlace) {
		s.places = make([]vector.LatLon, s.len())
	}
	err = chunks(ctx, parallel.Workers(), s.len(), func(_, from, to int) {
		r := reader{source: src}
		for record := from; record < to; record++ {
			s.read(&r, int32(record))
		}
	})
	if err != nil {
		return nil, err
	}
	s.profile = s.profiles()
	s.findNames()
	s.dropVague()
	return s, nil
}

// A reader cleans the cells of a table.
type reader struct {
	*source
	text   []rune
	tokens []token
}

// clean returns a cell's cleaned text, or a place's bits. It is valid until the next call.
func (r *reader) clean(row int, c column) []rune {
	if !c.isPlace() {
		r.text = clean(r.text, r.Rows[row][c.index])
		return r.text
	}
	r.text = r.text[:0]
	if p, ok := r.place(row, c); ok {
		const steps = 1e6 // in a degree
		r.text = append(r.text, rune(math.Round(p.Lat*steps))<<1|1, rune(math.Round(p.Lon*steps))<<1|1)
	}
	return r.text
}

// A rowKey identifies a row by its content.
type rowKey struct {
	hash     uint64
	spelling uint64 // chooses among equal rows that differ in spaces
	block    uint64
	row      int32
	usable   bool // it has something to compare, and all the cells of its block
}

func (r *reader) key(row int) rowKey {
	key := rowKey{row: int32(row)}
	for _, index := range r.block {
		r.text = clean(r.text, r.Rows[row][index])
		if len(r.text) == 0 {
			return key
		}
		key.block = mix(key.block, textHash(r.text))
	}
	key.hash = key.block
	for _, c := range r.columns {
		text := r.clean(row, c)
		key.usable = key.usable || len(text) > 0
		key.hash = mix(key.hash, textHash(text))
		key.spelling = hashRunes(key.spelling, text)
		if c.numeric {
			key.spelling = mix(key.spelling, math.Float64bits(quantity(r.Rows[row][c.index])))
		}
	}
	return key
}

// findRecords sets rows, spelt and blocks.
func (s *sheet) findRecords(ctx context.Context) error {
	keys := make([]rowKey, len(s.Rows))
	err := chunks(ctx, parallel.Workers(), len(keys), func(_, from, to int) {
		r := reader{source: s.source}
		for row := from; row < to; row++ {
			keys[row] = r.key(row)
		}
	})
	if err != nil {
		return err
	}
	keys = slices.DeleteFunc(keys, func(k rowKey) bool { return !k.usable })
	slices.SortFunc(keys, func(a, b rowKey) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.spelling, b.spelling))
	})
	rows := make([]int32, len(keys))
	first := 0
	for i, key := range keys {
		rows[i] = key.row
		if i+1 == len(keys) || keys[i+1].hash != key.hash {
			s.spelt = append(s.spelt, key.row)
			slices.Sort(rows[first : i+1])
			s.rows = append(s.rows, rows[first:i+1])
			s.blocks = append(s.blocks, key.block)
			first = i + 1
		}
	}
	return nil
}

// read fills in a record's cells, tokens and place.
func (s *sheet) read(r *reader, record int32) {
	row := int(s.spelt[record])
	tokens := r.tokens[:0]
	for i, c := range s.columns {
		text := r.clean(row, c)
		own := cell{text: uint32(textHash(text)), quantity: float32(math.NaN())}
		if !c.isPlace() {
			start := len(tokens)
			tokens = appendDigitRuns(tokens, text)
			own.numbers = int32(len(tokens) - start)
			tokens = appendWords(tokens, text)
		} else if len(text) > 0 {
			s.places[record], _ = s.place(row, c)
			tokens = appendGrid(tokens, s.places[record])
		}
		if c.numeric {
			own.quantity = float32(quantity(s.Rows[row][c.index]))
		}
		own.end = int32(len(tokens))
		s.record(record)[i] = own
	}
	s.tokens[record] = slices.Clone(tokens)
	r.tokens = tokens
}
