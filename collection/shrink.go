package collection

import (
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// minShrink is the free bytes that are worth a new file.
var minShrink int64 = 1 << 20

// shrinkingStep is the bytes that a transaction copies, and so holds in memory.
const shrinkingStep = 32 << 20

// shrink copies the store to a new file if most of it is free pages, which bbolt reuses but never gives back.
func (s *store) shrink() error {
	if s.broken != nil {
		return nil
	}
	var size int64
	err := s.view(func(tx *bolt.Tx) error {
		size = tx.Size()
		return nil
	})
	stats := s.db.Stats()
	free := int64(stats.FreePageN+stats.PendingPageN) * int64(s.db.Info().PageSize)
	if err != nil || free < minShrink || free <= size/2 {
		return err
	}
	closed := false
	closeOld := func() error { // Windows cannot replace an open file
		closed = true
		return s.db.Close()
	}
	err = writeDB(s.path, closeOld, func(db *bolt.DB) error { return bolt.Compact(db, s.db, shrinkingStep) })
	if !closed {
		return err
	}
	db, openErr := openDB(s.path)
	if openErr == nil {
		s.db = db
		s.written = true
	}
	// Unless the rename is known to be on disk, a write might go to a file that a power cut takes away.
	if err := errors.Join(err, openErr); err != nil {
		s.broken = fmt.Errorf("close the collection and open it again, as %s could not be replaced: %w", s.path, err)
	}
	return s.broken
}
