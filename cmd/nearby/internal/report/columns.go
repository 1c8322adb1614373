package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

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
	picks   []*pick // nil for all
	written []table.Column
}

// A pick is a column that is given, or a key within it.
type pick struct {
	column int
	path   table.Path
	found  atomic.Bool // a row had the key
}

func (p *pick) in(row []table.Cell) table.Cell {
	cell, found := p.path.In(row[p.column])
	if found && !p.found.Load() {
		p.found.Store(true)
	}
	return cell
}

// newLayout gives a repeated name a number, as in id_2. A selected name is a column's,
// or else it stands for that field of each file. Keys may follow it, as in address.city.
func newLayout(selected []string, groups ...[]Column) (*layout, error) {
	var all []table.Column
	var fields []string
	uses := map[string]int{}
	for _, c := range slices.Concat(groups...) {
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
	byName, byField := table.Finder(table.Names(all)), table.Finder(fields)
	add := func(name string, keys []string) (added bool) {
		found := byName(name)
		if found == nil {
			found = byField(name)
		}
		for _, i := range found {
			added = l.add(i, all[i], keys) || added
		}
		return added
	}
	for _, name := range selected {
		added := add(name, nil)
		for outer, keys := range table.Nestings(name) {
			added = added || add(outer, keys)
		}
		if !added {
			return nil, suggest.Unknown("column of the output", name, table.Names(all))
		}
	}
	return l, nil
}

// add picks a column once, or the value at some keys within it. It reports whether the column's type allows for those.
func (l *layout) add(place int, c table.Column, keys []string) bool {
	for _, key := range keys {
		c.Name += "." + key
		if c.Type == nil || c.Type.ID() == arrow.STRING { // either may hold JSON
			c.Retype(nil)
			continue
		}
		outer, isStruct := c.Type.(*arrow.StructType)
		if !isStruct {
			return false
		}
		inner, found := outer.FieldByName(key)
		if !found {
			return false
		}
		c.Retype(inner.Type)
	}
	path := table.PathOf(keys)
	if !slices.ContainsFunc(l.picks, func(p *pick) bool { return p.column == place && p.path == path }) {
		l.picks = append(l.picks, &pick{column: place, path: path})
		l.written = append(l.written, c)
	}
	return true
}

// unfound returns the names of the keys that no row had.
func (l *layout) unfound() (names []string) {
	for i, p := range l.picks {
		if p.path != "" && !p.found.Load() {
			names = append(names, l.written[i].Name)
		}
	}
	return names
}

var repeatNumber = regexp.MustCompile(`_\d+$`)

// MaySelect reports whether a file's column may be written, under any prefix, or a key within it.
func MaySelect(selected []string, field string) bool {
	field = table.FoldName(field)
	isField := func(name string) bool {
		name = table.FoldName(name)
		return strings.HasSuffix(name, field) || strings.HasSuffix(repeatNumber.ReplaceAllString(name, ""), field)
	}
	return selected == nil || slices.ContainsFunc(selected, func(name string) bool {
		for outer := range table.Nestings(name) {
			if isField(outer) {
				return true
			}
		}
		return isField(name)
	})
}
