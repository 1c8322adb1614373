package folder

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// documents has the columns "path" and "text", in which each run of space is one space.
func (f folder) documents(paths []string) (table.Reader, error) {
	head := table.Head{Columns: table.Columns("path", "text"), Item: "text", Metric: "jaccard", Document: true}
	return f.read(head, paths, func(path string, content *os.File) ([]table.Cell, error) {
		text, err := f.text(content)
		if err != nil {
			return nil, err
		}
		if err := budget.Spend(int64(len(text))); err != nil {
			return nil, fatalError{err}
		}
		return []table.Cell{{Text: path}, {Text: text}}, nil
	})
}

func (f folder) text(content io.Reader) (string, error) {
	lines, err := records.Lines(table.Source{Reader: bufio.NewReader(content)}, table.Options{Encoding: f.Encoding, Skip: f.Skip})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for text.Len() <= records.MaxLine {
		line, err := lines.Read()
		if errors.Is(err, io.EOF) {
			return strings.TrimSpace(text.String()), nil
		} else if err != nil {
			return "", err
		}
		for word := range strings.FieldsSeq(line[0].Text) {
			text.WriteString(word)
			text.WriteByte(' ')
		}
	}
	return "", fmt.Errorf("its text is longer than the limit of %d MiB", records.MaxLine>>20)
}
