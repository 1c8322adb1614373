package kernel

// A Completer filters texts by the fewest edits from a query to any of their
// prefixes. It is only working memory.
//
// It runs the automaton of Wu and Manber (1992), with a bit for each text. After i
// symbols of the query, the state (k, e) says that they are within e edits of the
// text's first i+k. Only the states with |k| ≤ e can hold.
type Completer struct {
	columns []int64 // for each row i and diagonal k, at i+k+edits
	rows    []Symbol
	state   []uint64 // a plane for each state, by k and then e, in a margin of zeros
	alive   plane
}

// MaxCompleterEdits is the most edits that a [Completer] takes. Its states grow with their square.
const MaxCompleterEdits = 16

// Next appends to dst the texts of the span that may have a prefix within some
// edits of the query. It takes a text's last column to repeat for ever, and may read only the start
// of a long query. It stops after the first block that has any, or after a short
// time, and returns the rest of the span.
func (c *Completer) Next(dst []int32, texts Texts, span Span, query []Symbol, edits int) ([]int32, Span) {
	if len(texts.Columns) == 0 || len(query) == 0 || edits < 0 || edits > MaxCompleterEdits {
		panic("kernel: no columns, no query or a bad number of edits")
	}
	states := (edits + 1) * (edits + 1)
	c.rows = c.rows[:0]
	for _, s := range query[:min(len(query), maxCells/states)] {
		c.rows = append(c.rows, s.safe())
	}
	c.columns = c.columns[:0]
	for j := -edits; j < len(c.rows)+edits; j++ {
		c.columns = append(c.columns, texts.Columns[min(max(j, 0), len(texts.Columns)-1)])
	}
	size := (2*edits + 3) * (edits + 2) * PlaneWords
	c.state = aligned(c.state, size)
	clear(c.state[:size])

	texts.Columns = c.columns
	block, end := firstBlocks(span, states*len(c.rows))
	texts.check(block, end)
	if active == portable {
		block = c.completePortable(texts, block, end, edits)
	} else {
		kernel := completeKernels[min(edits, len(completeKernels)-1)][active]
		block = kernel(&texts.Planes[0], &c.columns[0], block, end, &c.rows[0][0], len(c.rows), &c.state[0], edits, &c.alive[0])
	}
	if block == end {
		return dst, fromBlock(span, block)
	}
	c.alive.keep(block, span)
	return c.alive.appendTo(dst, block), fromBlock(span, block+1)
}

// completeKernels has those for 0 to 4 edits, and then those for any number, which take three times as long.
var completeKernels = [...][levels]func(*uint64, *int64, int, int, *uint8, int, *uint64, int, *uint64) int{
	{neon: complete0NEON, avx2: complete0AVX2, avx512: complete0AVX512},
	{neon: complete1NEON, avx2: complete1AVX2, avx512: complete1AVX512},
	{neon: complete2NEON, avx2: complete2AVX2, avx512: complete2AVX512},
	{neon: complete3NEON, avx2: complete3AVX2, avx512: complete3AVX512},
	{neon: complete4NEON, avx2: complete4AVX2, avx512: complete4AVX512},
	{neon: completeNEON, avx2: completeAVX2, avx512: completeAVX512},
}

// completePortable returns the first block with a text alive, or the end.
func (c *Completer) completePortable(texts Texts, block, end, edits int) int {
	for ; block < end; block++ {
		for word := range c.alive {
			c.alive[word] = c.completeWord(texts, block, word, edits)
		}
		if c.alive != (plane{}) {
			break
		}
	}
	return block
}

// completeWord runs the automaton for 64 texts, with a word for each state.
func (c *Completer) completeWord(texts Texts, block, word, edits int) (alive uint64) {
	// The state (k, e) is at diagonal(k)[e+1].
	diagonal := func(k int) []uint64 { return c.state[(k+edits+1)*(edits+2):][:edits+2] }
	for k := -edits; k <= edits; k++ {
		reached := ^uint64(int64(k) >> 63) // by k insertions
		for e := max(k, -k); e <= edits; e++ {
			diagonal(k)[e+1] = reached
		}
	}
	for i, row := range c.rows {
		alive = 0
		for k := -edits; k <= edits; k++ {
			eq := texts.column(i+k+edits, block, word).eq(row)
			inserted, own, deleted := diagonal(k-1), diagonal(k), diagonal(k+1)
			for e := edits; e >= max(k, -k); e-- {
				own[e+1] = own[e+1]&eq | own[e] | inserted[e] | deleted[e]
			}
			alive |= own[edits+1]
		}
		if alive == 0 {
			break
		}
	}
	return alive
}
