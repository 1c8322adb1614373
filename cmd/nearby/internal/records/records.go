// Package records reads text files and workbooks as tables: plain lines,
// delimited text, JSON, sequences, word vectors and xlsx.
//
// It skips empty rows and the space around cells. Rows from a slow pipe come at
// once. An error names the line, and the command's flag that mends it.
package records

import (
	"errors"
	"io"
	"regexp"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// The openers of the text formats. Text tells the format from the first lines.
var (
	Text        = textual(openAny)
	Lines       = textual(openLines)
	CSV         = textual(openCSV)
	JSON        = textual(openJSON)
	FASTA       = textual(openFASTA)
	FASTQ       = textual(openFASTQ)
	WordVectors = textual(openWordVectors)
)

// textual makes an opener of a function that returns [io.EOF] for an empty text.
func textual(open func(*text) (*table.Stream, error)) table.Opener {
	return func(source table.Source, o table.Options) (table.Reader, error) {
		t, err := decode(source.Reader, o)
		if err != nil {
			return nil, err
		}
		s, err := open(t)
		if errors.Is(err, io.EOF) {
			s = empty()
		} else if err != nil {
			return nil, err
		}
		s.Unit = "line"
		s.Plain = true
		return s, nil
	}
}

func empty() *table.Stream { return table.Of(table.Head{}, nil) }

// starts lists the formats that their first characters tell.
var starts = []struct {
	name    string
	pattern *regexp.Regexp
	open    func(*text) (*table.Stream, error)
}{
	{"fasta", regexp.MustCompile(`^\s*>`), openFASTA},
	{"fastq", regexp.MustCompile(`^\s*@.*\n[A-Za-z.\r]+\n\+`), openFASTQ},
	{"json", regexp.MustCompile(`^\s*(\{\s*"|\[\s*(\{|"[^"]*"\s*[,\]]|\[\s*[-\d"])|[\[{]\s*$)`), openJSON},
}

// openAny takes text for a table only if a header has the wanted columns, or the options insist.
func openAny(t *text) (*table.Stream, error) {
	head := t.head()
	for _, format := range starts {
		if format.pattern.Match(head[:min(len(head), startBytes)]) {
			return format.open(t)
		}
	}
	at := t.cursor()
	if t.Insist || len(t.Wanted) > 0 {
		h, err := findHeader(at, t.Options, t.Insist || !t.Prompt)
		if err != nil {
			return nil, err
		}
		// A list of words may well have a column's name below its first line.
		if t.Insist || h.matches == len(t.Wanted) && (h.names > 1 || h.title == 0) {
			return newCSV(h, t.Options)
		}
	}
	if t.Vectors && hasWordVectors(at, t.Prompt) {
		return newWordVectors(at, t.Prompt)
	}
	list := newList(at, t.Options)
	return list, findTitle(list)
}

// startBytes is enough for the first three lines of FASTQ, unless its reads are long.
const startBytes = 4 << 10
