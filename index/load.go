package index

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"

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

func (l *loader[T]) load(in *section.Reader, m metric.Metric[T], b bnb.Builder, known []bnb.Builder) (*Index[T], error) {
	var h fileHeader
	if err := h.read(in); err != nil {
		return nil, err
	}
	if err := l.accept(&h.Header, m, h.builder(b, known)); err != nil {
		return nil, err
	}
	if h.Parts < 1 || h.Parts > maxParts {
		return nil, section.Damaged("it has %d parts", h.Parts)
	}
	st := &state[T]{parts: make([]part[T], h.Parts)}
	for i := range st.parts {
		p, err := l.part(in, st.parts[0].Space)
		if err != nil {
			return nil, err
		}
		st.parts[i] = p
	}
	var footer fileFooter
	if err := readRecord(in, &footer); err != nil {
		return nil, err
	}
	st.nextID = footer.NextID
	if !st.validIDs() {
		return nil, section.Damaged("its ids are not in order")
	}
	return newIndex(l.recipe, st), nil
}

// accept readies the loader for a file, unless that has other items or another metric.
func (l *loader[T]) accept(h *Header, m metric.Metric[T], b bnb.Builder) (err error) {
	l.recipe, err = newRecipe(m, b)
	if err != nil {
		return err
	}
	l.codec, err = codec.For[T]()
	if err != nil {
		return err
	}
	var wrongItem, wrongMetric error
	if h.Item != l.codec.Name() {
		wrongItem = fmt.Errorf("the saved items are of type %s, not %s", h.Item, l.codec.Name())
	}
	if !l.itemsOnly {
		wrongMetric = l.checkName(h.Metric)
	}
	return errors.Join(wrongItem, wrongMetric)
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

// validIDs reports whether a loaded state's ids ascend in each part, stay below nextID and do not repeat.
func (st *state[T]) validIDs() bool {
	highest := -1 // in the parts so far
	for i := range st.parts {
		p := &st.parts[i]
		if i == 0 && p.IDs == nil {
			highest = p.Slots() - 1
			continue
		}
		last := -1
		for slot := range p.Slots() {
			id := p.ID(slot)
			if id <= last || id <= highest && st.firstHolder(id) != i {
				return false
			}
			last = id
		}
		highest = max(highest, last)
	}
	return highest < st.nextID
}

func (st *state[T]) firstHolder(id int) int {
	part, _ := st.find(id)
	return part
}
