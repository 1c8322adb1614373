package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// A text is a file as UTF-8, after the lines that are skipped.
type text struct {
	*bufio.Reader
	table.Options // Encoding is empty for UTF-8
}

func decode(source *bufio.Reader, o table.Options) (*text, error) {
	named, err := findEncoding(o.Encoding)
	if err != nil {
		return nil, err
	}
	if named == unicode.UTF8 { // its decoder would hide bad bytes
		named, o.Encoding = encoding.Nop, ""
	}
	t := &text{source, o}
	// BOMOverride waits for three bytes, which a query may not have.
	if first, _ := source.Peek(1); string(first) >= "\xef" {
		t.Reader = bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(named.NewDecoder())), source.Size())
	} else if named != encoding.Nop {
		t.Reader = bufio.NewReaderSize(transform.NewReader(source, named.NewDecoder()), source.Size())
	}
	if err := t.skip(); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return t, refuseBinary(t.head())
}

// findEncoding knows the names of the web and of IANA, also as Python spells them.
func findEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	dashed := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "-sig")
	number := strings.TrimPrefix(dashed, "cp")
	last := max(strings.LastIndex(dashed, "-"), 0)
	joined := dashed[:last] + strings.TrimPrefix(dashed[last:], "-")
	for _, spelling := range []string{name, dashed, joined, "x-" + dashed, "windows-" + number, "ms" + number} {
		if found, err := htmlindex.Get(spelling); err == nil {
			return found, nil
		}
		if found, _ := ianaindex.IANA.Encoding(spelling); found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("--encoding %q is unknown; some are windows-1252, macintosh, shift_jis and utf-16le", name)
}

// skip reads past the lines that the options skip.
func (t *text) skip() error {
	for lines := 0; lines < t.Skip; {
		c, err := t.ReadByte()
		if err != nil {
			return err
		}
		switch c {
		case '\n':
			lines++
		case '\r':
			if next, _ := t.Peek(1); string(next) != "\n" {
				lines++
			}
		}
	}
	return nil
}

// head returns the start of the text. Under Prompt it waits only for a line that needs an answer.
func (t *text) head() []byte {
	if !t.Prompt {
		head, _ := t.Peek(t.Size())
		return head
	}
	for n := 1; ; n = t.Buffered() + 1 {
		_, err := t.Peek(n)
		head, _ := t.Peek(t.Buffered())
		line := head
		if !t.KeepEmpty {
			line = bytes.TrimLeft(head, " \t\r\n")
		}
		if err != nil || bytes.ContainsAny(line, "\r\n") {
			return head
		}
	}
}

// refuseBinary tells a file that is no text from one in an encoding that must be named.
func refuseBinary(head []byte) error {
	head = head[:min(len(head), 512)]
	var controls int
	var zeros [2]int // at even and odd places
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		} else if c < '\a' || '\r' < c && c < 0x1a {
			controls++
		}
	}
	isUTF16 := min(zeros[0], zeros[1]) == 0 && 8*max(zeros[0], zeros[1]) > len(head)
	if isUTF16 || zeros[0]+zeros[1] <= 1 && (controls == 0 || utf8.Valid(head[:bytes.LastIndexByte(head, '\n')+1])) {
		return nil
	}
	return errors.New("it is not text, nor of another format that nearby reads")
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// check returns the error of a text that may have bad bytes. It follows so many characters of a line.
func check(s, encoding string, line, column int) error {
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		column++
		switch {
		case r == 0:
			return fmt.Errorf("line %d, character %d: a NUL byte is not text; if the file is UTF-16, give --encoding utf-16le", line, column)
		case r == utf8.RuneError && size == 1:
			return fmt.Errorf("line %d, character %d: the byte %#x is not UTF-8; name the file's encoding, such as --encoding windows-1252, "+
				"or one for each of two files, such as --encoding utf-8,windows-1252", line, column, s[0])
		case r == utf8.RuneError && encoding != "": // its decoder puts this for each bad byte
			return fmt.Errorf("line %d has bytes that are not %s; give another --encoding", line, encoding)
		case r == '\n':
			line, column = line+1, 0
		}
		s = s[size:]
	}
	return nil
}
