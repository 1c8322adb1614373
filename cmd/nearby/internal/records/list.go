package records

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func listHead() table.Head {
	return table.Head{Columns: table.Columns("text"), Item: "text", Fixed: true, Lines: true}
}

// FromStrings returns a list with a row for each string, numbered from 0.
func FromStrings(unit string, texts []string) table.Reader {
	head := listHead()
	head.Unit = unit
	head.Plain = true
	var rows [][]table.Cell
	for _, text := range texts {
		rows = append(rows, []table.Cell{{Text: strings.TrimSpace(text)}})
	}
	return table.Of(head, rows)
}

func openLines(t *text) (*table.Stream, error) { return newList(t.cursor(), t.Options), nil }

// newList takes each line as a row.
func newList(at cursor, o table.Options) *table.Stream {
	s := at.stream(listHead(), o.Prompt)
	row := make([]table.Cell, 1)
	s.Next = func() ([]table.Cell, error) {
		for {
			line, err := at.next()
			row[0].Text = strings.TrimSpace(line)
			s.Place = at.number
			if row[0].Text != "" || o.KeepEmpty || err != nil {
				return row, err
			}
		}
	}
	return s
}

// titleLines is the most lines that a title above a list is thought to have.
const titleLines = 3

// findTitle suspects a title in first lines that stand apart from the rest of a
// list: only they are above an empty line, or have several words.
func findTitle(list *table.Stream) error {
	rows := list.Peek(table.SampleRows)
	for _, row := range rows[:min(len(rows), titleLines+1)] {
		for _, format := range starts {
			if row.Place > rows[0].Place && format.pattern.MatchString(row.Cells[0].Text) && len(row.Cells[0].Text) > 1 {
				return fmt.Errorf("line %d looks like the start of %s below a title; skip that with --skip, or give --input lines", row.Place, format.name)
			}
		}
	}
	hasSpace := func(row table.Row) bool { return strings.Contains(row.Cells[0].Text, " ") }
	for n := 1; n <= titleLines && n+3 <= len(rows); n++ {
		last := len(rows) - 1
		apart := rows[n].Place > rows[n-1].Place+1 && rows[last].Place-rows[n].Place == last-n
		if apart || hasSpace(rows[0]) && !slices.ContainsFunc(rows[n:], hasSpace) {
			list.Title = rows[n-1].Place
			break
		}
	}
	return nil
}
