package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/nearby-go/nearby/internal/huge"
)

// ReadFvecs reads vectors that are each a little-endian int32 count and that
// many float32s. Size is the file's length in bytes, or 0 if that is unknown.
func ReadFvecs(r io.Reader, size int64) (*Matrix, error) {
	m := &Matrix{Float32: huge.Make[float32](int(min(size, math.MaxInt) / 4))[:0]}
	for ; ; m.Len++ {
		var dim int32
		err := binary.Read(r, binary.LittleEndian, &dim)
		switch {
		case errors.Is(err, io.EOF):
			return m, nil
		case err != nil:
		case m.Len > 0 && int(dim) != m.Dim:
			err = fmt.Errorf("it has %d numbers, but the first has %d", dim, m.Dim)
		default:
			m.Dim, err = int(dim), checkShape(int64(m.Len)+1, int64(dim))
		}
		if err == nil {
			m.Float32, err = read(m.Float32, stream{r, 0, binary.LittleEndian}, int64(dim))
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the file is cut short")
		}
		if err != nil {
			return nil, fmt.Errorf("vector %d: %w", m.Len, err)
		}
	}
}
