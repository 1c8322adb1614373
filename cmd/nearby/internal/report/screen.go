package report

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/nearby-go/nearby/cmd/nearby/internal/escape"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

const (
	widest    = 100 // the most that a column is padded to; without a terminal, a longer cell shifts its own row alone
	narrowest = 6   // the least that a column is cut to
	gutter    = "  "
)

// Table aligns the columns, and rounds the command's own numbers to six digits.
// On a terminal it cuts the widest cells, and then the last columns, until a row fits.
func Table(to io.Writer, columns []table.Column, o Options) (Encoder, error) {
	s := &screen{to: to, Options: o, columns: columns, widths: make([]int, len(columns))}
	s.header = s.Append(nil, nameCells(columns))
	return s, nil
}

// A screen's columns only ever widen, so that a table can be written in parts.
// Package tabwriter would take each character to be one place wide.
type screen struct {
	to io.Writer
	Options
	columns []table.Column
	widths  []int
	header  []byte // until it is written
	cut     bool   // something was left out
}

// Append separates the cells by tabs.
func (s *screen) Append(rows []byte, row []table.Cell) []byte {
	for i, c := range row {
		if s.columns[i].Computed && c.Kind == table.Float {
			c.Text = rounded(c.Text)
		}
		rows = append(escape.OnScreen.Append(rows, c.Text), '\t')
	}
	rows[len(rows)-1] = '\n'
	return rows
}

func rounded(number string) string {
	x, _ := strconv.ParseFloat(number, 64) // the writer has formatted it
	switch size := math.Abs(x); {
	case size < 1e5:
		return strconv.FormatFloat(x, 'g', 6, 64)
	case size < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return number
}

func (s *screen) Write(rows []byte, _ bool) error {
	var lines [][]string
	for line := range strings.Lines(string(s.header) + string(rows)) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range cells {
			if width := uniseg.StringWidth(cell); width <= widest || s.Width > 0 {
				s.widths[i] = max(s.widths[i], width)
			}
		}
		lines = append(lines, cells)
	}
	s.header = nil
	widths := s.fit()
	var aligned []byte
	for _, cells := range lines {
		for i, width := range widths {
			aligned = append(aligned, s.pad(cells[i], width, s.columns[i].Computed)+gutter...)
		}
		aligned = append(bytes.TrimRight(aligned, " "), '\n')
	}
	return write(s.to, aligned)
}

// fit returns the widths of the columns that are shown.
func (s *screen) fit() []int {
	widths := slices.Clone(s.widths)
	for s.Width > 0 {
		total, longest := -len(gutter), -1
		for i, width := range widths {
			widths[i] = min(width, s.Width)
			total += widths[i] + len(gutter)
			if !s.columns[i].Computed && width > narrowest && (longest < 0 || widths[i] >= widths[longest]) {
				longest = i
			}
		}
		switch {
		case total <= s.Width:
			return widths
		case longest >= 0:
			widths[longest]--
		default:
			widths = widths[:len(widths)-1]
			s.cut = true
		}
	}
	return widths
}

func (s *screen) pad(cell string, width int, right bool) string {
	if s.Width > 0 && uniseg.StringWidth(cell) > width {
		cell = shortened(cell, width)
		s.cut = true
	}
	padding := strings.Repeat(" ", max(width-uniseg.StringWidth(cell), 0))
	if right {
		return padding + cell
	}
	return cell + padding
}

// shortened keeps both ends of a text, as the end of a path or a column's name tells the most.
func shortened(text string, width int) string {
	var clusters []string
	for g := uniseg.NewGraphemes(text); g.Next(); {
		clusters = append(clusters, g.Str())
	}
	var start, end string
	for from, to := 0, len(clusters); from < to; {
		longerStart, longerEnd := start, end
		if uniseg.StringWidth(start) <= uniseg.StringWidth(end) {
			longerStart += clusters[from]
			from++
		} else {
			to--
			longerEnd = clusters[to] + end
		}
		if uniseg.StringWidth(longerStart+"…"+longerEnd) > width {
			break
		}
		start, end = longerStart, longerEnd
	}
	return start + "…" + end
}

func (s *screen) Close() error {
	if s.cut && s.Note != nil {
		s.Note("the table is cut to fit the terminal; --select picks columns, and --format tsv writes all")
	}
	return nil
}
