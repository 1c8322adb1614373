package nearby_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

func ExampleLoad() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "words.nearby")

	x, _ := nearby.New([]string{"kitten", "mitten", "sitting"}, strs.Levenshtein{})
	if err := x.SaveFile(path); err != nil { // or x.Save(w)
		log.Fatal(err)
	}

	f, _ := os.Open(path)
	defer f.Close()
	loaded, err := nearby.Load(f, strs.Levenshtein{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Nearest("sittin", 1))
	// Output: [{2 sitting 1}] <nil>
}

func ExampleLoad_unknownFile() {
	x, _ := nearby.New([]string{"form", "from"}, strs.Damerau{})
	var file bytes.Buffer
	_ = x.WithNote([]byte("from words.txt")).Save(&file)

	header, r, err := index.Peek(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(header.Item, header.Metric, string(header.Note))
	_, err = nearby.Load(r, strs.Levenshtein{})
	fmt.Println(err)
	// Output:
	// string damerau from words.txt
	// wrong metric: the index was saved under damerau, not levenshtein
}

func ExampleCreate() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "vectors.nearby")

	vectors := func(yield func([]float32, error) bool) {
		for i := range 1000 {
			if !yield([]float32{float32(i), float32(i % 7)}, nil) {
				return
			}
		}
	}
	if err := nearby.Create(path, vectors, vector.L2[float32]{}); err != nil {
		log.Fatal(err)
	}

	x, err := nearby.Open(path, vector.L2[float32]{})
	if err != nil {
		log.Fatal(err)
	}
	defer x.Close()
	fmt.Println(x.Nearest([]float32{700, -1}, 1))
	// Output: [{700 [700 0] 1}] <nil>
}
