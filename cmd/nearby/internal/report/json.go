package report

import (
	"io"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// JSONL writes an object on each line.
func JSONL(to io.Writer, columns []table.Column, _ Options) (Encoder, error) {
	return newJSONLines(to, columns), nil
}

type jsonLines struct {
	to   io.Writer
	keys []string // each with what comes before and after it
}

func newJSONLines(to io.Writer, columns []table.Column) jsonLines {
	j, before := jsonLines{to: to}, "{"
	for _, name := range nameCells(columns) {
		j.keys = append(j.keys, before+string(table.AppendJSON(nil, name))+":")
		before = ","
	}
	return j
}

func (j jsonLines) appendObject(rows []byte, row []table.Cell) []byte {
	for i, c := range row {
		rows = table.AppendJSON(append(rows, j.keys[i]...), c)
	}
	return append(rows, '}')
}

func (j jsonLines) Append(rows []byte, row []table.Cell) []byte {
	return append(j.appendObject(rows, row), '\n')
}

func (j jsonLines) Write(rows []byte, _ bool) error { return write(j.to, rows) }

func (jsonLines) Close() error { return nil }

// JSON writes one array of objects.
func JSON(to io.Writer, columns []table.Column, _ Options) (Encoder, error) {
	return &jsonArray{jsonLines: newJSONLines(to, columns)}, nil
}

type jsonArray struct {
	jsonLines
	started bool
}

func (j *jsonArray) Append(rows []byte, row []table.Cell) []byte {
	return j.appendObject(append(rows, ",\n"...), row)
}

func (j *jsonArray) Write(rows []byte, _ bool) error {
	if !j.started && len(rows) > 0 {
		rows[0] = '[' // in place of the first comma
		j.started = true
	}
	return write(j.to, rows)
}

func (j *jsonArray) Close() error {
	if !j.started {
		return write(j.to, []byte("[]\n"))
	}
	return write(j.to, []byte("\n]\n"))
}
