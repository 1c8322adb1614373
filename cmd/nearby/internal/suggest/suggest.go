// Package suggest answers a misspelt name with the nearest choice.
package suggest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
)

// Choose looks up the value of a flag.
func Choose[V any](what, name string, choices map[string]V) (V, error) {
	chosen, ok := choices[strings.ToLower(name)]
	if !ok {
		return chosen, Unknown(what, name, slices.Sorted(maps.Keys(choices)))
	}
	return chosen, nil
}

// Unknown suggests the choice nearest to a misspelt name, or lists the choices.
func Unknown(what, name string, choices []string) error {
	x, err := nearby.New(choices, metric.By(strings.ToLower, strs.Damerau{}))
	if err != nil {
		return err
	}
	if hits, _ := x.Within(name, float64(min(1+len(name)/4, len(name)/2))); len(hits) > 0 {
		return fmt.Errorf("there is no %s %q; did you mean %q?", what, name, hits[0].Item)
	}
	return fmt.Errorf("there is no %s %q, only %s", what, name, List(choices))
}

// List quotes the first few names.
func List(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), 20)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", name))
	}
	if more := len(names) - len(quoted); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), more)
	}
	return strings.Join(quoted, ", ")
}
