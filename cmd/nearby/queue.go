package main

import (
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A queue writes matches in their order, but spells them out on all cores, as that takes longer than finding them.
type queue struct {
	*pairs
	w       *report.Writer
	matches []match
	room    int // for matches
	drafts  [queueDrafts]report.Writer
}

// A match is two rows. If the left has no match, the right is -1.
type match struct {
	left, right int
	distance    float64
}

const (
	draftMatches = 128      // whose rows mostly fit in the room that a draft keeps
	queueDrafts  = 64       // take a few milliseconds, so that starting the cores costs little
	queueBytes   = 32 << 20 // shortens a queue of long rows
)

func (p *pairs) newQueue(w *report.Writer) *queue {
	rowBytes := 1 + p.left.Longest() + p.right.Longest()
	return &queue{pairs: p, w: w, room: min(1+queueBytes/rowBytes, draftMatches*queueDrafts)}
}

func (q *queue) add(m match) {
	q.matches = append(q.matches, m)
	if len(q.matches) == q.room {
		q.flush()
	}
}

func (q *queue) flush() {
	parallel.Chunks(len(q.matches), draftMatches, func(from, to int) {
		d := &q.drafts[from/draftMatches]
		q.w.Draft(d)
		rights := make([]int32, 0, draftMatches)
		for _, m := range q.matches[from:to] {
			rights = append(rights, int32(max(m.right, 0)))
		}
		q.right.Prefetch(rights)
		for _, m := range q.matches[from:to] {
			if m.right < 0 {
				q.writeLone(d, m.left)
			} else {
				q.writeRows(d, m.left, m.right, m.distance)
			}
		}
	})
	for from := 0; from < len(q.matches); from += draftMatches {
		q.w.Append(&q.drafts[from/draftMatches])
	}
	q.matches = q.matches[:0]
}
