package strs

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/nearby-go/nearby/metric"
)

// Hamming is the number of places in which two strings have different runes.
// An index returns an error for an item or a query of another length.
type Hamming struct{}

// Distance implements [metric.Metric]. It panics if the lengths differ.
func (Hamming) Distance(a, b string) float64 {
	d, ok := mismatches(a, b, unlimited)
	if !ok {
		panic(fmt.Sprintf("strs: Hamming distance between strings of %d and %d runes", length(a), length(b)))
	}
	return float64(d)
}

// Traits states the metric's promises and fast paths.
func (m Hamming) Traits() metric.Traits[string] { return traits(m, "hamming", hamming) }

// substitutions is the measure of edits on the table's main diagonal, which need no table.
type substitutions struct{ edits }

var hamming = &substitutions{edits{recurrence: withSubstitutions, inPlace: true}}

func (*substitutions) distance(q *query, text string, limit float64) float64 {
	d, _ := mismatches(q.text, text, whole(limit))
	return float64(d)
}

// mismatches returns the Hamming distance and whether the lengths are equal.
// It stops counting above the limit.
func mismatches(a, b string, limit int) (d int, ok bool) {
	for d <= limit && a != "" && b != "" {
		if len(a) >= 8 && len(b) >= 8 {
			x, y := binary.LittleEndian.Uint64(bytesOf(a)), binary.LittleEndian.Uint64(bytesOf(b))
			if (x|y)&highBits == 0 {
				d += bits.OnesCount64(((x ^ y) + ^uint64(highBits)) & highBits) // a difference carries into its byte's high bit
				a, b = a[8:], b[8:]
				continue
			}
		}
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if symbol(a, 0, x) != symbol(b, 0, y) {
			d++
		}
		a, b = a[xSize:], b[ySize:]
	}
	return d, a == "" && b == ""
}
