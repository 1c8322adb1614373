package table

import (
	"slices"
	"strings"

	"github.com/nearby-go/nearby/internal/fold"
)

// Finder returns a function that gives the places of the columns with one of
// some names. Letter case counts only where it tells columns apart.
func Finder(columns []string) func(names ...string) []int {
	exact, folded := map[string][]int{}, map[string][]int{}
	for i, column := range columns {
		name, key := strings.TrimSpace(column), FoldName(column)
		exact[name] = append(exact[name], i)
		folded[key] = append(folded[key], i)
	}
	return func(names ...string) (places []int) {
		var alike []int
		for _, name := range names {
			places = append(places, exact[strings.TrimSpace(name)]...)
			alike = append(alike, folded[FoldName(name)]...)
		}
		if places == nil {
			places = alike
		}
		return slices.Sorted(slices.Values(places))
	}
}

// FoldName gives one spelling to names that differ in case or spacing.
func FoldName(name string) string {
	return strings.Join(strings.Fields(fold.Options{Case: true}.String(name)), " ")
}
