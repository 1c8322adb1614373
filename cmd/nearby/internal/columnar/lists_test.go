package columnar

import (
	"testing"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
)

// FuzzRuns checks that levels which start a list give a matrix of all their numbers, or an error.
func FuzzRuns(f *testing.F) {
	f.Add([]byte{3, 0b11101110, 2, 0, 6, 1}, uint16(12))
	f.Fuzz(func(t *testing.T, runs []byte, numbers uint16) {
		l := lists{matrix: new(array.Matrix)}
		if l.addRuns(runs, int(numbers)) == nil && l.start() == nil && l.matrix.Len*l.matrix.Dim != int(numbers) {
			t.Errorf("%d numbers make %d × %d", numbers, l.matrix.Len, l.matrix.Dim)
		}
	})
}
