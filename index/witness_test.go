package index

import (
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

func TestAWitnessIsFoundPastARunOfDeadSlots(t *testing.T) {
	const n, run = 120_000, 10_000
	for _, from := range []int{0, n - run} {
		asked := 0
		p := part[int]{Space: &bnb.Space{Len: n}, Part: engine.Part{Items: n, Dead: func(slot int) bool { asked++; return from <= slot && slot < from+run }}}
		p.store.Item = func(slot int) int { return slot }
		st := &state[int]{parts: []part[int]{p}}
		if id, _, ok := st.witness(); !ok || asked > 10 || p.Dead(id) {
			t.Errorf("with slots dead from %d on, the witness is %d, %v after %d tries", from, id, ok, asked)
		}
	}
}
