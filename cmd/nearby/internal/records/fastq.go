package records

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// openFASTQ reads records of a line "@name", letters, a line "+", and a quality for each letter.
func openFASTQ(t *text) (*table.Stream, error) {
	at := t.cursor()
	s := at.stream(sequenceHead("name", "sequence", "quality"), t.Prompt)
	s.Next = func() ([]table.Cell, error) {
		name, err := at.nextFilled()
		if err != nil {
			return nil, err
		}
		s.Place = at.number
		if name[0] != '@' {
			return nil, fmt.Errorf(`line %d: a FASTQ record starts with "@"; skip a title with --skip`, s.Place)
		}
		letters, err := readSequence(&at, '+')
		if err != nil {
			return nil, err
		}
		quality, err := readQuality(&at, len(letters))
		if errors.Is(err, io.EOF) || err == nil && len(quality) != len(letters) {
			return nil, fmt.Errorf("line %d: the record does not have a quality for each of its %d letters", s.Place, len(letters))
		}
		return []table.Cell{{Text: strings.TrimSpace(name[1:])}, {Text: letters}, {Text: quality}}, err
	}
	return s, nil
}

// readQuality reads the line "+" and what follows. A line of qualities may start
// with "@", so only their number tells where they end.
func readQuality(at *cursor, letters int) (string, error) {
	var quality strings.Builder
	_, err := at.nextFilled()
	for err == nil && quality.Len() < letters {
		var line string
		line, err = at.nextFilled()
		quality.WriteString(line)
	}
	return quality.String(), err
}
