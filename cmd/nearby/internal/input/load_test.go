package input

import (
	"flag"
	"testing"

	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/vector"
)

var vectorFile = flag.String("vectors", "", "the `file` of float32 vectors that BenchmarkLoad reads")

// BenchmarkLoad times the reading of a file of vectors, without the building of its index.
func BenchmarkLoad(b *testing.B) {
	if *vectorFile == "" {
		b.Skip("it needs -vectors")
	}
	for b.Loop() {
		files, err := (&Flags{MaxMemory: 1e9}).Files(console.New(), []string{*vectorFile})
		if err != nil {
			b.Fatal(err)
		}
		j, err := files.Start(Recipe{}, 0, nil)
		if err != nil {
			b.Fatal(err)
		}
		if _, err := Vectors(j, vector.L2[float32]{}).ReadAll(j.Data); err != nil {
			b.Fatal(err)
		}
	}
}
