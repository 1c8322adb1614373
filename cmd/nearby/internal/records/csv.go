package records

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func openCSV(t *text) (*table.Stream, error) {
	h, err := findHeader(t.cursor(), t.Options, true)
	if err != nil {
		return nil, err
	}
	return newCSV(h, t.Options)
}

// A textHeader is a header, and a splitter that is about to read it.
type textHeader struct {
	header
	splitter
}

func newCSV(h textHeader, o table.Options) (*table.Stream, error) {
	if h.names == 0 {
		return nil, io.EOF
	}
	s := &h.splitter
	s.verbatim = o.Verbatim && o.NoHeader
	raw := s.at.stream(table.Head{Unit: "line", Title: h.title, Separator: ' '}, o.Prompt)
	if s.separator != "" {
		raw.Separator = []rune(s.separator)[0]
	}
	raw.Next = func() ([]table.Cell, error) {
		cells, err := s.split()
		raw.Place = s.line
		if s.width == 0 {
			s.width = len(cells)
			s.verbatim = o.Verbatim
		}
		return cells, err
	}
	return newGrid(raw, o)
}

var excelSeparator = regexp.MustCompile(`^"?(?i:sep)=([,;|\t])"?$`)

// findHeader looks for the first line with all the wanted columns, or else the best.
// Unless it may wait, it looks among the lines that have come.
func findHeader(at cursor, o table.Options, wait bool) (best textHeader, err error) {
	title := 0
	for filled, first := 0, true; filled < maxTitle && at.offset < maxSample && (wait || first || at.ready()); first = false {
		start := at
		line, err := at.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return best, err
		}
		if m := excelSeparator.FindStringSubmatch(line); m != nil {
			if o.Separator == 0 {
				o.Separator = rune(m[1][0])
			}
			continue
		}
		h := tryHeader(start, line, o, wait)
		h.title = title
		switch {
		case h.names == 0:
			continue
		case h.settles(o):
			return h, nil
		case h.rank() > best.rank():
			best = h
		}
		filled++
		title = at.number
	}
	return best, nil
}

// tryHeader takes the line at start for a header.
func tryHeader(start cursor, line string, o table.Options, wait bool) textHeader {
	s := splitter{at: start, quotes: o.Quotes, separator: string(o.Separator)}
	if o.Separator == 0 {
		s.separator = separatorAt(start, line, o, wait)
	}
	trial := s
	if !wait && strings.Count(line, `"`)%2 == 1 {
		trial.quotes = "none" // the quote might never be closed
	}
	cells, err := trial.split()
	if err != nil { // a title may have a stray quote
		cells = trial.splitPlain(strings.ReplaceAll(line, `"`, ""))
	}
	return textHeader{judge(cells, o), s}
}

var quotedText = regexp.MustCompile(`"[^"]*("|$)`)

// separatorAt prefers the separators that are least likely to be part of a name.
func separatorAt(start cursor, line string, o table.Options, wait bool) string {
	const nameLines = 10 // that a quoted name may span
	row := line
	if strings.Count(line, `"`)%2 == 1 {
		for _, below := range start.sample(nameLines, wait)[1:] {
			row += below
			if strings.Count(row, `"`)%2 == 0 {
				break
			}
		}
	}
	row = quotedText.ReplaceAllString(row, "x")
	for _, text := range []string{strings.TrimSpace(row), row} {
		for _, separator := range "\t;,|" {
			if strings.ContainsRune(text, separator) {
				return string(separator)
			}
		}
	}
	if o.Insist && strings.Contains(strings.TrimSpace(row), " ") && hasSpacedColumns(start.sample(table.SampleRows, wait), o) {
		return ""
	}
	return ","
}

// hasSpacedColumns reports lines with equally many words, and a number among
// them in the same place, as in a list of words with their counts.
func hasSpacedColumns(lines []string, o table.Options) bool {
	if len(lines) < 2 || !o.NoHeader && judge([]table.Cell{{Text: lines[0]}}, o).matches > 0 {
		return false
	}
	numeric := slices.Repeat([]bool{true}, len(strings.Fields(lines[0])))
	if !o.NoHeader {
		lines = lines[1:]
	}
	for _, line := range lines {
		words := strings.Fields(line)
		if len(words) != len(numeric) {
			return false
		}
		for i, word := range words {
			_, err := new(Numbers).Parse(word, ' ')
			numeric[i] = numeric[i] && err == nil
		}
	}
	return slices.Contains(numeric, true)
}
