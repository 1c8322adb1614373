package index

import (
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"
)

// A spill keeps a builder's arrays in temporary files, which the system pages in and out.
type spill struct {
	dir   string
	mu    sync.Mutex
	files []*os.File
	maps  []mmap.MMap
}

// A spillFailure is the panic that takes an error out through a builder.
type spillFailure struct{ error }

// organizeOnDisk is organize with a spill's memory.
func (r *recipe[T]) organizeOnDisk(p *part[T], s *spill) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case spillFailure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	p.Space.Spill = func(size int) []byte {
		memory, err := s.reserve(size)
		if err != nil {
			panic(spillFailure{err})
		}
		return memory
	}
	return r.organize(p, nil)
}

func (s *spill) reserve(size int) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, err := os.CreateTemp(s.dir, ".nearby-*.tmp")
	if err != nil {
		return nil, err
	}
	s.files = append(s.files, f)
	// In a sparse file, a full disk would be a fault at some later write to memory.
	zeros := make([]byte, 1<<20)
	for left := size; left > 0; left -= len(zeros) {
		if _, err := f.Write(zeros[:min(left, len(zeros))]); err != nil {
			return nil, err
		}
	}
	memory, err := mmap.Map(f, mmap.RDWR, 0)
	if err == nil {
		s.maps = append(s.maps, memory)
	}
	return memory, err
}

func (s *spill) close() {
	for _, memory := range s.maps {
		_ = memory.Unmap()
	}
	for _, f := range s.files {
		f.Close()
		os.Remove(f.Name())
	}
}
