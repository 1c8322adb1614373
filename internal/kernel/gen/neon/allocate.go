package neon

import (
	"fmt"
	"maps"
	"slices"
)

// usable has the numbers of the registers that a kernel may take. Go's ABI keeps R18 for the
// platform, R27 for the assembler, R28 for the goroutine, R29 for the frame and R30 for the return address.
var usable = map[bank][]int{
	integers: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 25, 26},
	vectors:  {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
}

type registerSet map[register]bool

// allocate gives each virtual register a real one, by colouring the graph of those that are live together
// (Chaitin, 1981). It drops the instructions whose results nobody reads, and the moves that become needless.
func allocate(code []instruction) ([]instruction, error) {
	live := liveness(code)
	g := graph{neighbors: map[register]registerSet{}, merged: map[register]register{}, numbers: map[register]int{}}
	var needed []instruction
	for at, i := range code {
		if i.needed(live[at]) {
			needed = append(needed, i)
			g.separate(i, live[at])
		}
	}
	for _, i := range needed {
		if i.isMove() {
			g.merge(g.find(i.reads[0]), g.find(i.writes[0]))
		}
	}
	for _, i := range needed {
		for _, r := range i.writes {
			if !g.color(g.find(r)) {
				return nil, fmt.Errorf("the registers run out at %s", i.text)
			}
		}
	}

	var done []instruction
	for _, i := range needed {
		if i.isMove() && g.number(i.reads[0]) == g.number(i.writes[0]) {
			continue
		}
		i.text = virtualRegister.ReplaceAllStringFunc(i.text, func(name string) string {
			return fmt.Sprint(name[:1], g.number(parseRegister(name)))
		})
		done = append(done, i)
	}
	return done, nil
}

// needed reports whether an instruction matters, given the registers that are read after it.
func (i instruction) needed(live registerSet) bool {
	return i.label != "" || i.effect || slices.ContainsFunc(i.writes, func(r register) bool { return live[r] })
}

// liveness returns, for each instruction, the registers whose values are needed after it.
func liveness(code []instruction) []registerSet {
	after := make([]registerSet, len(code))
	atLabel := map[string]registerSet{}
	for grown := true; grown; {
		grown = false
		live := registerSet{}
		for at, i := range slices.Backward(code) {
			if i.ends {
				clear(live)
			}
			maps.Copy(live, atLabel[i.target])
			after[at] = maps.Clone(live)
			if i.label != "" && len(live) > len(atLabel[i.label]) {
				atLabel[i.label] = after[at]
				grown = true
			}
			if !i.needed(live) {
				continue
			}
			for _, r := range i.writes {
				delete(live, r)
			}
			for _, r := range i.reads {
				live[r] = true
			}
		}
	}
	return after
}

// A graph joins the virtual registers that cannot share a real one.
type graph struct {
	neighbors map[register]registerSet
	merged    map[register]register // into which other one
	numbers   map[register]int
}

// separate keeps what an instruction writes from the other live registers. A copy may share with its original.
func (g graph) separate(i instruction, live registerSet) {
	for _, written := range i.writes {
		for _, other := range slices.AppendSeq(slices.Clone(i.writes), maps.Keys(live)) {
			if other != written && other.bank() == written.bank() && !slices.Contains(i.equals, other) {
				g.join(written, other)
			}
		}
	}
}

func (g graph) join(a, b register) {
	for _, r := range []register{a, b} {
		if g.neighbors[r] == nil {
			g.neighbors[r] = registerSet{}
		}
	}
	g.neighbors[a][b] = true
	g.neighbors[b][a] = true
}

// merge makes two registers one, if it can.
func (g graph) merge(a, b register) {
	if a == b || g.neighbors[a][b] {
		return
	}
	for other := range g.neighbors[a] {
		delete(g.neighbors[other], a)
		g.join(other, b)
	}
	g.merged[a] = b
}

func (g graph) find(r register) register {
	for g.merged[r] != "" {
		r = g.merged[r]
	}
	return r
}

// color gives a register the first number that no neighbour has, unless it has one. It reports whether there was any.
func (g graph) color(r register) bool {
	if _, ok := g.numbers[r]; ok {
		return true
	}
	taken := map[int]bool{}
	for other := range g.neighbors[r] {
		if number, ok := g.numbers[other]; ok {
			taken[number] = true
		}
	}
	for _, number := range usable[r.bank()] {
		if !taken[number] {
			g.numbers[r] = number
			return true
		}
	}
	return false
}

func (g graph) number(r register) int { return g.numbers[g.find(r)] }
