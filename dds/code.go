package dds

import (
	"github.com/nearby-go/nearby/internal/kernel"
)

// A float32 operation errs by a factor of at most 1 ± 2⁻²⁴. These cover sixteen.
const (
	grow   = 1 + 0x1p-20
	shrink = 1 - 0x1p-20
)

// A code is a point in bytes.
type code struct {
	item   bool // or a query
	frame  int32
	bytes  []byte
	scale  float32 // what kernel.Sift takes for it
	error  float64
	unit   float64        // under L2, κ; otherwise the frame's step
	square float64        // under L2, at most its squared length
	totals []kernel.Total // under L2
}

func newCode(dims int) code {
	return code{bytes: make([]byte, padded(dims)), totals: make([]kernel.Total, ceilDiv(dims, 8))}
}

// padded returns the number of bytes in a code.
func padded(dims int) int { return (dims + 3) &^ 3 }

// A coder is the arithmetic of the codes under one norm.
type coder interface {
	// encode codes a point, which may itself be off by slack.
	encode(c *code, point []float64, slack float64, f frame)
	// word returns an item's word for a stage.
	word(c *code, stage int) kernel.Word
	// aim sets a sieve to pass all items within reach.
	aim(sieve *kernel.Sieve, c *code, stage int, reach float64)
	// gap returns a lower bound for an item from its sum and word at the last stage.
	gap(c *code, sum int32, word kernel.Word) float64
}
