package strs

import (
	"math"
	"testing"

	"github.com/nearby-go/nearby/metric"
)

func TestABuiltDictionaryIsValid(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		items, _ := mixture(e)
		urls, _ := shapes[4].draw(alphabets[3], 40, 400, 0)
		for _, items := range [][]string{nil, items[:3], items, urls} {
			if err := build(m, items).Validate(); err != nil {
				t.Errorf("%d items: %v", len(items), err)
			}
		}
	})
}

func TestValidateRefusesWhatIsUnsafe(t *testing.T) {
	items, _ := mixture(shifted)
	largest := func(d *dictionary) *group { return &d.groups[d.groupOf(d.len()/2)] }
	for name, forge := range map[string]func(*dictionary){
		"a class":          func(d *dictionary) { d.alphabet['a'] = classes },
		"an item":          func(d *dictionary) { d.order[5] = -1 },
		"a short order":    func(d *dictionary) { d.order = d.order[1:] },
		"no groups":        func(d *dictionary) { d.groups = nil },
		"a rank":           func(d *dictionary) { largest(d).ranks.To = math.MaxInt32 },
		"a length":         func(d *dictionary) { d.groups[len(d.groups)-1].length = math.MaxInt64 },
		"a head":           func(d *dictionary) { largest(d).head = 10 },
		"a tail":           func(d *dictionary) { largest(d).tail = -1 },
		"an empty segment": func(d *dictionary) { largest(d).tail = 8 },
		"half a cut":       func(d *dictionary) { largest(d).tables = 3 },
		"a table":          func(d *dictionary) { largest(d).bucket = int32(len(d.buckets) - 9) },
		"a bucket":         func(d *dictionary) { d.buckets[9] = math.MaxInt32 },
		"short entries":    func(d *dictionary) { d.entries = d.entries[1:] },
		"a low column":     func(d *dictionary) { d.columns[0] = -1 },
		"a high column":    func(d *dictionary) { d.columns[20] = math.MaxInt64 },
		"short planes":     func(d *dictionary) { d.planes = d.planes[1:] },
		"short letters":    func(d *dictionary) { d.letters = make([]uint64, 1) },
	} {
		d := build(Levenshtein{}, items)
		forge(d)
		if d.Validate() == nil {
			t.Errorf("it accepts %s", name)
		}
	}
}
