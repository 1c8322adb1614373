package index

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/section"
)

// Save writes the index as it is now, for [Load] or [Open] on any machine.
// Searches and writes carry on meanwhile. No trace of a deleted item is written,
// so a structure that has held one is built again.
//
// Items may be made of numbers, strings, slices, arrays, maps, pointers and
// structs with exported fields. Any other type needs the methods of
// [encoding.BinaryMarshaler] and [encoding.BinaryUnmarshaler], or Save fails.
func (x *Index[T]) Save(w io.Writer) error {
	st := x.state.Load()
	s, err := x.newSaver()
	if err != nil {
		return err
	}
	parts, err := x.settle(st)
	if err != nil {
		return err
	}
	s.begin(w, x.note, len(parts))
	for i := range parts {
		width, err := s.items(&parts[i])
		if err == nil {
			err = s.describe(&parts[i], width)
		}
		if err != nil {
			return err
		}
	}
	return s.end(st.nextID)
}

// SaveFile saves the index at path, and syncs it to disk. It replaces the file
// in one step, so a crash or a full disk leaves the old one whole.
func (x *Index[T]) SaveFile(path string) error {
	return atomicfile.Write(path, func(f *os.File) error { return x.Save(f) })
}

// WithNote returns a [Index.Snapshot] that is saved together with some bytes of
// the caller's own. [Peek] reads them back.
func (x *Index[T]) WithNote(note []byte) *Index[T] {
	frozen := x.Snapshot()
	frozen.note = note
	return frozen
}

// settle returns a state's items as parts with no dead slots and no tail.
func (r *recipe[T]) settle(st *state[T]) ([]part[T], error) {
	from := slices.IndexFunc(st.parts, func(p part[T]) bool { return p.dead > 0 })
	if from < 0 && len(st.tail.ids) == 0 {
		return st.parts, nil
	}
	return r.rebuild(st, from)
}

// A saver writes one file.
type saver[T any] struct {
	*recipe[T]
	codec codec.Codec[T]
	out   *section.Writer
	scale scale
}

func (r *recipe[T]) newSaver() (*saver[T], error) {
	c, err := codec.For[T]()
	return &saver[T]{recipe: r, codec: c}, err
}

func (s *saver[T]) begin(w io.Writer, note []byte, parts int) {
	settings, _ := json.Marshal(s.builder) // a builder that JSON cannot hold loads with its defaults
	s.out = section.NewWriter(w, preamble())
	writeRecord(s.out, fileHeader{Header{Metric: s.traits.Name, Item: s.codec.Name()}, builderName(s.builder), settings, parts})
	s.out.Section(note)
}

func (s *saver[T]) end(nextID int) error {
	writeRecord(s.out, fileFooter{nextID})
	return s.out.Flush()
}

func builderName(b bnb.Builder) string {
	t := reflect.TypeOf(b)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.String()
}

// items writes a part's items, as a matrix of some width if they form one.
func (s *saver[T]) items(p *part[T]) (width int, err error) {
	n := p.Space.Len
	if width = s.width(p); width == 0 {
		data, err := s.codec.Encode(n, p.store.Item)
		s.out.Section(data)
		return 0, blame(err, p.IDs)
	}
	s.out.Begin(int64(n) * int64(width) * int64(s.codec.NumberSize()))
	defer s.out.End()
	var row T
	for i := 0; i < n && err == nil; i++ {
		row = p.store.Item(i)
		err = s.out.Append(codec.Bytes(&row))
	}
	return width, err
}

// width returns the length of the items if they are slices of numbers that all have one.
func (s *saver[T]) width(p *part[T]) (width int) {
	var row T
	for i := 0; i < p.Space.Len && s.codec.NumberSize() > 0; i++ {
		row = p.store.Item(i)
		n := reflect.ValueOf(&row).Elem().Len()
		if i > 0 && n != width {
			return 0
		}
		width = n
	}
	return width
}

// describe writes the sections that follow a part's items.
func (s *saver[T]) describe(p *part[T], width int) error {
	ids := make([]int64, len(p.IDs))
	for i, id := range p.IDs {
		ids[i] = int64(id)
	}
	pairs := s.samplePairs(p)
	same, err := s.rehearse(p, pairs)
	if err != nil {
		return blame(err, p.IDs)
	}
	s.out.Section(codec.Bytes(&ids))
	s.out.Section(codec.Bytes(&pairs))

	record := partRecord{Len: p.Space.Len, Width: width}
	var fields []any
	keys, summed := p.keySum()
	if flat, ok := p.Hierarchy.(bnb.Flat); ok && same && summed {
		c := &cache{Promises: s.promises(), Keys: keys, Noise: math.Float64bits(p.Space.Noise), Scale: math.Float64bits(p.store.Scale)}
		c.Layout, fields = flat.Layout()
		if c.Fields, err = shapes(fields); err != nil {
			return fmt.Errorf("layout %q: %w", c.Layout, err)
		}
		record.Cache = c
	}
	writeRecord(s.out, record)
	for _, field := range fields {
		s.out.Section(codec.Bytes(field))
	}
	return nil
}

func shapes(fields []any) ([]string, error) {
	names := make([]string, len(fields))
	for i, field := range fields {
		var err error
		if names[i], err = codec.Shape(field); err != nil {
			return nil, fmt.Errorf("field %d: %w", i, err)
		}
	}
	return names, nil
}
