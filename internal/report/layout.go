package report

import (
	"bytes"
	"strings"

	"github.com/rivo/uniseg"
)

// widest is the most that a column is padded to. A longer cell shifts its own row alone.
const widest = 100

// A layout aligns a table. Its columns only ever widen, so that it can be written in parts.
type layout struct {
	widths  []int
	numeric []bool // aligned on the right
}

func newLayout(columns int) layout { return layout{make([]int, columns), make([]bool, columns)} }

// align lays out rows of cells that are separated by tabs.
func (l *layout) align(rows []byte) (aligned []byte) {
	var table [][]string
	for row := range strings.Lines(string(rows)) {
		cells := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		for i, cell := range cells {
			if width := uniseg.StringWidth(cell); width <= widest {
				l.widths[i] = max(l.widths[i], width)
			}
		}
		table = append(table, cells)
	}
	for _, cells := range table {
		for i, cell := range cells {
			padding := strings.Repeat(" ", max(l.widths[i]-uniseg.StringWidth(cell), 0))
			if l.numeric[i] {
				cell, padding = padding, cell
			}
			aligned = append(aligned, cell+padding+"  "...)
		}
		aligned = append(bytes.TrimRight(aligned, " "), '\n')
	}
	return aligned
}
