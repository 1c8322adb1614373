package index

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// Parts follow the logarithmic method of Bentley and Saxe. A part is rebuilt,
// together with all that are smaller, once it is at most some ratio times as large as
// they are in sum. A high ratio leaves searches few parts to visit, and a low one
// builds each item few times.
const (
	burstRatio  = 1.0 / 16 // while items come in and nobody searches
	steadyRatio = 2        // while searches and writes mix, and in a file
	quietRatio  = 32       // once the writes have stopped
)

const (
	// decay is the number of slots, of which one may be dead before a part is rebuilt.
	decay = 12
	// laneBits makes rebuilds within a factor of 2^laneBits in size take turns. So
	// few run at once, and yet a long one does not hold up the short ones.
	laneBits = 3

	// maxBacklog is more parts than burstRatio leaves in any index whose rebuilds keep up.
	maxBacklog = 96
	// scanWeight is the number of slots without a structure that count as one more part.
	scanWeight = 1024
	// delayStep is how long a writer sleeps for each part beyond maxBacklog.
	delayStep = 20 * time.Microsecond
)

// clean reports whether a rebuild would leave the part as it is.
func (p *part[T]) clean() bool { return !p.unbuilt && len(p.died) == 0 }

func (p *part[T]) decayed() bool { return len(p.died) > p.Slots()/decay+min(p.live(), shortTail) }

// arrange puts the parts that have a structure first, from large to small, since those
// give a search its radius soonest. It drops those with no slots, if it can.
func arrange[T any](parts []part[T]) []part[T] {
	rank := func(p *part[T]) int {
		if p.unbuilt {
			return -1
		}
		return p.Slots()
	}
	slices.SortStableFunc(parts, func(a, b part[T]) int { return cmp.Compare(rank(&b), rank(&a)) })
	others := slices.DeleteFunc(parts[1:], func(p part[T]) bool { return p.Slots() == 0 })
	return parts[:1+len(others)]
}

// due returns the longest run at the end of some parts whose rebuild is due and
// accepted, or nil. It counts extra items as if they followed the parts.
func due[T any](parts []part[T], ratio float64, extra int, accept func([]part[T]) bool) []part[T] {
	following := live(parts) + extra
	for i := range parts {
		p, run := &parts[i], parts[i:]
		following -= p.live()
		outgrown := float64(p.live()) <= ratio*float64(following)
		useless := len(run) == 1 && p.clean()
		if (outgrown || p.decayed() || p.unbuilt) && !useless && accept(run) {
			return run
		}
	}
	return nil
}

func slotCount[T any](parts []part[T]) (n int) {
	for i := range parts {
		n += parts[i].Slots()
	}
	return n
}

// plan returns the parts that should be rebuilt together now, or nil.
func (u *upkeep[T]) plan(parts []part[T], ratio float64, extra int) []part[T] {
	lane := func(parts []part[T]) int { return bits.Len(uint(slotCount(parts))) / laneBits }
	u.rebuilds = slices.DeleteFunc(u.rebuilds, func(b *rebuild[T]) bool { return b.failed && b.retryAt <= u.written })
	free := slices.Clone(parts)
	var busyLanes uint64
	for _, b := range u.rebuilds {
		free = slices.DeleteFunc(free, b.takes)
		if !b.failed {
			busyLanes |= 1 << lane(b.inputs)
		}
	}
	return due(free, ratio, extra, func(run []part[T]) bool { return busyLanes&(1<<lane(run)) == 0 })
}

// backpressure returns how long a writer should sleep so that the rebuilds can keep up.
// It grows with the backlog, which therefore stays bounded however slow a build is.
func (u *upkeep[T]) backpressure(parts []part[T]) time.Duration {
	if !u.busy() {
		return 0
	}
	backlog := 0
	for i := range parts {
		p := &parts[i]
		if slices.ContainsFunc(u.rebuilds, func(b *rebuild[T]) bool { return b.failed && b.takes(*p) }) {
			continue // no wait would help
		}
		backlog++
		if p.unbuilt {
			backlog += p.Slots() / scanWeight
		}
	}
	return time.Duration(max(backlog-maxBacklog, 0)) * delayStep
}
