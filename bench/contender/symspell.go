package main

import (
	"fmt"
	"hash/maphash"
	"log"
	"strings"

	"github.com/nearby-go/nearby/bench/protocol"
)

// symSpell is our own version of the SymSpell algorithm, as no port is packaged.
// It maps the hash of each deletion variant of a word's prefix to the words. So as
// to be no straw man, it gets one-byte letters and a bit-parallel distance, and
// only counts its hits.
type symSpell struct {
	words          []string
	radius, prefix int
	seed           maphash.Seed
	variants       map[uint32][]int32
	seen           []int32 // the last query that reached each word
	query          int32
}

func newSymSpell(w *workload[string], g *protocol.Greeting, prefix, radius int) contender {
	g.Name = fmt.Sprint("SymSpell, prefix ", prefix)
	var letters alphabet
	words, queries := letters.narrow(w.base), letters.narrow(w.queries)
	s := &symSpell{words: words, radius: radius, prefix: prefix, seed: maphash.MakeSeed(),
		variants: map[uint32][]int32{}, seen: make([]int32, len(words))}
	for id, word := range words {
		s.deletions([]byte(word[:min(prefix, len(word))]), 0, radius, func(key uint32) {
			if ids := s.variants[key]; len(ids) == 0 || ids[len(ids)-1] != int32(id) {
				s.variants[key] = append(ids, int32(id))
			}
		})
	}
	return func(r protocol.Request) protocol.Reply { return counted(r, queries, s.within) }
}

// deletions visits w with up to budget of its bytes from index from on removed.
func (s *symSpell) deletions(w []byte, from, budget int, visit func(uint32)) {
	visit(uint32(maphash.Bytes(s.seed, w)))
	var buf [64]byte
	for i := from; budget > 0 && i < len(w); i++ {
		s.deletions(append(append(buf[:0], w[:i]...), w[i+1:]...), i, budget-1, visit)
	}
}

func (s *symSpell) within(q string) (hits float64) {
	s.query++
	distance := editDistanceTo(q)
	s.deletions([]byte(q[:min(s.prefix, len(q))]), 0, s.radius, func(key uint32) {
		for _, id := range s.variants[key] {
			w := s.words[id]
			if max(len(w)-len(q), len(q)-len(w)) > s.radius || s.seen[id] == s.query {
				continue
			}
			s.seen[id] = s.query
			if distance(w) <= s.radius {
				hits++
			}
		}
	})
	return hits
}

// editDistanceTo returns the Levenshtein distance to q (1 to 64 bytes below 128) by Myers' algorithm.
func editDistanceTo(q string) func(string) int {
	var match [128]uint64
	for i := range len(q) {
		match[q[i]] |= 1 << i
	}
	last := uint(len(q)-1) & 63
	return func(s string) int {
		vp, vn, d := ^uint64(0), uint64(0), len(q)
		for i := range len(s) {
			x := match[s[i]&127] | vn
			d0 := ((x&vp + vp) ^ vp) | x
			hp, hn := vn|^(d0|vp), d0&vp
			d += int(hp>>last&1) - int(hn>>last&1)
			hp = hp<<1 | 1
			vp, vn = hn<<1|^(d0|hp), hp&d0
		}
		return d
	}
}

// An alphabet numbers letters from 1, as they come.
type alphabet struct {
	codes [1 << 16]byte
	size  byte
}

// narrow returns the words with one byte a letter, side by side in memory.
func (a *alphabet) narrow(words []string) []string {
	text := strings.Map(func(letter rune) rune {
		if letter != '\n' && a.codes[letter] == 0 {
			if a.size++; a.size == 128 {
				log.Fatal("SymSpell takes 127 different letters at most")
			}
			a.codes[letter] = a.size
		}
		return rune(a.codes[letter])
	}, strings.Join(words, "\n"))
	return strings.Split(text, "\x00")
}
