package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// plantTree fills a descent with a root, some branches, and leaves of whole numbers below a
// spread. Their sums are exact, even in a short key. It returns each point's sum.
func plantTree(d *Descent, random *rand.Rand, leaves, spread int) (sums []float32) {
	dim := len(d.Query)
	d.Inner = 1 + (leaves+Group-1)/Group
	d.Nodes = d.Inner + leaves
	infinity := math.Float32bits(float32(math.Inf(1)))
	d.Boxes = slices.Repeat([]uint32{infinity}, d.Inner*groupWords(Boxes, dim))
	d.Leaves = make([]uint32, leaves*LeafGroups*groupWords(Points, dim))
	enclose := func(node, lane, axis int, x float32) {
		sides := d.Boxes[node*groupWords(Boxes, dim)+2*axis*Group+lane:]
		if sides[0] == infinity {
			sides[Group] = 0
		}
		sides[0] = min(sides[0], math.Float32bits(x))
		sides[Group] = max(sides[Group], math.Float32bits(x))
	}
	for point := range leaves * leafPoints {
		leaf, sum := point/leafPoints, 0.0
		for axis, q := range d.Query {
			x := float32(leaf*(axis+1)%spread + random.IntN(spread))
			d.Leaves[point/Group*groupWords(Points, dim)+axis*Group+point%Group] = math.Float32bits(x)
			enclose(0, leaf/Group, axis, x)
			enclose(1+leaf/Group, leaf%Group, axis, x)
			sum = d.Term.add(sum, float64(q), float64(x))
		}
		sums = append(sums, float32(sum))
	}
	d.Boxes[groupWords(Boxes, dim)-1] = 1
	for node := 1; node < d.Inner; node++ {
		d.Boxes[(node+1)*groupWords(Boxes, dim)-1] = uint32(d.Inner + (node-1)*Group)
	}
	return sums
}

// An outcome is all that a descent tells.
type outcome struct {
	keys          [Group]Key
	found, visits int
	limit         float32
	abandoned     bool
}

func runDescent(d *Descent, limit float32) (o outcome) {
	for d.Start(limit); d.Running(); {
		o.visits += d.Run()
	}
	o.found = d.Keys(&o.keys)
	o.limit = d.Limit()
	o.abandoned = d.Abandoned()
	return o
}

func TestDescent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := &Descent{
			Term:     rapid.SampledFrom([]Term{SquaredGap, AbsoluteGap, LargestGap}).Draw(t, "term"),
			Query:    rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 20), func(i int) float32 { return float32(i) }), 1, 6).Draw(t, "query"),
			Prefetch: rapid.Bool().Draw(t, "prefetch"),
			Places:   rapid.IntRange(1, Group).Draw(t, "places"),
			Linear:   1.001,
			Root:     rapid.SampledFrom([]float32{0, 0.5}).Draw(t, "root"),
			Constant: rapid.SampledFrom([]float32{0, 0.25, 100}).Draw(t, "constant"),
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		sums := plantTree(d, random, rapid.IntRange(1, 100).Draw(t, "leaves"), rapid.IntRange(1, 12).Draw(t, "spread"))
		limit := rapid.SampledFrom([]float32{0, 9, math.MaxFloat32}).Draw(t, "limit")

		var all []outcome
		eachLevel(func(level) { all = append(all, runDescent(d, limit)) })
		if len(slices.Compact(all)) > 1 {
			t.Fatalf("the levels differ: %v", all)
		}
		o := all[0]
		if o.abandoned {
			return
		}
		want := slices.Sorted(slices.Values(sums))
		sum := want[d.Places-1]
		last := min(d.Linear*sum+d.Root*float32(math.Sqrt(float64(sum)))+d.Constant, limit)
		if o.limit < last || o.limit > 1.07*last+1e-15 {
			t.Fatalf("the limit is %v, want just above %v", o.limit, last)
		}
		want = slices.DeleteFunc(want[:Group], func(sum float32) bool { return sum > o.limit })
		var got []float32
		for i, key := range o.keys[:o.found] {
			got = append(got, Sum(key))
			if sums[uint32(key)] != Sum(key) || slices.Contains(o.keys[:i], key) {
				t.Fatalf("key %d of %x is wrong", i, o.keys)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got the sums %v, want %v", got, want)
		}
	})
}

func TestDescentAbandons(t *testing.T) {
	for name, spoil := range map[string]func(d *Descent){
		"ties in every leaf": func(*Descent) {},
		"a loop":             func(d *Descent) { d.Boxes[groupWords(Boxes, 1)-1] = 0 },
		"no such child":      func(d *Descent) { d.Boxes[groupWords(Boxes, 1)-1] = math.MaxUint32 },
	} {
		d := &Descent{Query: []float32{0}, Places: 1, Linear: 1, Prefetch: true}
		plantTree(d, rand.New(rand.NewPCG(1, 1)), maxTagged+1, 1)
		spoil(d)
		eachLevel(func(l level) {
			if !runDescent(d, 1).abandoned {
				t.Errorf("level %d went through %s", l, name)
			}
		})
	}
}
