package main

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/nearby-go/nearby/internal/records"
)

// typewriter undoes what word processors and web pages do to spaces and punctuation.
var typewriter = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "‑", "-", "–", "-", "—", "-")

var folder = cases.Fold()

func isASCII(s string) bool {
	var all uint64
	for ; len(s) >= 8; s = s[8:] {
		all |= binary.LittleEndian.Uint64([]byte(s[:8]))
	}
	for i := range len(s) {
		all |= uint64(s[i])
	}
	return all&0x8080808080808080 == 0
}

func compose(text string) string {
	if isASCII(text) {
		return text
	}
	return norm.NFC.String(text)
}

// text joins the cells that are not empty with spaces.
func (r *recipe) text(cells []string) string {
	text := cells[0]
	for _, cell := range cells[1:] {
		if text != "" && cell != "" {
			text += " "
		}
		text += cell
	}
	switch ascii := isASCII(text); {
	case ascii && r.IgnoreCase:
		return strings.ToLower(text)
	case ascii:
		return text
	case r.IgnoreCase:
		text = compose(folder.String(text))
	}
	return typewriter.Replace(text)
}

func endsWord(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func isList(cell string) bool { return strings.HasPrefix(cell, "[") }

// A cellError blames one of the compared cells.
type cellError struct {
	cell int
	error
}

func parseVector[F float32 | float64](j *job) func(*source, []string) ([]F, error) {
	var numbers []float64
	return func(s *source, cells []string) ([]F, error) {
		numbers = numbers[:0]
		for i, cell := range cells {
			var err error
			if isList(cell) || s.text.Format == records.Lines || len(cells) == 1 && j.Metric == "haversine" {
				numbers, err = s.numbers.AppendList(numbers, cell)
			} else {
				numbers = append(numbers, 0)
				numbers[len(numbers)-1], err = s.numbers.Parse(cell, s.text.Separator)
			}
			if err != nil {
				return nil, cellError{i, err}
			}
		}
		v := make([]F, len(numbers))
		for i, x := range numbers {
			v[i] = F(x)
		}
		return v, j.checkDim(s, len(v))
	}
}

func (j *job) checkMatrix(s *source) error {
	if m := s.matrix; m.Len == 0 {
		return nil
	} else if m.OneAxis && j.Size > 1 && s != j.data {
		m.Len, m.Dim = 1, m.Len // one query
	}
	if err := j.checkDim(s, s.matrix.Dim); err != nil {
		return fmt.Errorf("vector 0: %w", err)
	}
	return nil
}

func (r *recipe) checkDim(s *source, dim int) error {
	if r.Size == 0 {
		r.Size = dim
	}
	switch {
	case dim == r.Size:
		return nil
	case s.unit == "query" && dim == 1:
		return fmt.Errorf("it is one number, not %d; write a query as one argument, such as 48.86,2.35", r.Size)
	case r.Metric == "haversine":
		return fmt.Errorf("it has %d numbers, not a latitude and a longitude", dim)
	}
	return fmt.Errorf("it has %d numbers, but the data's first vector has %d", dim, r.Size)
}
