package partition

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/nearby-go/nearby/internal/codec"
)

// A Block is rows on their way to a cell, packed so that an engine has few things to move.
type Block struct {
	Cell int // from 0 to below [Plan.Cells]
	Kind int // a cell must get its blocks in ascending order of this
	Data []byte
}

// The kinds of block. Residents come before visitors, so that a cell need not hold the visitors.
const (
	leftIDs = iota
	rightIDs
	residents
	visitingResidents
	visitors
	kinds
)

var kindOf = [...]int{resident: residents, both: visitingResidents, visitor: visitors}

// A record is a row. None of its neighbours is beyond its reach.
type record[K ID, T any] struct {
	id    K
	item  T
	reach float64
}

// records are the contents of a block, or of several.
type records[K ID, T any] struct {
	ids     []K
	items   []T       // none in a block of ids
	reaches []float64 // none unless the plan needs them
}

func (rs *records[K, T]) add(more records[K, T]) {
	rs.ids = append(rs.ids, more.ids...)
	rs.items = append(rs.items, more.items...)
	rs.reaches = append(rs.reaches, more.reaches...)
}

var reachCodec, _ = codec.For[float64]()

func (p *Plan[K, T]) encode(rs records[K, T]) ([]byte, error) {
	data, idsErr := appendList(nil, p.ids, rs.ids)
	data, itemsErr := appendList(data, p.items, rs.items)
	data, reachesErr := appendList(data, reachCodec, rs.reaches)
	return seal(data), cmp.Or(idsErr, itemsErr, reachesErr)
}

var errDamaged = errors.New("a block is damaged, or was made under another plan")

func (p *Plan[K, T]) decode(b Block) (records[K, T], error) {
	r := unseal(b.Data)
	rs := records[K, T]{readList(r, p.ids), readList(r, p.items), readList(r, reachCodec)}
	var items, reaches int
	if b.Kind >= residents {
		items = len(rs.ids)
	}
	if p.NeedsReach() {
		reaches = items
	}
	if r.err != nil || b.Kind < 0 || b.Kind >= kinds || len(rs.items) != items || len(rs.reaches) != reaches {
		return rs, errDamaged
	}
	return rs, nil
}

// A listHeader stands before the bytes of a list.
type listHeader struct{ Len, Width, Size uint64 }

// alignment lets decoded numbers stay where they are.
const alignment = 8

func padding(size int) int { return -size & (alignment - 1) }

func appendList[T any](data []byte, c codec.Codec[T], items []T) ([]byte, error) {
	list, err := c.Encode(len(items), func(i int) T { return items[i] })
	if err != nil {
		return nil, err
	}
	data, err = binary.Append(data, binary.LittleEndian, listHeader{uint64(len(items)), uint64(list.Width), uint64(list.Size)})
	for piece := range list.Pieces {
		data = append(data, piece...)
	}
	return append(data, make([]byte, padding(len(data)))...), err
}

// seal appends a checksum.
func seal(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// A listReader reads lists until its first error.
type listReader struct {
	data []byte
	err  error
}

// unseal copies the data, which aligns it and leaves the caller free to reuse it.
func unseal(data []byte) *listReader {
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return &listReader{err: errDamaged}
	}
	return &listReader{data: bytes.Clone(data[:end])}
}

func readList[T any](r *listReader, c codec.Codec[T]) (items []T) {
	if r.err != nil {
		return nil
	}
	var h listHeader
	start, err := binary.Decode(r.data, binary.LittleEndian, &h)
	if err != nil || h.Size > uint64(len(r.data)-start) {
		r.err = errDamaged
		return nil
	}
	end := start + int(h.Size)
	items, r.err = c.Decode(int(h.Len), int(h.Width), r.data[start:end:end])
	r.data = r.data[min(end+padding(end), len(r.data)):]
	return items
}
