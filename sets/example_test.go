package sets_test

import (
	"fmt"
	"log"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/vector"
)

func Example() {
	titles := []string{"the art of programming", "the art of war", "a programming primer"}
	items := make([]sets.Set[string], len(titles))
	for i, title := range titles {
		items[i] = sets.Grams(title, 3)
	}
	x, err := nearby.New(items, sets.Jaccard[string]{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Within(sets.Grams("art of programing", 3), 0.5)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%s %.2f\n", titles[hit.ID], hit.Distance)
	}
	// Output: the art of programming 0.33
}

func ExampleOf() {
	fmt.Println(sets.Of("go", "c", "go"))
	// Output: [c go]
}

func ExampleGrams() {
	fmt.Println(sets.Grams("banana", 3), sets.Grams("go", 3))
	// Output: [ana ban nan] [go]
}

func ExampleJaccard() {
	fmt.Println(sets.Jaccard[int]{}.Distance(sets.Of(1, 2, 3), sets.Of(1, 2, 3, 4)))
	// Output: 0.25
}

func ExampleHausdorff() {
	m := sets.Hausdorff(vector.L2[float64]{})
	line := [][]float64{{0, 0}, {1, 0}, {2, 0}}
	hook := [][]float64{{0, 0}, {2, 0}, {5, 4}}
	fmt.Println(m.Distance(line, hook))
	// Output: 5
}

func ExampleCosine() {
	a := sets.Weighted[string]{Elements: []string{"jazz", "soul"}, Weights: []float32{3, 4}}
	b := sets.Weighted[string]{Elements: []string{"soul"}, Weights: []float32{1}}
	fmt.Printf("%.2f\n", sets.Cosine[string]{}.Distance(a, b))
	// Output: 0.20
}

func ExampleFitTFIDF() {
	firms := []string{"acme trading limited", "apex trading limited", "acme tools"}
	documents := make([][]string, len(firms))
	for i, firm := range firms {
		documents[i] = sets.WordGrams(firm, 3)
	}
	tfidf := sets.FitTFIDF(documents)
	vectors := make([]sets.Weighted[string], len(firms))
	for i, tokens := range documents {
		vectors[i] = tfidf.Weigh(tokens)
	}
	x, err := nearby.New(vectors, sets.Cosine[string]{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Nearest(tfidf.Weigh(sets.WordGrams("apex ltd", 3)), 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(firms[hits[0].ID])
	// Output: apex trading limited
}

func ExampleTFIDF_MarshalBinary() {
	tfidf := sets.FitTFIDF([][]string{{"the", "cat"}, {"the", "dog"}})
	data, err := tfidf.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	var restored sets.TFIDF[string]
	if err := restored.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	v := restored.Weigh([]string{"the", "cat", "sat"})
	fmt.Printf("%s %.2f\n", v.Elements, v.Weights)
	// Output: [cat sat the] [0.52 0.77 0.37]
}

func ExampleWordGrams() {
	fmt.Printf("%q\n", sets.WordGrams("to be", 3))
	// Output: [" to" "to " " be" "be "]
}
