package link

import (
	"context"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/progress"
	"github.com/nearby-go/nearby/vector"
)

const (
	// strangerBits is the number of bits in which the hashes of unrelated photos differ on average.
	strangerBits = 32
	// copyBits is the most in which those of a photo and its resized or compressed copy do.
	copyBits = 8
	// missBits is how many more the rejected pairs may have.
	missBits = 4
)

// DedupeHashes is [Dedupe] for the perceptual hashes of photos. The score of two hashes
// falls from 1 to 0 as they come to differ in half of their bits, and the cut is at 8 bits.
// Of the options it heeds MinScore and Progress.
func DedupeHashes(ctx context.Context, hashes []uint64, o Options) (*Result, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	r := &Result{Cut: o.cut(1 - float32(copyBits)/strangerBits)}
	distinct := slices.Compact(slices.Sorted(slices.Values(hashes)))
	rows := make([][]int32, len(distinct))
	for row, hash := range hashes {
		record, _ := slices.BinarySearch(distinct, hash)
		rows[record] = append(rows[record], int32(row))
	}
	score := func(a, b int32) float64 {
		return max(1-float64(bits.OnesCount64(distinct[a]^distinct[b]))/strangerBits, 0)
	}
	x, err := nearby.New(distinct, vector.Hamming64{})
	if err != nil {
		return nil, err
	}
	var pairs []pair
	wanted := index.Nearest(groupOptions).Within((1-r.Cut)*strangerBits + missBits)
	for p, err := range join.Graph(ctx, x, wanted, join.Progress(progress.Meter(o.Progress).Report)) {
		if err != nil {
			return nil, err
		}
		a, b := int32(p.Left), int32(p.Right)
		pairs = append(pairs, pair{a, b, float32(score(a, b))})
	}
	err = r.group(ctx, len(hashes), rows, pairs, score)
	if err != nil {
		return nil, err
	}
	return r, nil
}
