package input

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/vector"
)

// ShortHashes reads hashes of at most 16 digits.
func ShortHashes(j *Job) *Loader[uint64] {
	return hashLoader(j, vector.Hamming64{}, 8, binary.BigEndian.Uint64)
}

// LongHashes reads hashes of any one length.
func LongHashes(j *Job) *Loader[[]byte] {
	return hashLoader(j, vector.Hamming{}, (j.Size+1)/2, bytes.Clone)
}

// hashLoader pads each hash with zeros on the left to a number of bytes, and makes its item from those.
func hashLoader[T any](j *Job, m metric.Metric[T], size int, item func([]byte) T) *Loader[T] {
	padded, hash := bytes.Repeat([]byte("0"), 2*size), make([]byte, size)
	return &Loader[T]{Job: j, Measure: m, parse: func(_ *File, cells []string) (none T, _ error) {
		digits := hexDigits(cells[0])
		if len(digits) == j.Size {
			copy(padded[2*size-j.Size:], digits)
			if _, err := hex.Decode(hash, padded); err == nil {
				return item(hash), nil
			}
		}
		if strings.Trim(digits, "0123456789abcdefABCDEF") != "" {
			return none, cellError{0, fmt.Errorf("%.70q is not a hash in hexadecimal", cells[0])}
		}
		return none, cellError{0, fmt.Errorf("the hash %.70q has %d digits, but the data's first has %d; keep leading zeros", cells[0], len(digits), j.Size)}
	}}
}

// cutPaths gives a reader of lines the columns "hash" and "path".
func (r *Recipe) cutPaths(lines *records.Reader) {
	read, cut := lines.Read, make([]string, 2)
	lines.Columns, lines.Read = []string{"hash", "path"}, func() ([]string, error) {
		line, err := read()
		if err == nil {
			cut[0], cut[1] = r.cutHash(line[0])
		}
		return cut, err
	}
}

// cutHash splits a line into a hash and what follows it, such as a path.
func (r *Recipe) cutHash(line string) (hash, rest string) {
	if len(line) == r.Size { // the common case needs no scan
		return line, ""
	}
	if end := strings.IndexAny(line, " \t,;"); end >= 0 {
		return line[:end], strings.TrimSpace(line[end+1:])
	}
	return line, ""
}

func hexDigits(hash string) string {
	if len(hash) > 2 && hash[0] == '0' && hash[1]|0x20 == 'x' {
		return hash[2:]
	}
	return hash
}
