// Package review writes a web page on which a person can check the result of
// package link. The page needs no other file and runs no script, and its size
// does not grow with the number of rows.
package review

import (
	"cmp"
	_ "embed" // for the template
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/link"
)

const (
	// doubtful is the number of pairs that are shown on each side of the cut.
	doubtful = 50
	// maxLines is the number of fields that are shown of a pair.
	maxLines = 30
)

// A Table is a file whose rows were matched.
type Table struct {
	Name string
	link.Table
	Preview func(row int) ([]byte, error) // if set, it gives a JPEG of the row's photo
}

//go:embed page.html
var pageText string

var pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pageText)) })

// A page is what the template is given.
type page struct {
	Left, Right string // the latter is empty if one table was deduplicated
	Counts      []count
	Photos      bool
	Cut         float64
	Histogram   histogram
	Fields      []line
	IDs         []string
	Sections    [2]section // above and below the cut
}

type count struct{ Number, Of string }

type section struct {
	Matches bool
	All     string // the number of pairs on its side of the cut
	Pairs   []pair
}

type pair struct {
	Score float64
	Rows  [2]int
	Photo [2]template.URL
	Lines []line
}

// A line is a field, with a pair's cells in it.
type line struct {
	Name    string
	Weight  float64
	Ignored bool
	Cells   [2][]piece

	columns [2][]int
}

// Write writes the page for the result of linking two tables, or of deduplicating one.
func Write(w io.Writer, r *link.Result, tables ...Table) error {
	sides := [2]Table{tables[0], tables[len(tables)-1]}
	p := page{Left: sides[0].Name, Cut: r.Cut, IDs: r.IDs, Photos: sides[0].Preview != nil, Histogram: newHistogram(r)}
	if len(tables) == 2 {
		p.Right = sides[1].Name
		p.Counts = linkCounts(r, sides)
	} else {
		p.Counts = groupCounts(r)
	}
	lines := layOut(r.Fields, sides)
	p.Fields = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.Ignored })
	for i, pairs := range [][]link.Pair{r.Pairs, r.Rejected} {
		nearest := nearestToCut(pairs, i == 0)
		s := section{Matches: i == 0, All: spell(len(pairs)), Pairs: make([]pair, len(nearest))}
		parallel.Each(len(nearest), func(j int) { s.Pairs[j] = show(nearest[j], lines[:min(len(lines), maxLines)], sides) })
		p.Sections[i] = s
	}
	return pageTemplate().Execute(w, p)
}

func linkCounts(r *link.Result, sides [2]Table) []count {
	taken := make([]bool, len(sides[1].Rows))
	free := len(taken)
	for _, p := range r.Pairs {
		if !taken[p.Right] {
			free--
		}
		taken[p.Right] = true
	}
	left := len(sides[0].Rows)
	return []count{
		{spell(len(r.Pairs)), "links"},
		{spell(left - len(r.Pairs)), "of " + spell(left) + " left rows are unlinked"},
		{spell(free), "of " + spell(len(taken)) + " right rows are unlinked"},
	}
}

func groupCounts(r *link.Result) []count {
	sizes := make([]int, len(r.Groups)-len(r.Pairs))
	several, largest := 0, 0
	for _, group := range r.Groups {
		sizes[group]++
		largest = max(largest, sizes[group])
		if sizes[group] == 2 {
			several++
		}
	}
	return []count{
		{spell(len(r.Groups)), "rows"},
		{spell(len(sizes)), "groups, " + spell(several) + " of them with several rows"},
		{spell(len(r.Pairs)), "duplicates"},
		{spell(largest), "rows in the largest group"},
	}
}

// spell writes a number with commas between its thousands.
func spell(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// nearestToCut returns the doubtful ones of the pairs on one side of the cut, the most doubtful first.
func nearestToCut(pairs []link.Pair, above bool) []link.Pair {
	pairs = slices.Clone(pairs)
	slices.SortFunc(pairs, func(a, b link.Pair) int {
		order := cmp.Compare(a.Score, b.Score)
		if !above {
			order = -order
		}
		return cmp.Or(order, a.Left-b.Left, a.Right-b.Right)
	})
	return pairs[:min(len(pairs), doubtful)]
}

// FieldName names a field as "street" or "first+last = name".
func FieldName(f link.Field) string {
	left, right := strings.Join(f.Left, "+"), strings.Join(f.Right, "+")
	switch {
	case left == right:
		return left
	case f.Right == nil:
		return left + " on the left"
	case f.Left == nil:
		return right + " on the right"
	}
	return left + " = " + right
}

// layOut returns a line for each field, and then for the columns that are in none.
func layOut(fields []link.Field, sides [2]Table) (lines []line) {
	shown := [2][]bool{make([]bool, len(sides[0].Columns)), make([]bool, len(sides[1].Columns))}
	add := func(f link.Field, ignored bool) {
		l := line{Name: FieldName(f), Weight: f.Weight, Ignored: ignored}
		for side, names := range [2][]string{f.Left, f.Right} {
			for _, name := range names {
				for c, own := range sides[side].Columns {
					if own == name && !shown[side][c] {
						l.columns[side] = append(l.columns[side], c)
						shown[side][c] = true
						break
					}
				}
			}
		}
		lines = append(lines, l)
	}
	for _, f := range fields {
		add(f, false)
	}
	for side, t := range sides {
		for c, name := range t.Columns {
			if !shown[side][c] && (t.Preview == nil || name != "hash") {
				add(link.Field{Left: []string{name}, Right: []string{name}}, true)
			}
		}
	}
	return lines
}

func show(p link.Pair, lines []line, sides [2]Table) pair {
	shown := pair{Score: p.Score, Rows: [2]int{p.Left, p.Right}}
	for _, l := range lines {
		var texts [2]string
		for side, columns := range l.columns {
			var cells []string
			for _, c := range columns {
				cells = append(cells, sides[side].Rows[shown.Rows[side]][c])
			}
			texts[side] = strings.TrimSpace(strings.Join(cells, " "))
		}
		if texts != [2]string{} {
			l.Cells = compare(texts, !l.Ignored)
			shown.Lines = append(shown.Lines, l)
		}
	}
	for side, t := range sides {
		if t.Preview == nil {
			continue
		}
		// A photo that has gone since it was read is shown by its path alone.
		if preview, err := t.Preview(shown.Rows[side]); err == nil {
			shown.Photo[side] = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(preview))
		}
	}
	return shown
}
