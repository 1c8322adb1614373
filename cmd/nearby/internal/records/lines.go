package records

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// MaxLine is the most bytes in a line, a quoted row or a sequence.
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
	number int    // of the line before, from 1

	encoding string // if not empty, its decoder has put U+FFFD for each bad byte
}

// A block is the whole lines of one read. They share its memory and its checks.
type block struct {
	text     string // with LF for each line end
	isText   bool
	endsInCR bool   // so that an LF may follow
	next     *block // nil until a cursor has come so far
}

func newCursor(text io.Reader) cursor {
	source, searched := bufio.NewScanner(text), 0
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
	return cursor{source: source, block: new(block)}
}

// next returns the next line, or [io.EOF].
func (c *cursor) next() (line string, err error) {
	for c.rest == "" {
		if c.block.next == nil {
			if c.block.next, err = c.readBlock(); err != nil {
				return "", err
			}
		}
		c.block, c.rest = c.block.next, c.block.next.text
	}
	line, c.rest, _ = strings.Cut(c.rest, "\n")
	if c.number++; !c.block.isText && !isText(line) {
		return "", notText(line, c.number)
	} else if c.encoding != "" && strings.Contains(line, "\ufffd") {
		return "", fmt.Errorf("line %d has bytes that are not %s; give another --encoding", c.number, c.encoding)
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
		if line = strings.TrimSpace(line); line != "" || err != nil {
			return line, err
		}
	}
}

// ready reports whether next can do without reading.
func (c *cursor) ready() bool { return c.rest != "" || c.block.next != nil }

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func notText(line string, number int) error {
	for column := 1; ; column++ {
		r, size := utf8.DecodeRuneInString(line)
		if r == 0 {
			return fmt.Errorf("line %d, character %d: a NUL byte is not text; if the file is UTF-16, give --encoding utf-16le", number, column)
		} else if r == utf8.RuneError && size == 1 {
			return fmt.Errorf("line %d, character %d: the byte %#x is not UTF-8; name the file's encoding, such as --encoding windows-1252, "+
				"or one for each of two files, such as --encoding utf-8,windows-1252", number, column, line[0])
		}
		line = line[size:]
	}
}
