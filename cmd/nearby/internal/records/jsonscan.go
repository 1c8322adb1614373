package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A jsonScanner cuts text into JSON values. A [json.Decoder] would know neither
// their lines nor a limit on their size.
type jsonScanner struct {
	*text
	position     // of the next byte
	start    int // the line of the last value
	value    []byte
}

// A position is a line, from 1, and the characters before it in that line.
type position struct{ line, column int }

// advance moves past a text, which may begin or end within a character.
func (p *position) advance(text []byte) {
	if lines := bytes.Count(text, []byte("\n")); lines > 0 {
		*p = position{line: p.line + lines}
		text = text[bytes.LastIndexByte(text, '\n')+1:]
	}
	characters := 0
	for _, c := range text {
		if utf8.RuneStart(c) {
			characters++
		}
	}
	p.column += characters
}

// discard reads past bytes that have been seen.
func (s *jsonScanner) discard(n int) {
	seen, _ := s.Peek(n)
	s.advance(seen)
	_, _ = s.Discard(n)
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
	at := s.position
	err := s.readBalanced(oneLine)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	s.start = at.line
	value := string(s.value)
	if !isText(value) || s.Encoding != "" {
		if err := check(value, s.Encoding, at.line, at.column); err != nil {
			return "", err
		}
	}
	if len(value) < maxRecursion && gjson.Valid(value) || json.Valid(s.value) {
		return value, nil
	}
	e, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(s.value, new(any)))
	if len(value) > MaxLine && int(e.Offset) >= len(value) {
		return "", tooLong(at.line, "JSON value")
	}
	at.advance(s.value[:min(int(e.Offset), len(value))])
	return "", fmt.Errorf("line %d, character %d: this is not JSON: %w", at.line, at.column, e)
}

// maxRecursion is a depth of brackets that the stack holds. Package gjson checks a value faster than package json, but recurses.
const maxRecursion = 1 << 16

// readBalanced reads at least a byte, and on until all brackets and quotes are closed.
func (s *jsonScanner) readBalanced(oneLine bool) error {
	s.value = s.value[:0]
	n := nesting{oneLine: oneLine}
	for ended := false; !ended && len(s.value) <= MaxLine; {
		if _, err := s.Peek(1); err != nil {
			return err
		}
		buffered, _ := s.Peek(s.Buffered())
		var length int
		length, ended = n.follow(buffered, len(s.value) > 0)
		s.value = append(s.value, buffered[:length]...)
		s.discard(length)
	}
	return nil
}

// A nesting is how far into its brackets and quotes a value has come.
type nesting struct {
	oneLine           bool // the value ends with its line
	depth             int
	inString, escaped bool
}

// plainBytes marks those that mean nothing to a nesting within brackets or quotes.
var plainBytes = func() (plain [256]bool) {
	for c := range plain {
		plain[c] = strings.IndexByte("\"\\\n[]{}", byte(c)) < 0
	}
	return plain
}()

// follow returns how many bytes of a text belong to the value, and whether it ends there.
func (n *nesting) follow(text []byte, begun bool) (length int, ended bool) {
	for i := 0; i < len(text); i++ {
		if n.depth == 0 && !n.inString && (begun || i > 0) && strings.IndexByte(" \t\r\n,]}", text[i]) >= 0 {
			return i, true
		}
		if (n.depth > 0 || n.inString) && !n.escaped {
			for i < len(text)-1 && plainBytes[text[i]] {
				i++
			}
		}
		c := text[i]
		switch {
		case c == '\n' && (n.oneLine || n.inString):
			return i, true
		case n.escaped:
			n.escaped = false
		case c == '"':
			n.inString = !n.inString
		case n.inString:
			n.escaped = c == '\\'
		case c == '[' || c == '{':
			n.depth++
		case c == ']' || c == '}':
			n.depth--
		}
		if n.depth <= 0 && !n.inString && (c == ']' || c == '}' || c == '"') {
			return i + 1, true
		}
	}
	return len(text), false
}
