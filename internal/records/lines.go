package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/nearby-go/nearby/internal/huge"
)

// MaxLine is the most bytes in a line, a quoted row or a sequence.
const MaxLine = 16 << 20

func tooLong(line int, what string) error {
	return fmt.Errorf("line %d: the %s is longer than the limit of %d MiB", line, what, MaxLine>>20)
}

// lines splits text at LF, CRLF and CR. It reads only when it has no whole line
// left, and its lines share a few large blocks, since fresh memory in small pages
// costs more than all the rest.
type lines struct {
	source  io.Reader
	err     error    // what the source said last
	partial []byte   // the start of a line, in what is left of a block
	room    int      // the size of that block
	whole   string   // lines that end in LF
	suspect bool     // whether one of them is not text
	afterCR bool     // whether the last byte read was a CR
	back    []string // lines to return again
	number  int      // of the line returned last, from 1
}

func (l *lines) next() (line string, err error) {
	if len(l.back) > 0 {
		line, l.back = l.back[0], l.back[1:]
		l.number++
		return line, nil
	}
	for l.whole == "" {
		if err := l.fill(); err != nil {
			return "", err
		}
	}
	end := strings.IndexByte(l.whole, '\n')
	line, l.whole = l.whole[:end], l.whole[end+1:]
	l.number++
	switch {
	case len(line) > MaxLine:
		return "", tooLong(l.number, "line")
	case l.suspect && !isText(line):
		return "", notText(line, l.number)
	}
	return line, nil
}

// nextFilled returns the next line that is not blank, without the space around it.
func (l *lines) nextFilled() (string, error) {
	for {
		line, err := l.next()
		if line = strings.TrimSpace(line); line != "" || err != nil {
			return line, err
		}
	}
}

// ready reports whether next can do without reading.
func (l *lines) ready() bool { return len(l.back) > 0 || l.whole != "" }

// unread takes back the last lines that next returned.
func (l *lines) unread(last ...string) {
	l.back, l.number = append(last, l.back...), l.number-len(last)
}

func (l *lines) fill() error {
	switch {
	case len(l.partial) > MaxLine:
		return tooLong(l.number+1, "line")
	case errors.Is(l.err, io.EOF) && len(l.partial) > 0:
		l.partial = append(l.partial, '\n')
		l.take(len(l.partial))
		return nil
	case l.err != nil:
		return l.err
	}
	old := len(l.partial)
	if old == cap(l.partial) {
		l.room = min(max(4*l.room, 64<<10), 16<<20)
		l.partial = append(huge.Make[byte](max(l.room, 2*old))[:0], l.partial...)
	}
	n, err := l.source.Read(l.partial[old:cap(l.partial)])
	fresh := l.unify(l.partial[old : old+n])
	l.partial, l.err = l.partial[:old+len(fresh)], err
	if end := bytes.LastIndexByte(fresh, '\n'); end >= 0 {
		l.take(old + end + 1)
	}
	return nil
}

func (l *lines) take(n int) {
	l.whole = unsafe.String(&l.partial[0], n) // these bytes are never written again
	l.partial, l.suspect = l.partial[n:], !isText(l.whole)
}

// unify turns each line end into LF, in place.
func (l *lines) unify(text []byte) []byte {
	if !l.afterCR && bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	unified := text[:0]
	for _, c := range text {
		if c == '\r' {
			unified = append(unified, '\n')
		} else if c != '\n' || !l.afterCR {
			unified = append(unified, c)
		}
		l.afterCR = c == '\r'
	}
	return unified
}

func isText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

func notText(line string, number int) error {
	good, column := 0, 1
	for ; ; column++ {
		r, size := utf8.DecodeRuneInString(line[good:])
		if r == 0 {
			return fmt.Errorf("line %d, character %d: a NUL byte is not text; if the file is UTF-16, give --encoding utf-16le",
				number, column)
		}
		if r == utf8.RuneError && size == 1 {
			return fmt.Errorf("line %d, character %d: the byte %#x is not UTF-8; name the file's encoding, such as --encoding windows-1252, "+
				"or one for each of two files, such as --encoding utf-8,windows-1252",
				number, column, line[good])
		}
		good += size
	}
}
