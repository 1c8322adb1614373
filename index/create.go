package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/edsrzf/mmap-go"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/section"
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
	if _, err := r.traits.Pack(nil); err != nil { // the metric was put together wrongly
		return err
	}
	return atomicfile.Write(path, func(f *os.File) error {
		s, err := r.newSaver(f, nil, 1)
		if err != nil {
			return err
		}
		if r.traits.Adopt == nil || s.codec.NumberSize() == 0 {
			return fmt.Errorf("a %T cannot measure vectors that lie in a file; use New and SaveFile", m)
		}
		var n, width int
		start := s.out.Pieces(0, func(write func([]byte) bool) { n, width, err = s.writeRows(vectors, write) })
		if err := cmp.Or(err, s.out.Flush()); err != nil {
			return err
		}
		file, err := section.Open(f.Name())
		if err != nil {
			return err
		}
		defer file.Close()
		arrays := spill{dir: filepath.Dir(f.Name())}
		defer arrays.close()
		p, err := s.overRows(file.Memory[start:][:n*width*s.codec.NumberSize()], n, width, &arrays)
		if err == nil {
			err = s.describe(&p, width)
		}
		if err != nil {
			return err
		}
		return s.end(n)
	})
}

// writeRows writes the vectors, and stops at the first bad one.
func (s *saver[T]) writeRows(vectors iter.Seq2[T, error], write func([]byte) bool) (n, width int, err error) {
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
		err = check(row)
		if n == math.MaxInt32 {
			err = errors.New("an index has no room for more items")
		}
		if err != nil {
			return 0, 0, &bnb.ItemError{Items: []int{n}, Err: err}
		}
		n++
		if !write(data) {
			break
		}
	}
	return n, width, nil
}

// overRows builds a part whose rows stay where they are, and whose large arrays lie in a spill.
func (s *saver[T]) overRows(data []byte, n, width int, arrays *spill) (p part[T], err error) {
	if n == 0 {
		return s.build(nil, nil, nil)
	}
	rows := metric.Joined[T]{Width: width}
	codec.Fill(&rows.All, data)
	store, err := s.traits.Adopt(rows)
	if err != nil {
		return p, err
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case spillFailure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	p = s.newPart(store, n, nil)
	p.Space.Spill = arrays.reserve
	return s.organize(context.Background(), p, nil)
}

// A spill keeps a builder's arrays in temporary files, which the system pages in and out.
type spill struct {
	dir  string
	mu   sync.Mutex
	undo []func()
}

// A spillFailure is the panic that takes an error out through a builder.
type spillFailure struct{ error }

func (s *spill) reserve(size int) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, err := os.CreateTemp(s.dir, ".nearby-*.tmp")
	if err != nil {
		panic(spillFailure{err})
	}
	var memory mmap.MMap
	s.undo = append(s.undo, func() { _, _, _ = memory.Unmap(), f.Close(), os.Remove(f.Name()) })
	// In a sparse file, a full disk would be a fault at some later write to memory.
	zeros := make([]byte, 1<<20)
	for left := size; left > 0 && err == nil; left -= len(zeros) {
		_, err = f.Write(zeros[:min(left, len(zeros))])
	}
	if err == nil {
		memory, err = mmap.Map(f, mmap.RDWR, 0)
	}
	if err != nil {
		panic(spillFailure{err})
	}
	return memory
}

func (s *spill) close() {
	for _, undo := range s.undo {
		undo()
	}
}
