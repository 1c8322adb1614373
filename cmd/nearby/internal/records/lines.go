package records

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// MaxLine is the most bytes in a line, a quoted row, a JSON value or a sequence.
const MaxLine = 16 << 20

func tooLong(line int, what string) error {
	return fmt.Errorf("line %d: the %s is longer than the limit of %d MiB", line, what, MaxLine>>20)
}

// A cursor is a place among the lines of a text, which end in LF, CRLF or CR.
// To look ahead, move a copy. A cursor reads only when it has no whole line left.
type cursor struct {
	source *bufio.Scanner
	block  *block
	rest   string // of the block
	offset int    // the bytes before
	number int    // of the line before, from 1

	encoding string // empty for UTF-8
}

// A block is the whole lines of one read. They share its memory and its checks.
type block struct {
	text     string // with LF for each line end
	isText   bool
	endsInCR bool   // so that an LF may follow
	next     *block // nil until a cursor has come so far
}

// cursor takes over the text, and returns its start.
func (t *text) cursor() cursor {
	source, searched := bufio.NewScanner(t.Reader), 0
	source.Buffer(make([]byte, 16<<10), MaxLine+1)
	source.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := searched + bytes.LastIndexAny(data[searched:], "\r\n") + 1
		if atEOF {
			end = len(data)
		}
		if end == searched && (!atEOF || end == 0) {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return end, data[:end], nil
	})
	return cursor{source: source, block: new(block), number: t.Skip, encoding: t.Encoding}
}

// next returns the next line, or [io.EOF].
func (c *cursor) next() (line string, err error) {
	for c.rest == "" {
		if c.block.next == nil {
			c.block.next, err = c.readBlock()
			if err != nil {
				return "", err
			}
		}
		c.block = c.block.next
		c.rest = c.block.text
	}
	line, c.rest, _ = strings.Cut(c.rest, "\n")
	c.number++
	c.offset += len(line)
	if !c.block.isText || c.encoding != "" {
		if err := check(line, c.encoding, c.number, 0); err != nil {
			return "", err
		}
	}
	return strings.TrimPrefix(line, "\ufeff"), nil // files that were put together have a byte-order mark each
}

func (c *cursor) readBlock() (*block, error) {
	more := c.source.Scan()
	if err := c.source.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, tooLong(c.number+1, "line")
	} else if err != nil || !more {
		return nil, cmp.Or(err, io.EOF)
	}
	raw := c.source.Text()
	text := strings.ReplaceAll(strings.ReplaceAll(raw, "\r\n", "\n"), "\r", "\n")
	if c.block.endsInCR && raw[0] == '\n' {
		text = text[1:]
	}
	return &block{text: text, isText: isText(text), endsInCR: strings.HasSuffix(raw, "\r")}, nil
}

// nextFilled returns the next line that is not blank, without the space around it.
func (c *cursor) nextFilled() (string, error) {
	for {
		line, err := c.next()
		line = strings.TrimSpace(line)
		if line != "" || err != nil {
			return line, err
		}
	}
}

// ready reports whether next can do without reading.
func (c *cursor) ready() bool { return c.rest != "" || c.block.next != nil }

// maxSample is the bytes after which no further line is looked at.
const maxSample = 1 << 20

// sample returns up to n of the next lines that are not blank. Unless it may wait, it takes those that have come.
func (c cursor) sample(n int, wait bool) (lines []string) {
	end := c.offset + maxSample
	for first := true; len(lines) < n && c.offset < end && (wait || first || c.ready()); first = false {
		line, err := c.next()
		if err != nil {
			break
		}
		if line := strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// stream returns a reader of the rows that follow the cursor.
func (c *cursor) stream(head table.Head, prompt bool) *table.Stream {
	s := &table.Stream{Head: head}
	if prompt {
		s.Ready = c.ready
	}
	return s
}
