package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"

	"github.com/nearby-go/nearby/internal/section"
)

// A mapping is a file in memory. All reading of it goes through use.
type mapping struct {
	file   *os.File
	opened fs.FileInfo
	memory mmap.MMap

	mu     sync.Mutex
	users  int
	closed bool

	postponed []*section.Section
	checking  sync.Once
	damage    atomic.Pointer[error] // the first that was found
}

// mapFile maps all of a file, which is not empty, and keeps it open.
func mapFile(path string) (*mapping, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	m := &mapping{file: f}
	if err = readPreamble(f); err == nil {
		m.opened, err = f.Stat()
	}
	if err == nil && int64(int(m.opened.Size())) != m.opened.Size() {
		err = errors.New("the file is too large to map on this machine")
	}
	if err == nil {
		m.memory, err = mmap.MapRegion(f, int(m.opened.Size()), mmap.RDONLY, 0, 0)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return m, nil
}

// use runs read while the memory stays mapped. Damage overrides read's result,
// which may have come of it.
func (m *mapping) use(read func() error) (err error) {
	if !m.enter() {
		return fs.ErrClosed
	}
	defer m.leave()
	// A page that the disk cannot deliver would otherwise end the program.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if _, fault := cause.(interface{ Addr() uintptr }); fault {
			m.fail(damaged("a part of it can no longer be read"))
		}
		if damage := m.intact(); damage != nil {
			err = damage
		} else if cause != nil {
			panic(cause)
		}
	}()
	if err := m.intact(); err != nil {
		return err
	}
	return read()
}

// intact returns the damage that is known. A block is checked only once, so
// that includes any writing to the file since it was opened.
func (m *mapping) intact() error {
	now, err := m.file.Stat()
	if err != nil {
		return err
	}
	if now.Size() != m.opened.Size() || !now.ModTime().Equal(m.opened.ModTime()) {
		m.fail(damaged("it was written to while open; replace a file by renaming another over it"))
	}
	if damage := m.damage.Load(); damage != nil {
		return *damage
	}
	return nil
}

func (m *mapping) fail(err error) {
	if err != nil {
		named := fmt.Errorf("%s: %w", m.file.Name(), err)
		m.damage.CompareAndSwap(nil, &named)
	}
}

// toucher returns the [metric.Joined.Touch] for rows of so many bytes. A search
// may finish on a damaged row, which is only numbers; use then discards the answer.
func (m *mapping) toucher(rows *section.Section, size int) func(int) {
	return func(row int) { m.fail(rows.Check(row*size, (row+1)*size)) }
}

// postpone leaves a section of the structure for checkStructure.
func (m *mapping) postpone(s *section.Section) { m.postponed = append(m.postponed, s) }

// checkStructure must pass before a hierarchy is used, since damage could lead it astray.
func (m *mapping) checkStructure() (ok bool) {
	m.checking.Do(func() {
		for _, s := range m.postponed {
			m.fail(s.Check(0, len(s.Data)))
		}
	})
	return m.damage.Load() == nil
}

func (m *mapping) enter() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.closed {
		m.users++
	}
	return !m.closed
}

func (m *mapping) leave() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users--
	_ = m.release() // close has returned already
}

func (m *mapping) close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return fs.ErrClosed
	}
	m.closed = true
	return m.release()
}

func (m *mapping) release() error {
	if !m.closed || m.users > 0 {
		return nil
	}
	return errors.Join(m.memory.Unmap(), m.file.Close())
}
