package input

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"

	"github.com/nearby-go/nearby/vector"
)

// ShortHashes reads hashes of at most 16 digits.
func ShortHashes(j *Job) *Loader[uint64] {
	return &Loader[uint64]{Job: j, Measure: vector.Hamming64{}, parse: j.shortHash}
}

// LongHashes reads hashes of any one length.
func LongHashes(j *Job) *Loader[[]byte] {
	return &Loader[[]byte]{Job: j, Measure: vector.Hamming{}, parse: j.longHash}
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

// fromHex has no branch for random digits to defeat, unlike strconv.ParseUint.
func fromHex(digits string) (n uint64, ok bool) {
	var all byte
	for i := range len(digits) {
		n, all = n<<4|uint64(nibbles[digits[i]]), all|nibbles[digits[i]]
	}
	return n, all < 16
}

var nibbles = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(strings.IndexRune("0123456789abcdef", unicode.ToLower(rune(c))))
	}
	return table
}()

func (r *Recipe) badHash(hash string) error {
	if _, ok := fromHex(hexDigits(hash)); !ok {
		return cellError{0, fmt.Errorf("%.70q is not a hash in hexadecimal", hash)}
	}
	return cellError{0, fmt.Errorf("the hash %.70q has %d digits, but the data's first has %d; keep leading zeros", hash, len(hexDigits(hash)), r.Size)}
}

func (r *Recipe) shortHash(_ *File, cells []string) (uint64, error) {
	digits := hexDigits(cells[0])
	hash, ok := fromHex(digits)
	if !ok || len(digits) != r.Size {
		return 0, r.badHash(cells[0])
	}
	return hash, nil
}

func (r *Recipe) longHash(f *File, cells []string) ([]byte, error) {
	size := (r.Size + 1) / 2
	if len(f.room) < size {
		f.room = make([]byte, max(size, 64<<10))
	}
	hash := f.room[:size:size]
	f.room = f.room[size:]
	digits := hexDigits(cells[0])
	if _, err := hex.Decode(hash, []byte("0"[:r.Size%2]+digits[:min(len(digits), r.Size)])); err != nil || len(digits) != r.Size {
		return nil, r.badHash(cells[0])
	}
	return hash, nil
}
