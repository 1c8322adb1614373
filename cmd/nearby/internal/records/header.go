package records

import (
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// maxTitle is the most rows that are searched for a header.
const maxTitle = 50

// A header is a row that may name the columns.
type header struct {
	title   int // the last line with text above it
	names   int
	matches int // wanted columns that it has
}

func judge(cells []table.Cell, o table.Options) (h header) {
	names := slices.DeleteFunc(texts(cells), func(name string) bool { return name == "" })
	h.names = len(names)
	find := table.Finder(names)
	for _, spellings := range o.Wanted {
		h.matches += min(len(find(spellings...)), 1)
	}
	return h
}

// settles reports whether the search for a header ends here.
func (h header) settles(o table.Options) bool { return o.NoHeader || h.matches == len(o.Wanted) }

// rank prefers the most wanted columns, and then several names to a title.
func (h header) rank() int { return 2*h.matches + min(h.names, 2) }
