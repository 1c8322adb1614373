package sets

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/codec"
)

// A TFIDF turns a document's tokens into a vector for [Cosine], in which rare
// tokens weigh the most. A token that occurs c times in the document, and in d of
// the n fitted documents, gets a weight in proportion to
//
//	(1 + ln c) · (1 + ln((1 + n) / (1 + d)))
//
// The zero value has fitted no documents. Many goroutines may call Weigh at once,
// as long as none calls Add, Merge or UnmarshalBinary.
type TFIDF[E cmp.Ordered] struct {
	documents int
	known     vocabulary[E]
	tallies   []tally // of each known token
}

// A tally counts the documents that have a token.
type tally struct {
	documents int
	last      int // the latest of them, counted from 1
}

// FitTFIDF counts in how many of the documents each token occurs.
func FitTFIDF[E cmp.Ordered](documents [][]E) *TFIDF[E] {
	t := new(TFIDF[E])
	for _, tokens := range documents {
		t.Add(tokens)
	}
	return t
}

// Add fits one more document, for a collection whose tokens are too many to hold at
// once. Vectors that were weighed before do not change, so add all documents first.
func (t *TFIDF[E]) Add(tokens []E) {
	t.documents++
	for _, token := range tokens {
		if c := t.tally(token); c.last != t.documents {
			c.last = t.documents
			c.documents++
		}
	}
}

// Merge fits the documents that another has fitted, for a collection that is counted in parts.
func (t *TFIDF[E]) Merge(other *TFIDF[E]) {
	t.documents += other.documents
	for place, token := range other.known.elements {
		t.tally(token).documents += other.tallies[place].documents
	}
}

// tally returns a token's tally, which may be a new one.
func (t *TFIDF[E]) tally(token E) *tally {
	if t.tallies == nil {
		t.known = newVocabulary[E](0)
	}
	place := t.known.token(token)
	if int(place) == len(t.tallies) {
		t.tallies = append(t.tallies, tally{})
	}
	return &t.tallies[place]
}

// Weigh returns the vector of a document's tokens, which has length 1 unless there
// are none. A token that no fitted document has gets the highest weight, so it
// moves the document away from all of those. Weigh neither changes nor keeps the slice.
func (t *TFIDF[E]) Weigh(tokens []E) Weighted[E] {
	sorted := slices.Clone(tokens)
	slices.Sort(sorted)
	v := Weighted[E]{sorted[:0], make([]float32, 0, len(sorted))}
	for rest := sorted; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count] == rest[0] {
			count++
		}
		v.Weights = append(v.Weights, t.weight(rest[0], count))
		v.Elements = append(v.Elements, rest[0])
		rest = rest[count:]
	}
	length := math.Sqrt(squaredLength(v.Weights))
	for i, weight := range v.Weights {
		v.Weights[i] = float32(float64(weight) / length)
	}
	return v
}

func (t *TFIDF[E]) weight(token E, count int) float32 {
	weight := 1 + math.Log(float64(1+t.documents)/float64(1+t.documentsWith(token)))
	if count > 1 {
		weight *= 1 + math.Log(float64(count))
	}
	return float32(weight)
}

func (t *TFIDF[E]) documentsWith(token E) int {
	place, ok := t.known.find(token)
	if !ok {
		return 0
	}
	return t.tallies[place].documents
}

// savedTFIDF is the form in which a [TFIDF] is marshalled.
type savedTFIDF[E cmp.Ordered] struct {
	Form      string // the codec's name, which has the type of the tokens
	Documents int
	Tokens    []E // ascending
	Counts    []int
}

// MarshalBinary returns the fitted counts, as bytes that are the same on every machine.
// Keep them with a saved index, whose later queries need the same weights.
func (t TFIDF[E]) MarshalBinary() ([]byte, error) {
	c, err := codec.For[savedTFIDF[E]]()
	if err != nil {
		return nil, err
	}
	saved := savedTFIDF[E]{Form: c.Name(), Documents: t.documents, Tokens: slices.Sorted(slices.Values(t.known.elements))}
	if hasNaN(saved.Tokens) {
		return nil, errNaN
	}
	for _, token := range saved.Tokens {
		saved.Counts = append(saved.Counts, t.documentsWith(token))
	}
	list, err := c.Encode(1, func(int) savedTFIDF[E] { return saved })
	return slices.Concat(slices.Collect(list.Pieces)...), err
}

// UnmarshalBinary replaces t with what [TFIDF.MarshalBinary] gave for the same type of token.
func (t *TFIDF[E]) UnmarshalBinary(data []byte) error {
	c, err := codec.For[savedTFIDF[E]]()
	if err != nil {
		return err
	}
	decoded, err := c.Decode(1, 0, data)
	if err != nil || decoded[0].Form != c.Name() || !decoded[0].valid() {
		return fmt.Errorf("the data is damaged, or is not a TF-IDF of %T tokens; fit it again", *new(E))
	}
	saved := decoded[0]
	*t = TFIDF[E]{documents: saved.Documents}
	for i, token := range saved.Tokens {
		t.tally(token).documents = saved.Counts[i]
	}
	return nil
}

func (s savedTFIDF[E]) valid() bool {
	impossible := func(count int) bool { return count < 1 || count > s.Documents }
	return 0 <= s.Documents && s.Documents < math.MaxInt &&
		len(s.Counts) == len(s.Tokens) && !slices.ContainsFunc(s.Counts, impossible)
}
