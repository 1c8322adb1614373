package input

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/vector"
)

// ShortDigits is the most hexadecimal digits of a hash that [ShortHashes] reads.
const ShortDigits = 16

// decimalDigits is the most characters of a 64-bit hash in decimal.
const decimalDigits = 20

// ShortHashes reads hashes of at most 64 bits.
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
	parse := func(f *File, cells []string) (none T, _ error) {
		if f.decimal {
			n, ok := parseDecimal(cells[0])
			if !ok {
				return none, cellError{0, fmt.Errorf("%.70q is not a 64-bit hash in decimal; if the hashes are in hexadecimal, give --hashes hex", cells[0])}
			}
			return item(binary.BigEndian.AppendUint64(hash[:0], n<<f.signBits>>f.signBits)), nil
		}
		digits := hexDigits(cells[0])
		if len(digits) == j.Size {
			copy(padded[2*size-j.Size:], digits)
			if _, err := hex.Decode(hash, padded); err == nil {
				return item(hash), nil
			}
		}
		return none, cellError{0, j.badHash(cells[0])}
	}
	convert := func(f *File, m *array.Matrix) (items []T, _ error) {
		bits := m.Values.Bits()
		if bits == nil {
			return nil, errors.New("it holds floats, but --metric bits takes integers, as numpy.packbits gives")
		}
		if m.OneAxis && !f.isData && 2*len(bits) == j.Size {
			m.Len = 1 // one query
		}
		width := len(bits) / m.Len
		if 2*width != j.Size {
			return nil, fmt.Errorf("its hashes have %d bits, but the data's first has %d", 8*width, 4*j.Size)
		}
		clear(hash)
		for row := range slices.Chunk(bits, width) {
			copy(hash[size-width:], row)
			items = append(items, item(hash))
		}
		return items, nil
	}
	return &Loader[T]{Job: j, Measure: m, parse: parse, convert: convert}
}

func (r *Recipe) badHash(hash string) error {
	if strings.Trim(hexDigits(hash), digits+hexLetters) != "" {
		return fmt.Errorf("%.70q is not a hash in hexadecimal", hash)
	}
	return fmt.Errorf("the hash %.70q has %d digits, but the data's first has %d; keep leading zeros", hash, len(hexDigits(hash)), r.Size)
}

func hexDigits(hash string) string {
	if len(hash) > 2 && hash[0] == '0' && hash[1]|0x20 == 'x' {
		return hash[2:]
	}
	return hash
}

// parseDecimal takes a negative number for its bits in two's complement.
func parseDecimal(hash string) (uint64, bool) {
	if strings.HasPrefix(hash, "-") {
		n, err := strconv.ParseInt(hash, 10, 64)
		return uint64(n), err == nil
	}
	n, err := strconv.ParseUint(hash, 10, 64)
	return n, err == nil
}

// settleBase finds how a file writes its hashes, and their size if it is the data.
func (j *Job) settleBase(f *File) error {
	sample := f.sample(f.compared[0])
	base := baseOf(sample)
	switch {
	case f.Hex, !f.isData && j.Size > ShortDigits:
		base = "hex"
	case j.flags.Hashes != "" && (f.isData || base == ""):
		base = j.flags.Hashes
	case base == "" && f.isData:
		return fmt.Errorf("a hash such as %q may be in decimal or in hexadecimal; give --hashes decimal or --hashes hex", sample[0].Text)
	case !f.isData && (base == "" || base == "bits") && j.Decimal:
		base = "decimal"
	}
	f.decimal = base == "decimal"
	if t, ok := f.Columns[f.compared[0].column].Type.(arrow.FixedWidthDataType); ok {
		f.signBits = max(64-t.BitWidth(), 0)
	}
	if !f.isData {
		return nil
	}
	j.Decimal = f.decimal
	j.Size = ShortDigits
	if !f.decimal && len(sample) > 0 {
		j.Size = len(hexDigits(sample[0].Text))
	}
	return nil
}

// baseOf returns "hex", "decimal", "bits" for zeros and ones, which may be
// read as hexadecimal, or nothing if the first hashes do not tell.
func baseOf(sample []table.Cell) string {
	isDecimal, isBits := false, true
	for _, cell := range sample {
		hash := cell.Text
		_, fits := parseDecimal(hash)
		// Of longer hashes in hexadecimal, fewer than one in a thousand has no letter.
		isLong := ShortDigits < len(hash) && len(hash) <= decimalDigits
		if !fits || len(hash) > 1 && hash[0] == '0' && !isLong {
			return "hex"
		}
		isDecimal = isDecimal || cell.Kind != table.Text || hash[0] == '-' || isLong || len(hash) != len(sample[0].Text)
		isBits = isBits && cell.Kind == table.Text && len(hash) == len(sample[0].Text) && strings.Trim(hash, "01") == ""
	}
	switch {
	case isBits:
		return "bits"
	case isDecimal:
		return "decimal"
	}
	return ""
}

// pathList gives a list of lines the columns "hash" and "path".
type pathList struct {
	table.Reader
	row []table.Cell
}

func cutPaths(lines table.Reader) table.Reader {
	lines.About().Columns = table.Columns("hash", "path")
	return &pathList{Reader: lines}
}

func (l *pathList) Sample(column int) (cells []table.Cell) {
	for _, line := range l.Reader.Sample(0) {
		cells = append(cells, l.cut(line.Text)[column])
	}
	return cells
}

func (l *pathList) Read() ([]table.Cell, error) {
	line, err := l.Reader.Read()
	if err != nil {
		return nil, err
	}
	return l.cut(line[0].Text), nil
}

func (l *pathList) cut(line string) []table.Cell {
	hash, path := line, ""
	for i := range len(line) {
		if c := line[i]; c == ' ' || c == '\t' || c == ',' || c == ';' {
			hash, path = line[:i], strings.TrimSpace(line[i+1:])
			break
		}
	}
	l.row = append(l.row[:0], table.Cell{Text: hash}, table.Cell{Text: path})
	return l.row
}
