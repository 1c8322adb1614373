package metric_test

import (
	"errors"
	"fmt"
	"log"
	"math/bits"
	"slices"
	"strings"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/metric"
)

// Ballots counts the questions on which two ballots differ. A ballot has ten letters, y or n.
type Ballots struct{}

const questions = 10

func (Ballots) Distance(a, b string) (d float64) {
	for i := range questions {
		if a[i] != b[i] {
			d++
		}
	}
	return d
}

func (m Ballots) Traits() metric.Traits[string] {
	return metric.Traits[string]{Owner: m, Name: "ballots", Integer: true, Proven: true, Pack: packBallots}
}

// packBallots checks each ballot once, and keeps it as bits.
func packBallots(items []string) (metric.Store[string], error) {
	kept, packed := slices.Clone(items), make([]uint16, len(items))
	for i, item := range items {
		if err := parseBallot(item, &packed[i]); err != nil {
			return metric.Store[string]{}, &bnb.ItemError{Items: []int{i}, Err: err}
		}
	}
	newProbe := func() (bnb.Probe, func(string) error) {
		p := &ballotProbe{items: packed}
		return p, func(query string) error { return parseBallot(query, &p.query) }
	}
	return metric.Store[string]{Item: func(i int) string { return kept[i] }, Probe: newProbe}, nil
}

type ballotProbe struct {
	items []uint16
	query uint16
}

func (p *ballotProbe) Distance(item int, _ float64) float64 {
	return float64(bits.OnesCount16(p.query ^ p.items[item]))
}

func parseBallot(ballot string, votes *uint16) error {
	if len(ballot) != questions || strings.Trim(ballot, "yn") != "" {
		return errors.New("a ballot has ten letters, y or n")
	}
	*votes = 0
	for i, vote := range ballot {
		if vote == 'y' {
			*votes |= 1 << i
		}
	}
	return nil
}

// Pack validates the items and keeps them in a form that is fast to measure.
// The query is brought into that form once, not for each distance.
func ExampleTraits_pack() {
	x, err := nearby.New([]string{"yyyyynnnnn", "nnnnnyyyyy", "ynynynynyn"}, Ballots{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Nearest("yyyynnnnnn", 1))
	fmt.Println(x.Nearest("maybe", 1))
	// Output:
	// [{0 yyyyynnnnn 1}] <nil>
	// [] query: a ballot has ten letters, y or n
}
