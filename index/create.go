package index

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/metric"
)

// Create writes the file that [New] and [Index.SaveFile] would, from a stream
// of vectors that need not fit in memory. It reads the stream once and keeps no
// vector, so the stream may reuse one slice. An error from the stream ends it.
// The metric is one of package vector's over []F.
func Create[T any](path string, vectors iter.Seq2[T, error], m metric.Metric[T], b bnb.Builder) error {
	r, err := newRecipe(m, b)
	if err != nil {
		return err
	}
	s, err := r.newSaver()
	if err != nil {
		return err
	}
	if r.traits.Adopt == nil || s.codec.NumberSize() == 0 {
		return fmt.Errorf("a %T cannot measure vectors that lie in a file; use New and SaveFile", m)
	}
	return atomicfile.Write(path, func(f *os.File) error {
		s.begin(f, nil, 1)
		start := s.out.Begin(0)
		n, width, err := s.pour(vectors)
		if s.out.End(); err != nil {
			return err
		}
		if err := s.out.Flush(); err != nil {
			return err
		}
		file, err := mapFile(f.Name())
		if err != nil {
			return err
		}
		defer file.close()
		arrays := spill{dir: filepath.Dir(f.Name())}
		defer arrays.close()
		p, err := r.overRows(file.memory[start:][:n*width*s.codec.NumberSize()], n, width, &arrays)
		if err == nil {
			err = s.describe(&p, width)
		}
		if err != nil {
			return err
		}
		return s.end(n)
	})
}

// pour writes the vectors, and stops at the first bad one.
func (s *saver[T]) pour(vectors iter.Seq2[T, error]) (n, width int, err error) {
	var (
		check func(T) error
		row   T
	)
	for row, err = range vectors {
		if err != nil {
			return 0, 0, err
		}
		data := codec.Bytes(&row)
		if n == 0 {
			first, err := s.traits.Pack([]T{row})
			if err != nil {
				return 0, 0, err
			}
			_, check = first.Probe()
			width = len(data) / s.codec.NumberSize()
		}
		if err = check(row); n == math.MaxInt32 {
			err = errors.New("an index has no room for more items")
		}
		if err != nil {
			return 0, 0, &bnb.ItemError{Items: []int{n}, Err: err}
		}
		if err := s.out.Append(data); err != nil {
			return 0, 0, err
		}
		n++
	}
	return n, width, nil
}

// overRows builds a part whose rows stay where they are.
func (r *recipe[T]) overRows(data []byte, n, width int, arrays *spill) (part[T], error) {
	if n == 0 {
		return r.build(nil, nil, nil)
	}
	store, err := r.adopt(metric.Joined[T]{Width: width}, data)
	if err != nil {
		return part[T]{}, err
	}
	p := r.newPart(store, n, nil)
	err = r.organizeOnDisk(&p, arrays)
	return p, err
}
