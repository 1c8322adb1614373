package link

import (
	"cmp"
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

// Hashes is [Tables] for the perceptual hashes of photos. The score of two hashes falls
// from 1 to 0 as they come to differ in half of their bits, and the cut is at 8 bits.
// Of the options it heeds MinScore, Many and Progress.
func Hashes(ctx context.Context, left, right []uint64, o Options) (*Result, error) {
	first, second := newAlbum(left), newAlbum(right)
	r, pairs, err := first.compare(ctx, second, o)
	if err != nil {
		return nil, err
	}
	for _, i := range descending(values(pairs)) {
		p := pairs[i]
		lefts, rights := &first.rows[p.first], &second.rows[p.second] // those that are still free
		for len(*lefts) > 0 && len(*rights) > 0 {
			r.add(Pair{Left: int((*lefts)[0]), Right: int((*rights)[0]), Score: roundScore(float64(p.value))})
			*lefts = (*lefts)[1:]
			if !o.Many {
				*rights = (*rights)[1:]
			}
		}
	}
	r.sort()
	return r, nil
}

// DedupeHashes is [Dedupe] for the perceptual hashes of photos, with the scores of [Hashes].
func DedupeHashes(ctx context.Context, hashes []uint64, o Options) (*Result, error) {
	all := newAlbum(hashes)
	r, pairs, err := all.compare(ctx, all, o)
	if err != nil {
		return nil, err
	}
	err = r.group(ctx, len(hashes), all.rows, pairs, func(a, b int32) float64 { return hashScore(all.hashes[a], all.hashes[b]) })
	if err != nil {
		return nil, err
	}
	return r, nil
}

// An album is a sheet of hashes: equal ones are one record.
type album struct {
	hashes []uint64  // each record's, ascending
	rows   [][]int32 // each record's
}

func newAlbum(hashes []uint64) album {
	a := album{hashes: slices.Compact(slices.Sorted(slices.Values(hashes)))}
	a.rows = make([][]int32, len(a.hashes))
	for row, hash := range hashes {
		record, _ := slices.BinarySearch(a.hashes, hash)
		a.rows[record] = append(a.rows[record], int32(row))
	}
	return a
}

// compare returns a result that has no pairs yet, and each record's best options in another album.
func (a album) compare(ctx context.Context, other album, o Options) (*Result, []pair, error) {
	if err := o.check(); err != nil {
		return nil, nil, err
	}
	r := &Result{Cut: o.cut(1 - float32(copyBits)/strangerBits)}
	left, errLeft := nearby.New(a.hashes, vector.Hamming64{})
	right, errRight := nearby.New(other.hashes, vector.Hamming64{})
	if err := cmp.Or(errLeft, errRight); err != nil {
		return nil, nil, err
	}
	var pairs []pair
	wanted := index.Nearest(groupOptions + 1).Within((1-r.Cut)*strangerBits + missBits) // in one album a record finds itself
	for p, err := range join.Between(ctx, left, right, wanted, join.Progress(progress.Meter(o.Progress).Report)) {
		if err != nil {
			return nil, nil, err
		}
		pairs = append(pairs, pair{int32(p.Left), int32(p.Right), float32(hashScore(a.hashes[p.Left], other.hashes[p.Right]))})
	}
	return r, pairs, nil
}

func hashScore(a, b uint64) float64 { return max(1-float64(bits.OnesCount64(a^b))/strangerBits, 0) }
