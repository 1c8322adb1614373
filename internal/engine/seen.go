package engine

// marks is a set of items that is emptied in the time that it took to fill.
type marks struct {
	bits  []uint64
	dirty []int32 // the words that are not zero
}

func (m *marks) reset() {
	for _, word := range m.dirty {
		m.bits[word] = 0
	}
	m.dirty = m.dirty[:0]
}

func (s *Search) marks() *marks {
	if s.seen.bits == nil {
		s.seen.bits = make([]uint64, (s.part.Items+63)/64)
	}
	return &s.seen
}

// Seen reports whether it was called for this item before in this search.
// It serves a hierarchy that can reach an item in several ways.
func (s *Search) Seen(item int) bool {
	m := s.marks()
	word, bit := m.bits[item>>6], uint64(1)<<(item&63)
	if word == 0 {
		m.dirty = append(m.dirty, int32(item>>6))
	}
	m.bits[item>>6] = word | bit
	return word&bit != 0
}

// Unseen is Seen for many items. It returns the new ones, in the memory of items.
func (s *Search) Unseen(items []int32) []int32 {
	m := s.marks()
	bits, n := m.bits, 0
	for _, item := range items { // without a branch to mispredict
		word := bits[item>>6]
		bits[item>>6], items[n] = word|1<<(item&63), item
		n += int(^word >> (item & 63) & 1)
	}
	for _, item := range items[:n] {
		m.dirty = append(m.dirty, item>>6)
	}
	return items[:n]
}
