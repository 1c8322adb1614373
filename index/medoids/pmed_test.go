package medoids

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// The p-median problems of J. E. Beasley's OR-Library have proven optima.
// These are the smaller ones with many sites, which swaps alone do not solve.
func TestORLibrary(t *testing.T) {
	for name, optimum := range map[string]float64{"pmed5": 1355, "pmed9": 2734, "pmed15": 1729, "pmed19": 2845} {
		text, err := os.ReadFile("../../../shared/data/pmed/" + name + ".txt")
		if err != nil {
			t.Skip(err)
		}
		r := strings.NewReader(string(text))
		var n, edges, k int
		must(fmt.Fscan(r, &n, &edges, &k))
		vertices, d := make([]int, n), make([][]int32, n)
		for i := range d {
			vertices[i], d[i] = i, slices.Repeat([]int32{1e9}, n)
			d[i][i] = 0
		}
		for range edges {
			var a, b, length int32
			must(fmt.Fscan(r, &a, &b, &length))
			d[a-1][b-1], d[b-1][a-1] = length, length
		}
		for via := range n {
			for _, row := range d {
				for j, rest := range d[via] {
					row[j] = min(row[j], row[via]+rest)
				}
			}
		}
		x := must(index.New(vertices, metric.Func(func(a, b int) int32 { return d[a][b] }), trees.Linear{}))
		if cost := must(Find(t.Context(), x, k)).Cost; cost < optimum || cost > 1.001*optimum {
			t.Errorf("%s: the cost is %v, and the optimum %v", name, cost, optimum)
		}
	}
}
