package index

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/section"
	"github.com/nearby-go/nearby/metric"
)

// Load reads what [Index.Save] wrote, and no further. The metric must be the one
// that the index had; for another, call [Reindex].
//
// The index gets the builder b, unless it was built by a builder of the same
// type as one of the known: then it gets that one, with the saved values of its
// exported fields if it is a struct.
// The saved structure is used if the builder can restore it, and else built again.
// Checksums reveal damage. A file that was forged, checksums and all, is refused
// or gives some answers, but does the program no harm.
func Load[T any](r io.Reader, m metric.Metric[T], b bnb.Builder, known ...bnb.Builder) (*Index[T], error) {
	return new(loader[T]).stream(r, m, b, known)
}

// Reindex reads only the items and ids of a saved index, and builds a new index
// of them. Unlike [Load] it takes any metric, and trusts no saved structure.
func Reindex[T any](r io.Reader, m metric.Metric[T], b bnb.Builder) (*Index[T], error) {
	l := loader[T]{itemsOnly: true}
	x, err := l.stream(r, metric.NonMetric(func(_, _ T) int { return 0 }), b, nil)
	if err != nil {
		return nil, err
	}
	return x.WithMetric(m, b)
}

// A loader reads one file.
type loader[T any] struct {
	*recipe[T]
	codec     codec.Codec[T]
	scale     scale
	file      *section.Map // nil for a stream
	itemsOnly bool         // the parts get no hierarchy, and the metric is not checked
}

func (l *loader[T]) stream(r io.Reader, m metric.Metric[T], b bnb.Builder, known []bnb.Builder) (*Index[T], error) {
	// A system call for each section is most of a small load. Only a file can take back what a buffer reads ahead.
	if f, ok := r.(*os.File); ok {
		if _, err := f.Seek(0, io.SeekCurrent); err == nil {
			buffer := bufio.NewReader(f)
			defer func() { _, _ = f.Seek(-int64(buffer.Buffered()), io.SeekCurrent) }()
			r = buffer
		}
	}
	in, err := section.NewReader(r)
	if err != nil {
		return nil, err
	}
	return l.load(in, m, b, known)
}

func (l *loader[T]) load(in *section.Reader, m metric.Metric[T], b bnb.Builder, known []bnb.Builder) (x *Index[T], err error) {
	var h fileHeader
	if err := h.read(in); err != nil {
		return nil, err
	}
	l.recipe, err = newRecipe(m, h.builder(b, known))
	if err != nil {
		return nil, err
	}
	l.codec, err = codec.For[T]()
	if err != nil {
		return nil, err
	}
	if !l.itemsOnly {
		err = l.checkName(h.Metric)
	}
	if h.Item != l.codec.Name() {
		err = errors.Join(fmt.Errorf("the saved items are of type %s, not %s", h.Item, l.codec.Name()), err)
	}
	if err != nil {
		return nil, err
	}
	st := new(state[T])
	var first *bnb.Space
	for range h.Parts {
		p, err := l.part(in, first)
		if err != nil {
			return nil, err
		}
		st.parts = append(st.parts, p)
		first = st.parts[0].Space
	}
	var footer fileFooter
	if err := readRecord(in, &footer); err != nil {
		return nil, err
	}
	st.nextID = footer.NextID
	if !st.distinct() {
		return nil, section.Damaged("its ids are not in order")
	}
	return newIndex(l.recipe, st), nil
}

// builder returns the builder that made the file, if it is known, or else b.
func (h *fileHeader) builder(b bnb.Builder, known []bnb.Builder) bnb.Builder {
	for _, k := range known {
		if builderName(k) != h.Builder {
			continue
		}
		saved := reflect.New(reflect.TypeOf(k))
		saved.Elem().Set(reflect.ValueOf(k))
		if saved.Elem().Kind() != reflect.Struct || json.Unmarshal(h.Settings, saved.Interface()) != nil {
			return k
		}
		return saved.Elem().Interface().(bnb.Builder)
	}
	return b
}

// part reads the next part. The larger space, which may be nil, is for [bnb.Space.Check].
func (l *loader[T]) part(in *section.Reader, larger *bnb.Space) (p part[T], err error) {
	var s savedPart
	if err := s.read(in); err != nil {
		return p, err
	}
	inPlace := l.file != nil && codec.InPlace
	for i, field := range s.fields {
		if inPlace && strings.HasPrefix(s.Cache.Fields[i], "[]") { // not read before the first search
			l.file.Postpone(field.Check)
		} else if err := field.Check(); err != nil {
			return p, err
		}
	}
	// Rows that stay on disk are not measured, so the metric's name must vouch for it.
	onDisk := inPlace && s.Width > 0 && s.Len > 0 && s.Cache != nil && l.traits.Adopt != nil && l.traits.Name != ""
	store, err := l.store(&s, onDisk)
	if err != nil {
		return p, blame(err, s.ids)
	}
	p = l.newPart(store, s.Len, s.ids)
	if l.itemsOnly {
		return p, nil
	}
	trusted := onDisk
	if !onDisk {
		trusted, err = l.trusts(&p, &s)
	}
	if trusted {
		err = l.restore(&p, &s)
	}
	if err == nil && p.Hierarchy == nil {
		err = l.organize(&p, larger)
	}
	return p, err
}

// store decodes a part's items. A metric that can adopt them spares a copy.
func (l *loader[T]) store(s *savedPart, onDisk bool) (none metric.Store[T], err error) {
	data, adopts := s.items.Data, l.traits.Adopt != nil && l.codec.Joins(s.Width)
	if !onDisk {
		if err := s.items.Check(); err != nil {
			return none, err
		}
	}
	if l.file != nil && (s.Width == 0 || !adopts) {
		// A string may outlive the map, and so may a row that a user's function sees.
		data = slices.Clone(data)
	}
	if !adopts {
		items, err := l.codec.Decode(s.Len, s.Width, data)
		if err != nil {
			return none, err
		}
		return l.traits.Pack(items)
	}
	joined, err := l.codec.Join(s.Len, s.Width, data)
	if err != nil {
		return none, err
	}
	if onDisk {
		joined.Touch, joined.Scale = l.file.Toucher(s.items, len(data)/s.Len), math.Float64frombits(s.Cache.Scale)
	}
	return l.traits.Adopt(joined)
}

// restore gives a part its cached hierarchy, if the builder knows the layout.
func (l *loader[T]) restore(p *part[T], s *savedPart) error {
	if s.Cache.Promises != l.promises() {
		return nil
	}
	layout, collapsed := strings.CutPrefix(s.Cache.Layout, overCopies)
	shapes, sections := s.Cache.Fields, s.fields
	if last := len(sections) - 1; collapsed {
		var items []int32
		if last < 0 || sections[last].Check() != nil || !codec.Fill(&items, sections[last].Data) || len(items) != s.Len || s.Len == 0 || !countsUp(items) {
			return section.Damaged("its list of copies is wrong")
		}
		if err := l.collapse(p, items); err != nil {
			return err
		}
		shapes, sections = shapes[:last], sections[:last]
	}
	p.Space.Noise = math.Float64frombits(s.Cache.Noise)
	blank := drive.Blank(bound.Through(l.builder, p.Space), p.Space, layout)
	if blank == nil {
		return nil
	}
	_, fields := blank.Layout()
	if own, err := codec.Shapes(fields); err != nil || !slices.Equal(own, shapes) {
		return nil
	}
	for i, field := range fields {
		if !codec.Fill(field, sections[i].Data) {
			return errLength
		}
	}
	p.setHierarchy(blank)
	return l.soon(func() error {
		if err := drive.Validate(blank); err != nil {
			return section.Damaged("its structure is unsound: %v", err)
		}
		return nil
	})
}

// soon makes a check now, or in a mapped file before the first search.
func (l *loader[T]) soon(check func() error) error {
	if l.file == nil {
		return check()
	}
	l.file.Postpone(check)
	return nil
}

// distinct reports whether a loaded state has parts, and in them ids that
// ascend, stay below nextID and do not repeat.
func (st *state[T]) distinct() bool {
	const maxParts = 64 // more than parts that shrink geometrically can number
	if len(st.parts) == 0 || len(st.parts) > maxParts {
		return false
	}
	highest := -1 // in the parts so far
	for i := range st.parts {
		p, last := &st.parts[i], -1
		if i == 0 && p.IDs == nil {
			highest = p.Slots() - 1
			continue
		}
		for slot := range p.Slots() {
			id := p.ID(slot)
			if id <= last {
				return false
			}
			last = id
			if id > highest {
				highest = id
			} else if holder, _ := st.find(id); holder != i {
				return false
			}
		}
	}
	return highest < st.nextID
}
