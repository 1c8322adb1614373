package records

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// sequence reads a FASTA record: a line ">name", then lines of letters.
func (r *Reader) sequence() ([]string, error) {
	name, err := r.at.nextFilled()
	for err == nil && name[0] == ';' {
		name, err = r.at.nextFilled()
	}
	if err != nil {
		return nil, err
	}
	if r.Line = r.at.number; name[0] != '>' {
		return nil, fmt.Errorf(`line %d: a FASTA record starts with ">"; skip a title with --skip`, r.Line)
	}
	var letters strings.Builder
	for {
		before := r.at
		line, err := r.at.nextFilled()
		switch {
		case errors.Is(err, io.EOF), strings.HasPrefix(line, ">"):
			r.at = before
			return []string{strings.TrimSpace(name[1:]), letters.String()}, nil
		case err != nil:
			return nil, err
		case line[0] == ';': // a comment
			continue
		case letters.Len()+len(line) > MaxLine:
			return nil, tooLong(r.Line, "sequence")
		}
		letters.Grow(len(line))
		for i, c := range line {
			switch {
			case 'a' <= c|0x20 && c|0x20 <= 'z', c == '*', c == '-', c == '.':
				letters.WriteByte(byte(c))
			case c != ' ' && c != '\t':
				return nil, fmt.Errorf("line %d, character %d: %q is no letter of a sequence; if this is not FASTA, give --input lines",
					r.at.number, i+1, c)
			}
		}
	}
}
