package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/codec"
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
	codec codec.Codec[T]
	in    *section.Reader
	file  *mapping // nil unless the sections lie in a memory map
	scale scale

	itemsOnly bool // the parts get no hierarchy, and the metric is not checked
}

func (l *loader[T]) stream(r io.Reader, m metric.Metric[T], b bnb.Builder, known []bnb.Builder) (*Index[T], error) {
	if err := readPreamble(r); err != nil {
		return nil, err
	}
	l.in = section.NewReader(preamble(), r)
	return l.load(m, b, known)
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
		p, err := l.part(first)
		if err != nil {
			return nil, err
		}
		st.parts = append(st.parts, p)
		first = st.parts[0].Space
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
		saved.Elem().Set(reflect.ValueOf(k))
		if saved.Elem().Kind() != reflect.Struct || json.Unmarshal(h.Settings, saved.Interface()) != nil {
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
