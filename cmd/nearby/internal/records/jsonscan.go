package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// A jsonScanner cuts text into JSON values. A [json.Decoder] would know neither
// their lines nor a limit on their size.
type jsonScanner struct {
	*text
	line, column int // of the next byte, from 1 and from 0
	start        int // the line of the last value
	value        []byte
}

// advance notes a byte that has been read.
func (s *jsonScanner) advance(c byte) {
	if c == '\n' {
		s.line, s.column = s.line+1, 0
	} else if utf8.RuneStart(c) {
		s.column++
	}
}

func (s *jsonScanner) discard(n int) {
	for range n {
		c, _ := s.ReadByte() // it has been seen
		s.advance(c)
	}
}

// between has what may stand between values: also a byte-order mark, and the record separator of RFC 7464.
const between = " \t\r\n,\x1e\ufeff"

// peek returns the first byte of the next value. If empty lines are rows, it may be such a line's end.
func (s *jsonScanner) peek(emptyLines bool) (byte, error) {
	for {
		next, err := s.Peek(1)
		if err != nil {
			return 0, err
		}
		isEmptyLine := next[0] == '\n' && s.line > s.start
		if strings.IndexByte(between, next[0]) < 0 || emptyLines && isEmptyLine {
			return next[0], nil
		}
		s.discard(1)
	}
}

// scan reads the value that starts at the next byte.
func (s *jsonScanner) scan(oneLine bool) (string, error) {
	line, column := s.line, s.column
	err := s.readBalanced(oneLine)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	s.start = line
	value := string(s.value)
	if !isText(value) || s.Encoding != "" {
		if err := check(value, s.Encoding, line, column); err != nil {
			return "", err
		}
	}
	if json.Valid(s.value) { // gjson.Valid overflows the stack on deep nesting
		return value, nil
	}
	e, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(s.value, new(any)))
	if len(value) > MaxLine && int(e.Offset) >= len(value) {
		return "", tooLong(line, "JSON value")
	}
	for _, c := range s.value[:min(int(e.Offset), len(value))] {
		if c == '\n' {
			line, column = line+1, 0
		} else if utf8.RuneStart(c) {
			column++
		}
	}
	return "", fmt.Errorf("line %d, character %d: this is not JSON: %w", line, column, e)
}

// readBalanced reads at least a byte, and on until all brackets and quotes are closed.
func (s *jsonScanner) readBalanced(oneLine bool) error {
	s.value = s.value[:0]
	var depth int
	var inString, escaped bool
	for len(s.value) <= MaxLine {
		c, err := s.ReadByte()
		if err != nil {
			return err
		}
		endsScalar := depth == 0 && !inString && len(s.value) > 0 && strings.IndexByte(" \t\r\n,]}", c) >= 0
		if endsScalar || c == '\n' && (oneLine || inString) {
			return s.UnreadByte()
		}
		s.advance(c)
		s.value = append(s.value, c)
		switch {
		case escaped:
			escaped = false
		case c == '"':
			inString = !inString
		case inString:
			escaped = c == '\\'
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
		if depth <= 0 && !inString && (c == ']' || c == '}' || c == '"') {
			break
		}
	}
	return nil
}
