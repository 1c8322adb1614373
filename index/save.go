package index

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/section"
)

// Save writes the index as it is now, for [Load] or [Open] on any machine.
// Searches and writes carry on meanwhile. No trace of a deleted item is written,
// so a structure that has held one is built again. The index keeps that one.
//
// Items may be made of numbers, strings, slices, arrays, maps, pointers and
// structs with exported fields. Any other type needs the methods of
// [encoding.BinaryMarshaler] and [encoding.BinaryUnmarshaler], or Save fails.
func (x *Index[T]) Save(w io.Writer) error {
	st, parts, err := x.cleanParts()
	if err != nil {
		return err
	}
	s, err := x.newSaver(w, x.note, len(parts))
	if err != nil {
		return err
	}
	for i := range parts {
		p := &parts[i]
		items, err := s.codec.Encode(p.Slots(), p.store.Item)
		if err == nil {
			s.out.Pieces(items.Size, items.Pieces)
			err = s.describe(p, items.Width)
		}
		if err != nil {
			return blame(err, p.IDs)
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

// A saver writes one file.
type saver[T any] struct {
	*recipe[T]
	codec codec.Codec[T]
	out   *section.Writer
	scale scale
}

// newSaver begins a file of so many parts.
func (r *recipe[T]) newSaver(w io.Writer, note []byte, parts int) (*saver[T], error) {
	c, err := codec.For[T]()
	if err != nil {
		return nil, err
	}
	s := &saver[T]{recipe: r, codec: c, out: section.NewWriter(w)}
	settings, _ := json.Marshal(r.builder) // a builder that JSON cannot hold loads with its defaults
	writeRecord(s.out, fileHeader{Header{Metric: r.traits.Name, Item: c.Name()}, builderName(r.builder), settings, parts})
	s.out.Bytes(note)
	return s, nil
}

func builderName(b bnb.Builder) string { return strings.TrimPrefix(reflect.TypeOf(b).String(), "*") }

// describe writes the sections that follow a part's items.
func (s *saver[T]) describe(p *part[T], width int) error {
	ids := make([]int64, len(p.IDs))
	for i, id := range p.IDs {
		ids[i] = int64(id)
	}
	pairs, same, err := s.rehearse(p, s.samplePairs(p))
	if err != nil {
		return err
	}
	record := partRecord{Len: p.Slots(), Width: width}
	var fields []any
	if same {
		record.Cache, fields, err = s.cacheOf(p)
		if err != nil {
			return err
		}
	}
	s.out.Bytes(codec.Bytes(&ids))
	s.out.Bytes(codec.Bytes(&pairs))
	writeRecord(s.out, record)
	for _, field := range fields {
		s.out.Bytes(codec.Bytes(field))
	}
	return nil
}

// cacheOf describes a part's hierarchy and points to its fields, unless it cannot be saved.
func (s *saver[T]) cacheOf(p *part[T]) (*cache, []any, error) {
	layout, fields := drive.Layout(p.Hierarchy)
	keys, summed := p.keySum()
	if layout == "" || !summed {
		return nil, nil, nil
	}
	if p.Copies != nil {
		layout = overCopies + layout
		fields = append(slices.Clip(fields), &p.Copies.Items)
	}
	shapes, err := codec.Shapes(fields)
	if err != nil {
		return nil, nil, fmt.Errorf("layout %q: %w", layout, err)
	}
	return &cache{
		Layout: layout, Fields: shapes, Promises: s.promises(), Keys: keys,
		Noise: math.Float64bits(p.Space.Noise), Scale: math.Float64bits(p.store.Scale),
	}, fields, nil
}

func (s *saver[T]) end(nextID int) error {
	writeRecord(s.out, fileFooter{nextID})
	return s.out.Flush()
}
