package array

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
)

// ReadFvecs reads vectors that are each a little-endian int32 count and that
// many float32s. Size is the file's length in bytes, or 0 if that is unknown.
func ReadFvecs(r io.Reader, size int64) (*Matrix, error) {
	raw, err := budget.ReadAll(r, size)
	if err != nil {
		return nil, err
	}
	words := decode[float32](raw, binary.LittleEndian)
	m := new(Matrix)
	numbers := words[:0] // the vectors close up over the counts
	for ; len(words) > 0; m.Len++ {
		dim := int(int32(math.Float32bits(words[0])))
		if m.Len > 0 && dim != m.Dim {
			return nil, fmt.Errorf("vector %d: it has %d numbers, but the first has %d", m.Len, dim, m.Dim)
		} else if err := checkShape(int64(m.Len)+1, int64(dim)); err != nil {
			return nil, fmt.Errorf("vector %d: %w", m.Len, err)
		} else if len(words) <= dim {
			break
		}
		m.Dim = dim
		numbers = append(numbers, words[1:1+dim]...)
		words = words[1+dim:]
	}
	if len(words) > 0 || len(raw)%4 != 0 {
		return nil, fmt.Errorf("vector %d: the file is cut short", m.Len)
	}
	m.Values = numbers
	return m, nil
}
