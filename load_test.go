package nearby_test

import (
	"bytes"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

func TestLoad(t *testing.T) {
	words := []string{"a", "", "café", "\xe9"}
	x, _ := index.New(words, strs.Levenshtein{}, trees.VP{})
	var file bytes.Buffer
	if err := x.WithNote([]byte("note")).Save(&file); err != nil {
		t.Fatal(err)
	}
	h, r, err := index.Peek(&file)
	if err != nil || h.Item != "string" || string(h.Note) != "note" {
		t.Fatal(h, err)
	}
	y, err := nearby.Load(r, strs.Levenshtein{})
	if err != nil || y.Len() != 4 || y.Structure() != x.Structure() {
		t.Fatal(y, err)
	}
	proptest.Index(t, y, words)

	points := [][]float32{{1, 2}, {3, 4}, {0, 1}}
	v, _ := nearby.New(points, vector.L2[float32]{})
	path := t.TempDir() + "/x"
	if err := v.SaveFile(path); err != nil {
		t.Fatal(err)
	}
	mapped, err := nearby.Open(path, vector.L2[float32]{})
	if err != nil {
		t.Fatal(err)
	}
	defer mapped.Close()
	if hits, err := mapped.Nearest([]float32{3, 3}, 1); err != nil || hits[0].Item[1] != 4 {
		t.Fatal(hits, err)
	}
}
