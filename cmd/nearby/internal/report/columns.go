package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// A Column is one that a [Writer] is given cells for.
type Column struct {
	table.Column
	field string // its name in the file that it comes from, if it does
}

// Ints returns columns of the command's own whole numbers.
func Ints(names ...string) []Column { return computed(arrow.PrimitiveTypes.Int64, names) }

// Floats returns columns of the command's own numbers, which a [Table] rounds.
func Floats(names ...string) []Column { return computed(arrow.PrimitiveTypes.Float64, names) }

// Texts returns columns of the command's own text.
func Texts(names ...string) []Column { return Fields("", table.Columns(names...)) }

func computed(t arrow.DataType, names []string) (columns []Column) {
	for _, name := range names {
		columns = append(columns, Column{Column: table.Column{Name: name, Type: t, Computed: true}})
	}
	return columns
}

// Fields returns the columns of a file, whose names get a prefix.
func Fields(prefix string, fields []table.Column) (columns []Column) {
	for _, f := range fields {
		c := Column{f, f.Name}
		c.Name = prefix + f.Name
		columns = append(columns, c)
	}
	return columns
}

// A layout says which of the columns are written.
type layout struct {
	given   int
	picks   []int // nil for all
	written []table.Column
}

// newLayout gives a repeated name a number, as in id_2. A selected name is a
// column's, or else it stands for that field of each file.
func newLayout(selected []string, groups ...[]Column) (*layout, error) {
	columns := slices.Concat(groups...)
	var all []table.Column
	var fields []string
	uses := map[string]int{}
	for _, c := range columns {
		for first := c.Name; uses[c.Name] > 0; c.Name = first + "_" + strconv.Itoa(uses[first]) {
			uses[first]++
		}
		uses[c.Name]++
		all = append(all, c.Column)
		fields = append(fields, c.field)
	}
	l := &layout{given: len(all)}
	if selected == nil {
		l.written = all
		return l, nil
	}
	for _, name := range selected {
		found := table.Finder(table.Names(all))(name)
		if found == nil {
			found = table.Finder(fields)(name)
		}
		if found == nil {
			return nil, suggest.Unknown("column of the output", name, table.Names(all))
		}
		for _, i := range found {
			if !slices.Contains(l.picks, i) {
				l.picks = append(l.picks, i)
				l.written = append(l.written, all[i])
			}
		}
	}
	return l, nil
}

var repeatNumber = regexp.MustCompile(`_\d+$`)

// MaySelect reports whether a file's column may be written, under any prefix.
func MaySelect(selected []string, field string) bool {
	field = table.FoldName(field)
	return selected == nil || slices.ContainsFunc(selected, func(name string) bool {
		name = table.FoldName(name)
		return strings.HasSuffix(name, field) || strings.HasSuffix(repeatNumber.ReplaceAllString(name, ""), field)
	})
}
