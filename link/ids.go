package link

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// rowName is the name of a row id, whatever its cells are. pandas and R write such names.
	rowName = regexp.MustCompile(`(?i)^\s*(_?id|row[ _]?(id|num|number)?|index|unnamed: 0|#)\s*$`)
	// idName may be that of a row id, or of a number that both tables know, such as tax_id.
	idName = regexp.MustCompile(`(?i:(^|[^a-z])(id|uid|uuid|guid|key|pk|idx))\s*$|[a-z](Id|ID)$|^\s*$`)
)

const (
	// longCount is the number of rows from which consecutive numbers are no run of years or houses.
	longCount = 100
	// sparseCount is how many numbers a counter may have used for each row that is left.
	sparseCount = 4
)

// dropIDs leaves out the columns that number or name the rows, and returns their
// names. Those of two tables would agree by chance, and those of one never.
func dropIDs(sources []*source) (names []string) {
	var keys []string
	for side, s := range sources {
		for _, c := range s.columns {
			if s.isID(c, slices.Concat(sources[:side], sources[side+1:])) {
				keys = append(keys, c.key)
			}
		}
	}
	for _, s := range sources {
		names = append(names, s.drop(func(c column) bool { return slices.Contains(keys, c.key) })...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *source) isID(c column, others []*source) bool {
	name := s.Columns[c.index]
	if rowName.MatchString(name) {
		return true
	}
	n := int64(len(s.Rows))
	if !idName.MatchString(name) {
		prefix, first, last, ok := s.counter(c.index)
		return ok && prefix == "" && last-first+1 == n && (first <= 1 && n > 2 || n >= longCount) && s.distinct(c.index) != nil
	}
	values := s.distinct(c.index)
	if values == nil {
		return false
	}
	if _, first, last, ok := s.counter(c.index); ok && last-first < sparseCount*n {
		return true
	}
	return !slices.ContainsFunc(others, func(other *source) bool { return other.hasAny(values) })
}

// counter returns the range of a column whose cells are one prefix and then a number.
func (s *source) counter(index int) (prefix string, first, last int64, ok bool) {
	first = math.MaxInt64
	for i, row := range s.Rows {
		cell := strings.TrimSpace(row[index])
		head := strings.TrimRight(cell, "0123456789")
		number, err := strconv.ParseInt(cell[len(head):], 10, 63)
		if err != nil || i > 0 && head != prefix {
			return "", 0, 0, false
		}
		prefix = head
		first, last = min(first, number), max(last, number)
	}
	return prefix, first, last, len(s.Rows) > 0
}

// distinct returns the hashes of a column's cells, or nil if a cell is missing or repeated.
func (s *source) distinct(index int) map[uint64]bool {
	values := map[uint64]bool{}
	var text []rune
	for _, row := range s.Rows {
		text = clean(text, row[index])
		hash := textHash(text)
		if len(text) == 0 || values[hash] {
			return nil
		}
		values[hash] = true
	}
	return values
}

// hasAny reports whether any cell has one of the hashes.
func (s *source) hasAny(values map[uint64]bool) bool {
	var text []rune
	for _, c := range s.columns {
		for _, row := range s.Rows {
			text = clean(text, row[c.index])
			if values[textHash(text)] {
				return true
			}
		}
	}
	return false
}
