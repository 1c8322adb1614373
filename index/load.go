package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/section"
	"github.com/nearby-go/nearby/metric"
)

// Load reads what [Index.Save] wrote, and no further. The metric must be the one
// that the index had; to change it, load and then call [Index.WithMetric].
//
// The index gets the builder b, unless it was built by a builder of the same
// type as one of the known: then it gets that back, with its exported fields.
// The saved structure is used if the builder can restore it, and else built again.
func Load[T any](r io.Reader, m metric.Metric[T], b bnb.Builder, known ...bnb.Builder) (*Index[T], error) {
	if err := readPreamble(r); err != nil {
		return nil, err
	}
	l := loader[T]{in: section.NewReader(preamble(), r)}
	return l.load(m, b, known)
}

// A loader reads one file.
type loader[T any] struct {
	*recipe[T]
	codec codec.Codec[T]
	in    *section.Reader
	file  *mapping // nil unless the sections lie in a memory map
}

func (l *loader[T]) load(m metric.Metric[T], b bnb.Builder, known []bnb.Builder) (*Index[T], error) {
	h, err := readHeader(l.in)
	if err != nil {
		return nil, err
	}
	if l.recipe, err = newRecipe(m, h.builder(b, known)); err != nil {
		return nil, err
	}
	if l.codec, err = codec.For[T](); err != nil {
		return nil, err
	}
	if err = l.checkName(h.Metric); h.Item != l.codec.Name() {
		err = errors.Join(fmt.Errorf("the saved items are of type %s, not %s", h.Item, l.codec.Name()), err)
	}
	if err != nil {
		return nil, err
	}
	st := new(state[T])
	for range h.Parts {
		p, err := l.part()
		if err != nil {
			return nil, err
		}
		st.parts = append(st.parts, p)
	}
	var footer fileFooter
	if err := readRecord(l.in, &footer); err != nil {
		return nil, err
	}
	if st.nextID = footer.NextID; !st.distinct() {
		return nil, damaged("its ids are not in order")
	}
	x := &Index[T]{recipe: l.recipe}
	x.state.Store(st)
	return x, nil
}

// builder returns the builder that made the file, if it is known, or else b.
func (h *fileHeader) builder(b bnb.Builder, known []bnb.Builder) bnb.Builder {
	for _, k := range known {
		if builderName(k) != h.Builder {
			continue
		}
		saved := reflect.New(reflect.TypeOf(k))
		if json.Unmarshal(h.Settings, saved.Interface()) != nil || saved.Elem().IsZero() {
			return k
		}
		return saved.Elem().Interface().(bnb.Builder)
	}
	return b
}

// maxParts is more than parts that shrink geometrically can number.
const maxParts = 64

// distinct reports whether a loaded state has parts, and in them ids that
// ascend, stay below nextID and do not repeat.
func (st *state[T]) distinct() bool {
	if len(st.parts) == 0 || len(st.parts) > maxParts || st.nextID < 0 {
		return false
	}
	for i := range st.parts {
		p := &st.parts[i]
		if n := p.Space.Len; n > 0 && p.id(n-1) >= st.nextID {
			return false
		}
		for slot := 0; slot < p.Space.Len && (i > 0 || p.IDs != nil); slot++ {
			id := p.id(slot)
			if id < 0 || slot > 0 && id <= p.id(slot-1) ||
				slices.ContainsFunc(st.parts[:i], func(earlier part[T]) bool { return earlier.find(id) >= 0 }) {
				return false
			}
		}
	}
	return true
}

func (l *loader[T]) part() (p part[T], err error) {
	var (
		ids    []int64
		pairs  []samplePair
		record partRecord
	)
	items, err := l.in.Next()
	for _, field := range []any{&ids, &pairs} {
		if err == nil {
			err = l.array(field)
		}
	}
	if err == nil {
		err = readRecord(l.in, &record)
	}
	if err != nil {
		return p, err
	}
	if record.Len < 0 || record.Len > math.MaxInt32 || len(ids) != 0 && len(ids) != record.Len {
		return p, damaged("its items and ids differ in number")
	}
	slots, err := narrow(ids)
	if err != nil {
		return p, err
	}
	var store metric.Store[T]
	inPlace := l.file != nil && record.Width > 0 && record.Cache != nil && l.traits.Adopt != nil && codec.InPlace
	if store, err = l.store(items, &record, inPlace); err != nil {
		return p, blame(err, slots)
	}
	p = l.newPart(store, record.Len, slots)
	same := true
	if !inPlace { // where it would read rows from all over the disk, and the name says enough
		if same, err = l.checkPairs(&p, pairs); err != nil {
			return p, err
		}
	}
	if record.Cache != nil {
		err = l.restore(&p, record.Cache, same)
	}
	if err == nil && p.Hierarchy == nil {
		err = l.organize(&p)
	}
	return p, err
}

func (l *loader[T]) array(field any) error {
	data, err := l.in.Bytes()
	if err == nil && !codec.Fill(field, data) {
		return errLength
	}
	return err
}

var errLength = damaged("a section has the wrong length")

func narrow(wide []int64) (ids []int, err error) {
	ids = slices.Grow(ids, len(wide))
	for _, id := range wide {
		if int64(int(id)) != id {
			return nil, fmt.Errorf("id %d does not fit this machine's int", id)
		}
		ids = append(ids, int(id))
	}
	return ids, nil
}

// store turns a part's first section into its store. In place, the rows are
// checked only as they are read.
func (l *loader[T]) store(s *section.Section, record *partRecord, inPlace bool) (none metric.Store[T], err error) {
	if !inPlace {
		if err := s.Check(0, len(s.Data)); err != nil {
			return none, err
		}
	}
	if record.Width == 0 {
		items, err := l.codec.Decode(record.Len, s.Data)
		if err != nil {
			return none, err
		}
		return l.traits.Pack(items)
	}
	n, width, size := record.Len, record.Width, l.codec.NumberSize()
	if size == 0 || n == 0 || len(s.Data)%n != 0 || len(s.Data)/n%size != 0 || len(s.Data)/n/size != width {
		return none, errLength
	}
	matrix := metric.Matrix[T]{Width: width}
	if inPlace {
		matrix.Touch, matrix.Scale = l.file.toucher(s, width*size), math.Float64frombits(record.Cache.Scale)
	}
	return l.adopt(matrix, s.Data, l.file != nil)
}

// adopt makes a store of rows that lie end to end in data. Only a metric that
// knows of matrices gets to keep data that is borrowed.
func (r *recipe[T]) adopt(matrix metric.Matrix[T], data []byte, borrowed bool) (metric.Store[T], error) {
	if borrowed && r.traits.Adopt == nil {
		data = slices.Clone(data)
	}
	codec.Fill(&matrix.Numbers, data)
	if r.traits.Adopt != nil {
		return r.traits.Adopt(matrix)
	}
	numbers := reflect.ValueOf(matrix.Numbers)
	rows := make([]T, numbers.Len()/matrix.Width)
	for i := range rows {
		end := (i + 1) * matrix.Width
		rows[i] = numbers.Slice3(end-matrix.Width, end, end).Interface().(T)
	}
	return r.traits.Pack(rows)
}

// restore reads a cache, and gives the part its hierarchy if the cache is of use.
func (l *loader[T]) restore(p *part[T], c *cache, sameMetric bool) error {
	var fields []any
	if restorer, ok := l.builder.(bnb.Restorer); ok && sameMetric && c.Promises == l.promises() {
		p.Space.Noise = math.Float64frombits(c.Noise)
		for _, blank := range restorer.Blanks(p.Space) {
			layout, blanks := blank.Layout()
			if names, err := shapes(blanks); err == nil && layout == c.Layout && slices.Equal(names, c.Fields) {
				p.Hierarchy, fields = blank, blanks
				break
			}
		}
	}
	for i, shape := range c.Fields {
		s, err := l.in.Next()
		if err != nil {
			return err
		}
		if l.file != nil && codec.InPlace && len(shape) > 1 && shape[:2] == "[]" {
			l.file.postpone(s)
		} else if err := s.Check(0, len(s.Data)); err != nil {
			return err
		}
		if p.Hierarchy != nil && !codec.Fill(fields[i], s.Data) {
			return errLength
		}
	}
	return nil
}
