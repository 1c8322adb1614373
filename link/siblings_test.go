package link_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/link"
)

// A family is a kind of table without duplicates, whose rows come in sets of siblings.
type family struct {
	columns string
	make    func(m *maker) [][]string
}

var families = map[string]family{
	"papers of one team": {"title authors venue year", func(m *maker) [][]string {
		paper := citations.make(m)
		rows := [][]string{paper}
		if m.IntN(3) == 0 {
			rows = append(rows, []string{m.text(4, 500) + paper[0][len(paper[0])/2:], paper[1], m.text(2, 5), fmt.Sprint(1990 + m.IntN(20))})
		}
		if m.IntN(10) == 0 { // its journal version
			rows = append(rows, []string{paper[0], paper[1], m.text(2, 5), fmt.Sprint(2010 + m.IntN(3))})
		}
		return rows
	}},
	"sequels": {"title year director genre", func(m *maker) [][]string {
		film := films.make(m)
		rows := [][]string{film}
		for part := range max(m.IntN(10)-7, 0) {
			rows = append(rows, []string{film[0] + []string{" 2", " III"}[part], fmt.Sprint(2020 + part), film[2], film[3]})
		}
		return rows
	}},
	"food courts": {"name street town phone", func(m *maker) (rows [][]string) {
		site := []string{fmt.Sprint(1+m.IntN(999), " ", m.text(1, 100), " road"), m.text(1, 5), fmt.Sprint(2e6 + m.IntN(7e6))}
		for range max(m.IntN(12)-9, 1) {
			rows = append(rows, slices.Concat([]string{m.text(2, 3000)}, site))
		}
		return rows
	}},
	"titles that hold each other": {"title", func(m *maker) [][]string {
		return [][]string{{m.text(2+m.IntN(2), 250)}}
	}},
	"flights": {"date origin destination distance", func(m *maker) [][]string {
		from, to := m.IntN(1+m.IntN(40)), m.IntN(1+m.IntN(40))
		return [][]string{{m.date(), m.words[from], m.words[to], fmt.Sprint(100 + 41*from + to*to)}}
	}},
	"a census": {"job sex year count", func(m *maker) (rows [][]string) {
		job := m.words[m.IntN(3000)] + " " + m.pick("worker maker clerk")
		for i := range 20 {
			rows = append(rows, []string{job, []string{"men", "women"}[i%2], fmt.Sprint(1900 + i/2*10), fmt.Sprint(max(m.IntN(900)-400, 0))})
		}
		return rows
	}},
}

// unique makes about n rows of a family, of which no two have the same words.
func (m *maker) unique(f family, n int) link.Table {
	t := link.Table{Columns: strings.Fields(f.columns)}
	seen := map[string]bool{}
	for len(t.Rows) < n {
		for _, row := range f.make(m) {
			words := slices.Sorted(strings.FieldsSeq(strings.Join(row, " ")))
			key := fmt.Sprint(slices.Compact(words))
			if !seen[key] {
				t.Rows = append(t.Rows, row)
			}
			seen[key] = true
		}
	}
	return t
}

func TestSiblingsAreNoDuplicates(t *testing.T) {
	for name, f := range families {
		if testing.Short() && name != "sequels" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			rows := newMaker().unique(f, 800)
			for _, p := range mustDedupe(t, rows, link.Options{}).Pairs {
				t.Errorf("it joined %q and %q", rows.Rows[p.Left], rows.Rows[p.Right])
			}
		})
	}
}

func TestDuplicatesAmongSiblings(t *testing.T) {
	const copies = 60
	for _, name := range []string{"papers of one team", "sequels", "food courts"} {
		t.Run(name, func(t *testing.T) {
			m := newMaker()
			made := trial{left: m.unique(families[name], 800), partners: map[int]int{}}
			for i, row := range m.Perm(800)[:copies] {
				made.right.Rows = append(made.right.Rows, m.faulty(made.left.Rows[row]))
				made.partners[row] = i
			}
			r := mustDedupe(t, made.both(), link.Options{})
			if f1 := made.f1(r.Pairs, len(made.left.Rows)); f1 < 0.85 {
				t.Errorf("%d joins have an F1 of %.3f at the cut %v", len(r.Pairs), f1, r.Cut)
			}
		})
	}
}

// A few are, where a team's papers happen to be of about one year.
func TestSiblingsAreNotLinked(t *testing.T) {
	const half = 500
	for _, name := range []string{"papers of one team", "sequels", "food courts"} {
		t.Run(name, func(t *testing.T) {
			m := newMaker()
			all := m.unique(families[name], 2*half)
			halves := [2]link.Table{{Columns: all.Columns}, {Columns: all.Columns}}
			for i, row := range m.Perm(2 * half) {
				halves[i%2].Rows = append(halves[i%2].Rows, all.Rows[row])
			}
			if r := mustLink(t, halves[0], halves[1], link.Options{}); len(r.Pairs) > half/40 {
				t.Errorf("there are %d links at the cut %v", len(r.Pairs), r.Cut)
			}
		})
	}
}

func TestRewordedDuplicatesShareACode(t *testing.T) {
	const n = 200
	m := newMaker()
	made := trial{left: link.Table{Columns: []string{"name"}}, partners: map[int]int{}}
	for i := range n {
		product := fmt.Sprintf("%s %c%c-%d %s", m.text(1, 20), 'A'+m.IntN(26), 'A'+m.IntN(26), 100+m.IntN(900), m.text(2, 500))
		made.left.Rows = append(made.left.Rows, []string{product + " " + m.text(1, 100)})
		made.right.Rows = append(made.right.Rows, []string{m.text(1, 100) + " " + product})
		made.partners[i] = i
	}
	if f1 := made.f1(mustDedupe(t, made.both(), link.Options{}).Pairs, n); f1 < 0.95 {
		t.Errorf("the F1 is %.3f", f1)
	}
}

func TestUnrelatedColumnsAreNotPaired(t *testing.T) {
	m := newMaker()
	r := mustLink(t, m.trial(people, 500, 0).left, m.trial(films, 500, 0).left, link.Options{})
	for _, f := range r.Fields {
		if f.Left != nil && f.Right != nil {
			t.Errorf("it paired %v with %v", f.Left, f.Right)
		}
	}
	if len(r.Pairs) > 0 {
		t.Errorf("it linked %v", r.Pairs)
	}
}
