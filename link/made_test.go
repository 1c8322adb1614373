package link_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/link"
)

// table parses lines of cells that are parted by |. The first line names the columns.
func table(text string) link.Table {
	var rows [][]string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		rows = append(rows, strings.Split(strings.Trim(line, "\t\n"), "|"))
	}
	return link.Table{Columns: rows[0], Rows: rows[1:]}
}

func mustLink(t *testing.T, left, right link.Table, o link.Options) *link.Result {
	t.Helper()
	r, err := link.Tables(t.Context(), left, right, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func mustDedupe(t *testing.T, rows link.Table, o link.Options) *link.Result {
	t.Helper()
	r, err := link.Dedupe(t.Context(), rows, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// spell writes pairs as "0-1 2-0".
func spell(pairs []link.Pair) string {
	var words []string
	for _, p := range pairs {
		words = append(words, fmt.Sprint(p.Left, "-", p.Right))
	}
	return strings.Join(words, " ")
}

// A maker makes up rows.
type maker struct {
	*rand.Rand
	words []string
}

func newMaker() *maker {
	m := &maker{Rand: rand.New(rand.NewPCG(1, 2)), words: make([]string, 3000)}
	for i := range m.words {
		for range 2 + m.IntN(2) {
			m.words[i] += m.pick("b ch d f g h k l m n p r s st t v w") + m.pick("a e i o u an er il")
		}
	}
	return m
}

func (m *maker) pick(options string) string {
	words := strings.Fields(options)
	return words[m.IntN(len(words))]
}

// text returns so many words out of the first few, of which the earlier are commoner.
func (m *maker) text(count, few int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = m.words[m.IntN(1+m.IntN(few))]
	}
	return strings.Join(words, " ")
}

func (m *maker) date() string {
	return fmt.Sprintf("%d-%02d-%02d", 1940+m.IntN(70), 1+m.IntN(12), 1+m.IntN(28))
}

// faulty returns a copy of a row in which some cells have a typo, and a few are missing.
func (m *maker) faulty(row []string) []string {
	row = slices.Clone(row)
	for i, cell := range row {
		switch chance := m.IntN(20); {
		case chance == 0 && i > 0:
			row[i] = ""
		case chance < 4 && len(cell) > 4:
			at := m.IntN(len(cell))
			row[i] = cell[:at] + cell[at+1:]
		}
	}
	return row
}

// A kind is a sort of thing that a row stands for.
type kind struct {
	columns string
	make    func(m *maker) []string
}

var (
	people = kind{"given family street town born", func(m *maker) []string {
		return []string{m.text(1, 200), m.text(1, 2000), fmt.Sprint(1+m.IntN(99), " ", m.text(1, 1000), " road"), m.text(1, 50), m.date()}
	}}
	films = kind{"title year director genre", func(m *maker) []string {
		return []string{m.text(2+m.IntN(3), 1000), fmt.Sprint(1950 + m.IntN(70)), m.text(2, 100), m.pick("drama comedy horror")}
	}}
	citations = kind{"title authors venue year", func(m *maker) []string {
		return []string{m.text(7, 500), m.text(4, 2000), m.text(2, 5), fmt.Sprint(1990 + m.IntN(20))}
	}}
	chinese = kind{"姓名 地址", func(m *maker) []string {
		han := func(n, few int) (text string) {
			for range n {
				text += string(rune(0x4e00 + m.IntN(few)))
			}
			return text
		}
		return []string{han(1, 20) + han(2, 500), han(2, 6) + "市" + han(2, 300) + fmt.Sprint("路", m.IntN(200), "号")}
	}}
)

// A trial is two tables with the truth about them.
type trial struct {
	left, right link.Table
	partners    map[int]int // of the left rows
}

// trial makes two tables of n rows, of which so many are in both.
func (m *maker) trial(k kind, n, shared int) trial {
	columns := strings.Fields(k.columns)
	t := trial{link.Table{Columns: columns}, link.Table{Columns: columns, Rows: make([][]string, n)}, map[int]int{}}
	for i, j := range m.Perm(n) {
		t.left.Rows = append(t.left.Rows, k.make(m))
		t.right.Rows[j] = k.make(m)
		if i < shared {
			t.right.Rows[j] = m.faulty(t.left.Rows[i])
			t.partners[i] = j
		}
	}
	return t
}

// withNoise adds seven columns that say nothing about a row.
func (m *maker) withNoise(t link.Table) link.Table {
	noisy := link.Table{Columns: slices.Concat(t.Columns, strings.Fields("notes status ref amount updated agent comment"))}
	for _, row := range t.Rows {
		noise := []string{
			m.text(5, 3000), m.pick("open closed"), fmt.Sprintf("%08x", m.Uint32()), fmt.Sprintf("%.2f", 1000*m.Float64()),
			m.date(), m.text(1, 20), m.text(12, 500),
		}
		noisy.Rows = append(noisy.Rows, slices.Concat(row, noise))
	}
	return noisy
}

// both returns one table with the rows of two.
func (t trial) both() link.Table {
	return link.Table{Columns: t.left.Columns, Rows: slices.Concat(t.left.Rows, t.right.Rows)}
}

// f1 scores pairs whose right rows count from an offset.
func (t trial) f1(pairs []link.Pair, offset int) float64 {
	right := 0
	for _, p := range pairs {
		if partner, ok := t.partners[p.Left]; ok && partner == p.Right-offset {
			right++
		}
	}
	return 2 * float64(right) / float64(len(pairs)+len(t.partners))
}
