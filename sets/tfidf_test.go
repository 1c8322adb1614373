package sets_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/nearby-go/nearby/sets"
)

var fitted = sets.FitTFIDF([][]string{{"a", "b", "a"}, {"a", "\xff"}, nil})

func TestWeigh(t *testing.T) {
	tokens := []string{"z", "a", "b", "a"}
	v := fitted.Weigh(tokens)
	if !slices.Equal(v.Elements, []string{"a", "b", "z"}) || !slices.Equal(tokens, []string{"z", "a", "b", "a"}) {
		t.Fatalf("the elements are %q, and the tokens are now %q", v.Elements, tokens)
	}
	a, b, unseen := (1+math.Ln2)*(1+math.Log(4.0/3)), 1+math.Ln2, 1+math.Log(4)
	length := math.Sqrt(a*a + b*b + unseen*unseen)
	for i, want := range []float64{a / length, b / length, unseen / length} {
		if math.Abs(float64(v.Weights[i])-want) > 1e-7 {
			t.Errorf("%s weighs %v, want %v", v.Elements[i], v.Weights[i], want)
		}
	}
	if v := fitted.Weigh(nil); len(v.Elements)+len(v.Weights) > 0 {
		t.Errorf("no tokens give %v", v)
	}
}

func TestTFIDFSaved(t *testing.T) {
	data, err := fitted.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	var restored sets.TFIDF[string]
	if err := restored.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	tokens := []string{"a", "b", "\xff", "z"}
	if got, want := restored.Weigh(tokens), fitted.Weigh(tokens); !reflect.DeepEqual(got, want) {
		t.Errorf("the vector is %v, want %v", got, want)
	}
	wantError(t, new(sets.TFIDF[uint8]).UnmarshalBinary(data), "not a TF-IDF of uint8 tokens")
	for n := range data {
		wantError(t, restored.UnmarshalBinary(data[:n]), "damaged")
	}
	wantError(t, restored.UnmarshalBinary(append(data[:len(data)-1], 100)), "damaged") // 50 of the 3 documents
}

func TestWordGrams(t *testing.T) {
	for _, c := range []struct {
		s    string
		n    int
		want []string
	}{
		{"Jon", 3, []string{" Jo", "Jon", "on "}},
		{" a\t\u00a0a\n", 3, []string{" a ", " a "}},
		{"a 日本語", 4, []string{" a ", " 日本語", "日本語 "}},
		{"a\xff", 0, []string{" ", "a", "\xff", " "}},
		{"ab", math.MaxInt, []string{" ab "}},
		{" ", 3, nil},
	} {
		if got := sets.WordGrams(c.s, c.n); !slices.Equal(got, c.want) {
			t.Errorf("WordGrams(%q, %d) = %q, want %q", c.s, c.n, got, c.want)
		}
	}
}

func TestTFIDFMerged(t *testing.T) {
	merged := sets.FitTFIDF([][]string{{"a", "b", "a"}})
	merged.Merge(sets.FitTFIDF([][]string{nil}))
	merged.Merge(new(sets.TFIDF[string]))
	merged.Merge(sets.FitTFIDF([][]string{{"a", "\xff"}}))
	tokens := []string{"a", "b", "\xff", "z"}
	if got, want := merged.Weigh(tokens), fitted.Weigh(tokens); !reflect.DeepEqual(got, want) {
		t.Errorf("the parts give %v, and the whole %v", got, want)
	}
}
