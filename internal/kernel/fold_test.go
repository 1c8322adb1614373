package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"
)

func TestFold(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(foldProperty(rapid.Float32Range(-1e6, 1e6), float32(math.NaN()))))
	t.Run("float64", rapid.MakeCheck(foldProperty(rapid.Float64Range(-1e6, 1e6), math.NaN())))
	t.Run("uint8", rapid.MakeCheck(foldProperty(rapid.Uint8(), 255)))
	t.Run("int8", rapid.MakeCheck(foldProperty(rapid.Int8(), 127)))
	t.Run("half", rapid.MakeCheck(foldProperty(rapid.Map(rapid.Float32Range(-6e4, 6e4), float16.Fromfloat32), float16.NaN())))
}

func TestEuclideanIsAFold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.SliceOfN(rapid.Float32(), 1, ShortFold).Draw(t, "a")
		b := rapid.SliceOfN(rapid.Float32(), len(a), len(a)).Draw(t, "b")
		wide, words := make([]float64, len(a)), make([]uint32, 3*len(a))
		for i := range a {
			wide[i] = float64(a[i])
			words[2+3*i] = math.Float32bits(b[i])
		}
		got := make([]float64, 2)
		Euclidean(wide, words, []int{0, 2}, 3, got)
		if want := math.Sqrt(Fold(SquaredGap, a, b)); got[1] != want {
			t.Fatalf("got %v, want %v", got[1], want)
		}
	})
}

func foldProperty[F Element](element *rapid.Generator[F], guard F) func(*rapid.T) {
	return func(t *rapid.T) {
		n := rapid.IntRange(0, 100).Draw(t, "n")
		draw := func(name string) []F {
			v := append([]F{guard}, rapid.SliceOfN(element, n, n).Draw(t, name)...)
			return append(v, guard)[1 : n+1]
		}
		a, b := draw("a"), draw("b")
		var want [4]float64
		var size float64
		for i := range a {
			x, y := Value(a[i]), Value(b[i])
			want = [4]float64{want[0] + (x-y)*(x-y), want[1] + math.Abs(x-y), max(want[2], math.Abs(x-y)), want[3] + x*y}
			size += math.Abs(x * y)
		}
		for term := range Product + 1 {
			var twin float64
			eachLevel(func(l level) {
				got := Fold(term, a, b)
				if l == portable {
					twin = got
				}
				tolerance := 1e-13 * [4]float64{want[0], want[1], 0, size}[term]
				if got != twin || !(math.Abs(got-want[term]) <= tolerance+1e-300) {
					t.Fatalf("term %d at level %d is %v; the twin has %v, a loop %v", term, l, got, twin, want[term])
				}
				if n > 0 {
					checkFoldRows(t, term, a, b)
				}
			})
		}
	}
}

// checkFoldRows lists two rows more often than are fetched ahead.
func checkFoldRows[F Element](t *rapid.T, term Term, a, b []F) {
	query := make([]float64, len(a))
	Widen(query, a)
	rows := slices.Repeat([]int32{1, 1, 0}, 50)
	for _, n := range []int{0, 1, len(rows)} {
		out := slices.Repeat([]float64{-1}, n+1)
		FoldRows(term, query, slices.Concat(a, b), rows[:n], out)
		for i, row := range rows[:n] {
			if want := Fold(term, a, [2][]F{a, b}[row]); out[i] != want || out[n] != -1 {
				t.Fatalf("term %d in place %d of %d is %v, want %v; past the end lies %v", term, i, n, out[i], want, out[n])
			}
		}
	}
}
