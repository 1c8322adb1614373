package records

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// A splitter cuts delimited text into cells. A quote is ordinary text, as in
// 5" disk, unless a cell starts with it. Package csv has no such mode, and no
// backslashes: its lazy mode lets a cell that is never closed swallow the rows below.
type splitter struct {
	at        cursor
	separator string // empty for runs of spaces
	quotes    string
	verbatim  bool
	width     int // the cells of the header, once it is read
	line      int // where the last row began
	cells     []table.Cell
}

// A quoteError is a quote that is misplaced or never closed.
type quoteError struct{ line, character int }

func (e quoteError) Error() string {
	where := fmt.Sprintf("line %d", e.line)
	if e.character > 0 {
		where += fmt.Sprintf(", character %d", e.character)
	}
	return where + `: a quote is misplaced or never closed; put the whole cell in quotes, and write "" for a quote within it, ` +
		`or give --quotes backslash if the file writes \", or --quotes none if quotes are plain text`
}

// split returns the cells of the next row.
func (s *splitter) split() ([]table.Cell, error) {
	line, err := s.at.next()
	if err != nil {
		return nil, err
	}
	s.line = s.at.number
	if s.quotes == "none" || s.separator == "" || s.quotes != "backslash" && !strings.Contains(line, `"`) {
		return s.splitPlain(line), nil
	}
	below := s.at
	err = s.splitQuoted(line)
	if s.separator != "\t" || s.quotes != "" {
		return s.cells, err
	}
	// Most programs write tabs with no quoting, so among those a doubtful quote is text.
	if err == nil && s.at.number > s.line && s.areRows(line, below) {
		if s.width == 1 {
			return nil, fmt.Errorf("lines %d to %d may be one quoted cell, or a row each; give --quotes double or --quotes none", s.line, s.at.number)
		}
	} else if err == nil {
		return s.cells, nil
	}
	s.at = below
	return s.splitPlain(line), nil
}

// areRows reports whether each line of the last row has all the cells of a row.
func (s *splitter) areRows(line string, below cursor) bool {
	for strings.Count(line, s.separator) == s.width-1 {
		if below.number == s.at.number {
			return true
		}
		line, _ = below.next() // it has been read once
	}
	return false
}

func (s *splitter) splitPlain(line string) []table.Cell {
	s.cells = s.cells[:0]
	if s.separator == "" {
		for cell := range strings.FieldsSeq(line) {
			s.add(cell)
		}
		return s.cells
	}
	for cell := range strings.SplitSeq(line, s.separator) {
		s.add(cell)
	}
	return s.cells
}

func (s *splitter) add(cell string) {
	if !s.verbatim {
		cell = strings.TrimSpace(table.Unguard(strings.TrimSpace(cell)))
	}
	s.cells = append(s.cells, table.Cell{Text: cell})
}

// splitQuoted reads a row, which may go on below its first line.
func (s *splitter) splitQuoted(first string) (err error) {
	s.cells = s.cells[:0]
	padding := strings.Replace(" \t\u00a0", s.separator, "", 1)
	for rest, more := first, true; more; {
		var cell string
		inner, isQuoted := strings.CutPrefix(strings.TrimLeft(rest, padding), `"`)
		if isQuoted {
			cell, rest, err = s.unquote(inner)
			if err != nil {
				return err
			}
			after := strings.TrimLeft(rest, padding)
			if after != "" && !strings.HasPrefix(after, s.separator) {
				return s.misplaced(first, rest)
			}
			rest, more = strings.CutPrefix(after, s.separator)
		} else {
			cell, rest, more = s.cut(rest, s.separator)
		}
		s.add(cell)
	}
	return nil
}

// misplaced blames the quote before the rest of a line.
func (s *splitter) misplaced(first, rest string) error {
	if s.at.number > s.line {
		return quoteError{line: s.line}
	}
	return quoteError{s.line, utf8.RuneCountInString(first[:len(first)-len(rest)])}
}

// unquote reads a cell from after its first quote, and returns what follows its last.
func (s *splitter) unquote(line string) (cell, rest string, err error) {
	var text strings.Builder
	for text.Len() <= MaxLine {
		piece, rest, found := s.cut(line, `"`)
		doubled := strings.HasPrefix(rest, `"`)
		if found && !doubled && text.Len() == 0 {
			return piece, rest, nil
		}
		text.WriteString(piece)
		switch {
		case doubled:
			text.WriteByte('"')
			line = rest[1:]
		case found:
			return text.String(), rest, nil
		default:
			text.WriteByte('\n')
			line, err = s.at.next()
		}
		if errors.Is(err, io.EOF) {
			return "", "", quoteError{line: s.line}
		} else if err != nil {
			return "", "", err
		}
	}
	return "", "", tooLong(s.line, "quoted cell")
}

// escaped has the letters that mean something else after a backslash. \N is a missing value.
var escaped = map[byte]string{'n': "\n", 'r': "\r", 't': "\t", 'N': `\N`}

// cut is [strings.Cut], which undoes backslash escapes if the file has them.
func (s *splitter) cut(line, mark string) (before, after string, found bool) {
	if s.quotes != "backslash" {
		return strings.Cut(line, mark)
	}
	var text strings.Builder
	for i := 0; i < len(line); i++ {
		if after, found := strings.CutPrefix(line[i:], mark); found {
			return text.String(), after, true
		}
		if line[i] == '\\' {
			i++
			if i == len(line) {
				break
			}
			if meaning, ok := escaped[line[i]]; ok {
				text.WriteString(meaning)
				continue
			}
		}
		text.WriteByte(line[i])
	}
	return text.String(), "", false
}
