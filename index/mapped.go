package index

import (
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/section"
	"github.com/nearby-go/nearby/metric"
)

// A Mapped is a saved index that is searched where it lies, through a memory
// map, so it may be larger than memory. Its methods are the queries of an [Index].
//
// It is safe for concurrent use, Close included. Results are copies, and outlive
// it. The first search checks the structure, and each block of vectors is
// checked when it is first read. Once damage is found, every call reports it.
type Mapped[T any] struct {
	index *Index[T]
	file  *section.Map
	rows  bool // items are slices, which may lie in the map
}

// Open maps the saved index at path; the other arguments are those of [Load].
// Under the metrics of package vector it reads none of the vectors. Other items
// are read into memory, and only their structure is mapped.
func Open[T any](path string, m metric.Metric[T], b bnb.Builder, known ...bnb.Builder) (*Mapped[T], error) {
	file, err := section.Open(path)
	if err != nil {
		return nil, err
	}
	x := &Mapped[T]{file: file}
	err = file.Use(func() (err error) {
		l := loader[T]{file: file}
		x.index, err = l.load(file.Reader, m, b, known)
		if err == nil {
			x.rows = l.codec.NumberSize() > 0
		}
		return err
	})
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return x, nil
}

// Close unmaps the file, as soon as the calls that are running have finished.
// Later calls return [io/fs.ErrClosed].
func (x *Mapped[T]) Close() error { return x.file.Close() }

// Len returns the number of items.
func (x *Mapped[T]) Len() int { return x.index.Len() }

// Structure is [Index.Structure], or the error that keeps it from being known.
func (x *Mapped[T]) Structure() string {
	name, err := read(x, func() (string, error) { return x.index.Structure(), nil })
	if err != nil {
		return err.Error()
	}
	return name
}

// Item returns the item with an id, or an error that wraps [ErrNotFound].
func (x *Mapped[T]) Item(id int) (T, error) {
	return read(x, func() (T, error) {
		item, ok := x.index.Item(id)
		if !ok {
			return item, fmt.Errorf("id %d: %w", id, ErrNotFound)
		}
		return x.detach(item), nil
	})
}

// Nearest is [Index.Nearest].
func (x *Mapped[T]) Nearest(q T, k int) ([]Neighbor[T], error) { return x.Search(q, Nearest(k)) }

// Within is [Index.Within].
func (x *Mapped[T]) Within(q T, radius float64) ([]Neighbor[T], error) {
	return x.Search(q, Within(radius))
}

// Search is [Index.Search].
func (x *Mapped[T]) Search(q T, query Query) ([]Neighbor[T], error) {
	var r Result[T]
	err := x.SearchInto(&r, q, query)
	return r.Neighbors, err
}

// SearchContext is [Index.SearchContext].
func (x *Mapped[T]) SearchContext(ctx context.Context, q T, query Query) ([]Neighbor[T], error) {
	return read(x, func() ([]Neighbor[T], error) {
		hits, err := x.index.SearchContext(ctx, q, query)
		x.detachAll(hits)
		return hits, err
	})
}

// SearchInto is [Index.SearchInto], but allocates the results' items.
func (x *Mapped[T]) SearchInto(r *Result[T], q T, query Query) error {
	err := x.file.Use(func() error {
		err := x.index.SearchInto(r, q, query)
		x.detachAll(r.Neighbors)
		return err
	})
	if err != nil {
		r.Neighbors, r.Exact = nil, false
	}
	return err
}

// Count is [Index.Count].
func (x *Mapped[T]) Count(q T, query Query) (int, error) {
	return read(x, func() (int, error) { return x.index.Count(q, query) })
}

// Batch is [Index.Batch].
func (x *Mapped[T]) Batch(ctx context.Context, queries []T, query Query) ([][]Neighbor[T], error) {
	return read(x, func() ([][]Neighbor[T], error) {
		answers, err := x.index.Batch(ctx, queries, query)
		for _, hits := range answers {
			x.detachAll(hits)
		}
		return answers, err
	})
}

// Each is [Index.Each]. It visits no answer that rests on a damaged block.
func (x *Mapped[T]) Each(ctx context.Context, queries []T, query Query, visit func(i int, hits []bnb.Hit)) error {
	return x.file.Use(func() error {
		return x.index.Each(ctx, queries, query, func(i int, hits []bnb.Hit) {
			if x.file.Sound() {
				visit(i, hits)
			}
		})
	})
}

// Stream is [Index.Stream].
func (x *Mapped[T]) Stream(q T, query Query) iter.Seq2[Neighbor[T], error] {
	return stream(x.SearchInto, q, query)
}

// read runs a query on the mapped index. An error comes with nothing else.
func read[T, R any](x *Mapped[T], query func() (R, error)) (result R, err error) {
	err = x.file.Use(func() (err error) {
		result, err = query()
		return err
	})
	if err != nil {
		return *new(R), err
	}
	return result, nil
}

// detach returns an item that does not lie in the map.
func (x *Mapped[T]) detach(item T) T {
	if !x.rows {
		return item
	}
	row := reflect.ValueOf(item)
	return reflect.AppendSlice(row.Slice3(0, 0, 0), row).Interface().(T)
}

func (x *Mapped[T]) detachAll(hits []Neighbor[T]) {
	for i := range hits {
		hits[i].Item = x.detach(hits[i].Item)
	}
}
