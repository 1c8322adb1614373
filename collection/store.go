package collection

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/internal/codec"
)

// A store is the truth of a collection, in a bbolt file. One goroutine uses it at a time.
type store struct {
	header
	db      *bolt.DB
	path    string
	written bool  // since it was opened
	broken  error // if not nil, the file may differ from the header, and takes no more writes
}

// guard turns the panics and faults with which bbolt meets damage into an error.
func guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged("%s cannot be read: %v", storeName, cause)
		}
	}()
	return work()
}

func openDB(path string) (db *bolt.DB, err error) {
	var file *os.File
	options := &bolt.Options{
		Timeout:      time.Second, // the folder's lock is ours, so only another tool can hold the file's
		FreelistType: bolt.FreelistMapType,
		OpenFile: func(name string, flag int, mode os.FileMode) (f *os.File, err error) {
			file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
			return file, err
		},
	}
	err = guard(func() error {
		db, err = bolt.Open(path, 0, options)
		return err
	})
	if errors.Is(err, ErrDamaged) {
		abandon(file)
	}
	return db, err
}

// writeDB replaces the file at path, in one step, with a new database that fill has written.
func writeDB(path string, beforeRename func() error, fill func(*bolt.DB) error) error {
	return atomicfile.Write(path, func(f *os.File) error {
		db, err := openDB(f.Name())
		if err != nil {
			return err
		}
		db.NoSync = true // Write syncs it
		err = guard(func() error { return fill(db) })
		if err := errors.Join(err, db.Close()); err != nil {
			return err
		}
		return beforeRename()
	})
}

func createStore(path, itemType string) error {
	h := header{Version: formatVersion, Name: rand.Text(), Item: itemType}
	return writeDB(path, func() error { return nil }, func(db *bolt.DB) error {
		return db.Update(func(tx *bolt.Tx) error {
			for _, name := range [][]byte{headerBucket, recordBucket, itemBucket} {
				if _, err := tx.CreateBucket(name); err != nil {
					return err
				}
			}
			return h.write(tx)
		})
	})
}

func openStore(path string) (*store, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 { // which bbolt would take for a new database
		return nil, damaged("%s is empty", storeName)
	}
	db, err := openDB(path)
	if err != nil {
		return nil, explain(err)
	}
	s := &store{db: db, path: path}
	err = s.view(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			return damaged("%s was cut short", storeName)
		}
		return s.read(tx)
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// explain returns the error of bbolt's Open as one of ours, unless it came from the system.
func explain(err error) error {
	_, ofFile := errors.AsType[*fs.PathError](err)
	_, ofSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return ErrLocked
	case ofFile || ofSystem || errors.Is(err, ErrDamaged):
		return err
	}
	return damaged("%s cannot be read: %v", storeName, err)
}

func (s *store) view(read func(*bolt.Tx) error) error {
	return guard(func() error { return s.db.View(read) })
}

func (h *header) read(tx *bolt.Tx) error {
	if tx.Bucket(headerBucket) == nil {
		return damaged("%s has no header, or is not a collection's", storeName)
	}
	key := serialKey(0)
	body, err := unseal(headerBucket, key, tx.Bucket(headerBucket).Get(key))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, h); err != nil {
		return errMalformed
	}
	if h.Version != formatVersion {
		return fmt.Errorf("its format has version %d, which takes a newer nearby than this one", h.Version)
	}
	if tx.Bucket(recordBucket) == nil || tx.Bucket(itemBucket) == nil {
		return damaged("%s lacks a bucket", storeName)
	}
	return nil
}

func (h *header) write(tx *bolt.Tx) error {
	body, _ := json.Marshal(h) // strings and numbers
	key := serialKey(0)
	return tx.Bucket(headerBucket).Put(key, seal(headerBucket, key, body))
}

// readRecords returns all records, in order of their serials.
func readRecords[V any](s *store) (records []*record[V], err error) {
	var sum, last uint64
	err = s.view(func(tx *bolt.Tx) error {
		return tx.Bucket(recordBucket).ForEach(func(key, row []byte) error {
			body, err := unseal(recordBucket, key, row)
			if err != nil {
				return err
			}
			r, err := decodeRecord[V](binary.BigEndian.Uint64(key), body)
			if err != nil {
				return err
			}
			if r.serial <= last {
				return damaged("the records in %s are out of order", storeName)
			}
			last = r.serial
			sum += r.serial
			records = append(records, r)
			return nil
		})
	})
	if err == nil && sum != s.Sum {
		err = damaged("the records in %s are not those that were written", storeName)
	}
	return records, err
}

// readItems returns the items of some records.
func readItems[T, V any](s *store, c codec.Codec[T], records []*record[V]) ([]T, error) {
	bodies := make([][]byte, len(records))
	err := s.view(func(tx *bolt.Tx) (err error) {
		bucket := tx.Bucket(itemBucket)
		for i, r := range records {
			key := serialKey(r.serial)
			bodies[i], err = unseal(itemBucket, key, bucket.Get(key))
			if err != nil {
				return &KeyError{[]string{r.key}, err}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	items := make([]T, len(records))
	for i, body := range bodies {
		items[i], err = decodeItem(c, body)
		if err != nil {
			return nil, &KeyError{[]string{records[i].key}, err}
		}
	}
	return items, nil
}

// commit gives some puts their serials, adds them, removes some records, and syncs, all in one transaction.
func commit[V any](s *store, puts []put[V], removed []*record[V]) error {
	if len(puts)+len(removed) == 0 {
		return nil
	}
	next := s.header
	next.Generation++
	return s.update(&next, func(records, items *bolt.Bucket) error {
		for _, p := range puts {
			next.Serial++
			next.Sum += next.Serial
			p.serial = next.Serial
			key := serialKey(p.serial)
			err := errors.Join(
				records.Put(key, seal(recordBucket, key, encodeRecord(p.record))),
				items.Put(key, seal(itemBucket, key, p.item)),
			)
			if err != nil {
				return &KeyError{[]string{p.key}, err}
			}
		}
		for _, r := range removed {
			next.Sum -= r.serial
			key := serialKey(r.serial)
			if err := errors.Join(records.Delete(key), items.Delete(key)); err != nil {
				return err
			}
		}
		return nil
	})
}

// update makes a change, and writes the header as that leaves it.
func (s *store) update(next *header, change func(records, items *bolt.Bucket) error) error {
	if s.broken != nil {
		return s.broken
	}
	err := guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			records, items := tx.Bucket(recordBucket), tx.Bucket(itemBucket)
			records.FillPercent = 1 // no row is ever put between others
			items.FillPercent = 1
			if err := change(records, items); err != nil {
				return err
			}
			return next.write(tx)
		})
	})
	if err == nil {
		s.header = *next
		s.written = true
		return nil
	}
	if errors.Is(err, ErrDamaged) {
		s.broken = fmt.Errorf("%w; restore it, or copy the entries to a new collection", err)
		return s.broken
	}
	// If it was the last sync that failed, the transaction may or may not be on disk.
	var now header
	if s.view(now.read) != nil || now != s.header {
		s.broken = fmt.Errorf("close the collection and open it again, as a write to %s has failed halfway: %w", s.path, err)
		return s.broken
	}
	return fmt.Errorf("write to %s: %w", s.path, err)
}

// repeatHeader commits no change. If bbolt finds its latest transaction damaged, it goes back to
// the one before without a word, as that is what a crash leaves. This one is no loss.
func (s *store) repeatHeader() error {
	if !s.written || s.broken != nil {
		return nil
	}
	return s.update(&s.header, func(_, _ *bolt.Bucket) error { return nil })
}
