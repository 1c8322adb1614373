package review

import (
	"fmt"
	"math"

	"github.com/nearby-go/nearby/link"
)

// bins is the number of a histogram's bars.
const bins = 50

// A histogram has its sizes in percent of its width and height.
type histogram struct {
	Bars []bar
	Cut  float64
	Most string // the pairs of the highest bar
}

type bar struct {
	Left, Width, Height float64
	Matches             bool
	Label               string
}

// newHistogram gives a bar a height by the root of its count, so that the thin tails near the cut can be seen.
// The bin that holds the cut is parted there.
func newHistogram(r *link.Result) histogram {
	var counts [2][bins]int
	most := 0
	for side, pairs := range [][]link.Pair{r.Rejected, r.Pairs} {
		for _, p := range pairs {
			const rounding = 1e-9 // so that 0.58 is in the bin that starts there
			bin := min(int(p.Score*bins+rounding), bins-1)
			counts[side][bin]++
			most = max(most, counts[side][bin])
		}
	}
	h := histogram{Cut: percent(r.Cut), Most: spell(most)}
	for side, own := range counts {
		for bin, count := range own {
			if count == 0 {
				continue
			}
			from, to := float64(bin)/bins, float64(bin+1)/bins
			if side == 0 {
				to = min(to, r.Cut)
			} else {
				from = max(from, r.Cut)
			}
			h.Bars = append(h.Bars, bar{
				Left: percent(from), Width: percent(to - from), Height: percent(math.Sqrt(float64(count) / float64(most))),
				Matches: side == 1, Label: fmt.Sprintf("%s from %.2f to %.2f", spell(count), from, to),
			})
		}
	}
	return h
}

func percent(share float64) float64 { return math.Round(share*1e4) / 100 }
