package section

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"
)

// A Map is a file in memory, which is safe to read within [Map.Use].
type Map struct {
	Memory mmap.MMap
	Reader *Reader // of the sections, which lie in Memory

	file   *os.File
	opened fs.FileInfo
	damage atomic.Pointer[error] // the first that was found

	users  sync.RWMutex // Use shares it, and Close takes it for good
	closed atomic.Bool

	checking  sync.Mutex
	postponed []func() error
}

// Open maps all of a file, and keeps it open.
func Open(path string) (*Map, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	m := &Map{file: f}
	m.Reader, err = NewReader(f)
	if err == nil {
		m.opened, err = f.Stat()
	}
	if err == nil && int64(int(m.opened.Size())) != m.opened.Size() {
		err = errors.New("the file is too large to map on this machine")
	}
	if err == nil {
		m.Memory, err = mmap.MapRegion(f, int(m.opened.Size()), mmap.RDONLY, 0, 0)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	m.Reader.memory = m.Memory
	return m, nil
}

// Use runs read while the memory stays mapped, unless damage is known.
// Damage that is found meanwhile overrides read's result, which may have come of it.
func (m *Map) Use(read func() error) (err error) {
	if m.closed.Load() || !m.users.TryRLock() {
		return fs.ErrClosed
	}
	defer m.users.RUnlock()
	// A page that the disk cannot deliver would otherwise end the program.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if _, fault := cause.(interface{ Addr() uintptr }); fault {
			m.fail(Damaged("a part of it can no longer be read"))
		}
		if damage := m.intact(); damage != nil {
			err = damage
		} else if cause != nil {
			panic(cause)
		}
	}()
	m.checkPostponed()
	if err := m.intact(); err != nil {
		return err
	}
	return read()
}

// Postpone leaves a check to the next call of Use. It is not safe beside one.
func (m *Map) Postpone(check func() error) { m.postponed = append(m.postponed, check) }

func (m *Map) checkPostponed() {
	m.checking.Lock()
	defer m.checking.Unlock()
	for m.Sound() && len(m.postponed) > 0 {
		m.fail(m.postponed[0]())
		m.postponed = m.postponed[1:]
	}
}

// Toucher returns a function that checks a row of so many bytes in a section.
// A search may finish on a damaged row, which is only numbers; Use then discards the answer.
func (m *Map) Toucher(rows *Section, size int) func(row int) {
	return func(row int) { m.fail(rows.check(row*size, (row+1)*size)) }
}

// Sound reports whether no damage has been found so far.
func (m *Map) Sound() bool { return m.damage.Load() == nil }

// intact returns the damage that is known. A block is checked only once, so
// that includes any writing to the file since it was opened.
func (m *Map) intact() error {
	now, err := m.file.Stat()
	if err != nil {
		return err
	}
	if now.Size() != m.opened.Size() || !now.ModTime().Equal(m.opened.ModTime()) {
		m.fail(Damaged("it was written to while open; replace a file by renaming another over it"))
	}
	if m.Sound() {
		return nil
	}
	return *m.damage.Load()
}

func (m *Map) fail(err error) {
	if err != nil {
		m.damage.CompareAndSwap(nil, new(fmt.Errorf("%s: %w", m.file.Name(), err)))
	}
}

// Close unmaps the file once no call of Use is running. It does not wait for that, as one may be its caller.
func (m *Map) Close() error {
	if m.closed.Swap(true) {
		return fs.ErrClosed
	}
	unmap := func() error { return errors.Join(m.Memory.Unmap(), m.file.Close()) }
	if m.users.TryLock() {
		return unmap()
	}
	go func() {
		m.users.Lock()
		_ = unmap()
	}()
	return nil
}
