package collection

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/codec"
)

// The format is described in docs/collection.md. Later versions must read what this one writes.
const formatVersion = 1

// The buckets of the store. The last two are keyed by serial, so new rows go to their ends.
// Items lie apart from records, since Open reads all records but only the recent items.
var (
	headerBucket = []byte("header")
	recordBucket = []byte("records")
	itemBucket   = []byte("items")
)

// A header is the one row of its bucket, under the serial 0.
type header struct {
	Version    int    `json:"version"`
	Name       string `json:"name"`       // random, to tell this store's cache from another's
	Item       string `json:"item"`       // the structure of the item type
	Generation uint64 `json:"generation"` // counts the transactions that changed anything
	Serial     uint64 `json:"serial"`     // the latest that was given out
	Sum        uint64 `json:"sum"`        // of the records' serials, so that none goes missing unseen
}

func serialKey(serial uint64) []byte { return binary.BigEndian.AppendUint64(nil, serial) }

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(bucket, key, body []byte) (sum uint32) {
	for _, piece := range [][]byte{bucket, key, body} {
		sum = crc32.Update(sum, castagnoli, piece)
	}
	return sum
}

// seal appends the checksum of a row to its body, as bbolt has none for its pages.
func seal(bucket, key, body []byte) []byte {
	return binary.LittleEndian.AppendUint32(body, checksum(bucket, key, body))
}

// unseal returns a copy of a row's body.
func unseal(bucket, key, row []byte) ([]byte, error) {
	end := len(row) - crc32.Size
	if len(key) != 8 || end < 0 || checksum(bucket, key, row[:end]) != binary.LittleEndian.Uint32(row[end:]) {
		return nil, damaged("a row of the %s in %s is missing or fails its checksum", bucket, storeName)
	}
	return bytes.Clone(row[:end]), nil
}

var errMalformed = damaged("a row in %s is malformed", storeName)

// encodeRecord returns the key's length, the key and the value.
func encodeRecord[V any](r *record[V]) []byte {
	body := make([]byte, 0, binary.MaxVarintLen64+len(r.key)+len(r.json)+crc32.Size)
	body = binary.AppendUvarint(body, uint64(len(r.key)))
	body = append(body, r.key...)
	return append(body, r.json...)
}

func decodeRecord[V any](serial uint64, body []byte) (*record[V], error) {
	length, n := binary.Uvarint(body)
	if n <= 0 || length > uint64(len(body)-n) {
		return nil, errMalformed
	}
	body = body[n:]
	return &record[V]{serial: serial, key: string(body[:length]), json: body[length:]}, nil
}

// widthSize is the bytes of the width, which follows an item so that the item is aligned.
const widthSize = 4

// encodeItem returns the item as a list of one in a saved index, and that list's width.
func encodeItem[T any](c codec.Codec[T], item T) ([]byte, error) {
	list, err := c.Encode(1, func(int) T { return item })
	if e, ok := errors.AsType[*bnb.ItemError](err); ok {
		return nil, e.Err
	}
	if err != nil {
		return nil, err
	}
	body := make([]byte, 0, (list.Size+widthSize+crc32.Size+7)&^7) // an odd size might not be aligned
	for piece := range list.Pieces {
		body = append(body, piece...)
	}
	return binary.LittleEndian.AppendUint32(body, uint32(list.Width)), nil
}

// decodeItem returns an item that may share the body's memory.
func decodeItem[T any](c codec.Codec[T], body []byte) (item T, err error) {
	end := len(body) - widthSize
	if end < 0 {
		return item, errMalformed
	}
	items, err := c.Decode(1, int(binary.LittleEndian.Uint32(body[end:])), body[:end:end])
	if e, ok := errors.AsType[*bnb.ItemError](err); ok {
		err = e.Err
	}
	if err != nil {
		return item, err
	}
	return items[0], nil
}
