package report

import (
	"bytes"
	"strings"

	"github.com/rivo/uniseg"
)

// widest is the most that a column is padded to. A longer cell shifts its own row alone.
const widest = 100

// align lays out rows of cells that are separated by tabs. The columns only ever
// widen, so that a table can be written in parts. Package tabwriter would take
// each character to be one place wide.
func align(columns []Column, rows string) (aligned []byte) {
	var table [][]string
	for row := range strings.Lines(rows) {
		cells := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		for i, cell := range cells {
			if width := uniseg.StringWidth(cell); width <= widest {
				columns[i].width = max(columns[i].width, width)
			}
		}
		table = append(table, cells)
	}
	for _, cells := range table {
		for i, cell := range cells {
			padding := strings.Repeat(" ", max(columns[i].width-uniseg.StringWidth(cell), 0))
			if columns[i].numeric {
				cell, padding = padding, cell
			}
			aligned = append(aligned, cell+padding+"  "...)
		}
		aligned = append(bytes.TrimRight(aligned, " "), '\n')
	}
	return aligned
}
