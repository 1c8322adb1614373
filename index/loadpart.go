package index

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/section"
	"github.com/nearby-go/nearby/metric"
)

var errLength = damaged("a section has the wrong length")

// A savedPart is a part's sections, as far as they are read.
type savedPart struct {
	items *section.Section
	ids   []int
	pairs []samplePair
	partRecord
	fields [][]byte
}

// part reads the next part. The larger space, which may be nil, is for [bnb.Space.Check].
func (l *loader[T]) part(larger *bnb.Space) (p part[T], err error) {
	var (
		s       savedPart
		trusted bool
	)
	if err := s.read(l.in); err != nil {
		return p, err
	}
	// The items are unpacked while the cache is read.
	err = parallel.For(context.Background(), parallel.Workers(), 2, func(_, task int) (err error) {
		if task == 0 {
			p, trusted, err = l.unpack(&s)
		} else if s.Cache != nil {
			s.fields, err = l.fields(s.Cache.Fields)
		}
		return err
	})
	if err == nil && trusted {
		p.Hierarchy, err = l.restore(p.Space, s.Cache, s.fields)
	}
	if err == nil && p.Hierarchy == nil && !l.itemsOnly {
		err = l.organize(&p, larger)
	}
	return p, err
}

// read reads all but the cache's fields.
func (s *savedPart) read(in *section.Reader) (err error) {
	if s.items, err = in.Next(); err != nil {
		return err
	}
	var ids []int64
	for _, array := range []any{&ids, &s.pairs} {
		if data, err := in.Bytes(); err != nil {
			return err
		} else if !codec.Fill(array, data) {
			return errLength
		}
	}
	if err := readRecord(in, &s.partRecord); err != nil {
		return err
	}
	if s.Len < 0 || s.Len > math.MaxInt32 || len(ids) != 0 && len(ids) != s.Len {
		return damaged("its items and ids differ in number")
	}
	s.ids = slices.Grow(s.ids, len(ids))
	for _, id := range ids {
		if int64(int(id)) != id {
			return fmt.Errorf("id %d does not fit this machine's int", id)
		}
		s.ids = append(s.ids, int(id))
	}
	return nil
}

// unpack returns a part with no hierarchy yet, and whether it has a cache that holds under this metric.
func (l *loader[T]) unpack(s *savedPart) (p part[T], trusted bool, err error) {
	// Rows that stay on disk are not measured, so the metric's name must vouch for it.
	onDisk := l.file != nil && codec.InPlace && s.Width > 0 && s.Cache != nil && l.traits.Adopt != nil && l.traits.Name != ""
	store, err := l.store(s, onDisk)
	if err != nil {
		return p, false, blame(err, s.ids)
	}
	if p = l.newPart(store, s.Len, s.ids); onDisk || l.itemsOnly {
		return p, onDisk, nil
	}
	trusted, err = l.checkPairs(&p, s.pairs)
	keys, summed := p.keySum()
	return p, trusted && summed && s.Cache != nil && s.Cache.Keys == keys, err
}

func (l *loader[T]) store(s *savedPart, onDisk bool) (none metric.Store[T], err error) {
	data, size := s.items.Data, l.codec.NumberSize()
	if s.Width != 0 && (size == 0 || s.Len == 0 || len(data)%s.Len != 0 || len(data)/s.Len%size != 0 || len(data)/s.Len/size != s.Width) {
		return none, errLength
	}
	if onDisk {
		touch := l.file.toucher(s.items, s.Width*size)
		return l.adopt(metric.Joined[T]{Width: s.Width, Touch: touch, Scale: math.Float64frombits(s.Cache.Scale)}, data)
	}
	if err := s.items.Check(0, len(data)); err != nil {
		return none, err
	}
	if l.file != nil && (s.Width == 0 || l.traits.Adopt == nil) {
		// A string may outlive the map, and so may a row that a user's function sees.
		data = slices.Clone(data)
	}
	if s.Width != 0 {
		return l.adopt(metric.Joined[T]{Width: s.Width}, data)
	}
	if l.codec.IsText() && l.traits.Adopt != nil {
		all, starts, err := l.codec.DecodeText(s.Len, data)
		if err != nil {
			return none, err
		}
		return l.traits.Adopt(metric.Joined[T]{All: all, Starts: starts})
	}
	items, err := l.codec.Decode(s.Len, data)
	if err != nil {
		return none, err
	}
	return l.traits.Pack(items)
}

// adopt makes a store of the rows that lie end to end in data, and may keep that.
func (r *recipe[T]) adopt(matrix metric.Joined[T], data []byte) (metric.Store[T], error) {
	if codec.Fill(&matrix.All, data); r.traits.Adopt != nil {
		return r.traits.Adopt(matrix)
	}
	numbers := reflect.ValueOf(matrix.All)
	rows := make([]T, numbers.Len()/matrix.Width)
	for i := range rows {
		end := (i + 1) * matrix.Width
		rows[i] = numbers.Slice3(end-matrix.Width, end, end).Interface().(T)
	}
	return r.traits.Pack(rows)
}

// fields reads a cache's sections. In a map, the slices are checked by the first search.
func (l *loader[T]) fields(shapes []string) (fields [][]byte, err error) {
	for _, shape := range shapes {
		s, err := l.in.Next()
		if err != nil {
			return nil, err
		}
		if l.file != nil && codec.InPlace && strings.HasPrefix(shape, "[]") {
			l.file.postpone(s)
		} else if err := s.Check(0, len(s.Data)); err != nil {
			return nil, err
		}
		fields = append(fields, s.Data)
	}
	return fields, nil
}

// restore returns the cached hierarchy, or nil if the builder does not know its layout.
func (r *recipe[T]) restore(sp *bnb.Space, c *cache, data [][]byte) (bnb.Hierarchy, error) {
	restorer, ok := r.builder.(bnb.Restorer)
	if !ok || c.Promises != r.promises() {
		return nil, nil
	}
	sp.Noise = math.Float64frombits(c.Noise)
	for _, blank := range restorer.Blanks(sp) {
		layout, fields := blank.Layout()
		if names, err := shapes(fields); err != nil || layout != c.Layout || !slices.Equal(names, c.Fields) {
			continue
		}
		for i, field := range fields {
			if !codec.Fill(field, data[i]) {
				return nil, errLength
			}
		}
		return blank, nil
	}
	return nil, nil
}
