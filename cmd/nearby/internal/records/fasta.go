package records

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func sequenceHead(columns ...string) table.Head {
	return table.Head{Columns: table.Columns(columns...), Item: "sequence", Metric: "levenshtein", Fixed: true, Caseless: true}
}

// openFASTA reads records of a line ">name", and then lines of letters.
func openFASTA(t *text) (*table.Stream, error) {
	at := t.cursor()
	s := at.stream(sequenceHead("name", "sequence"), t.Prompt)
	s.Next = func() ([]table.Cell, error) {
		name, err := at.nextFilled()
		for err == nil && name[0] == ';' {
			name, err = at.nextFilled()
		}
		if err != nil {
			return nil, err
		}
		s.Place = at.number
		if name[0] != '>' {
			return nil, fmt.Errorf(`line %d: a FASTA record starts with ">"; skip a title with --skip`, s.Place)
		}
		letters, err := readSequence(&at, '>')
		return []table.Cell{{Text: strings.TrimSpace(name[1:])}, {Text: letters}}, err
	}
	return s, nil
}

// readSequence reads lines of letters, up to one that starts with a mark.
func readSequence(at *cursor, mark byte) (string, error) {
	var letters strings.Builder
	first := at.number
	for {
		before := *at
		line, err := at.nextFilled()
		switch {
		case errors.Is(err, io.EOF), err == nil && line[0] == mark:
			*at = before
			return letters.String(), nil
		case err != nil:
			return "", err
		case line[0] == ';': // a comment
			continue
		case letters.Len()+len(line) > MaxLine:
			return "", tooLong(first, "sequence")
		}
		letters.Grow(len(line))
		for i, c := range line {
			switch {
			case 'a' <= c|0x20 && c|0x20 <= 'z', c == '*', c == '-', c == '.':
				letters.WriteByte(byte(c))
			case c != ' ' && c != '\t':
				return "", fmt.Errorf("line %d, character %d: %q is no letter of a sequence; if these are no sequences, give --input lines",
					at.number, i+1, c)
			}
		}
	}
}
