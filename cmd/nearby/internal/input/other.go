package input

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// Other opens the file that is not the data. Its columns are the data's, unless others are named.
// If each row gets an answer, so does an empty line of standard input or a pipe.
func (j *Job) Other(columns []string, answersAll bool) (*File, error) {
	named := columns != nil
	if !named {
		columns = j.Columns
	}
	o := j.options(columns)
	o.Prompt = true
	o.Insist = named
	o.KeepEmpty = answersAll && (j.paths[j.other] == "-" || IsPipe(j.paths[j.other]))
	f, err := j.Open(j.other, o)
	switch {
	case err != nil:
		return nil, err
	case f.saved() != nil:
		err = j.suits(f.saved().Recipe)
	case f.Columns == nil: // an empty file
	case f.Lines && columns != nil && j.family() == texts && j.flags.Input == nil && looksSeparated(f.reader.Sample(0)):
		err = fmt.Errorf("it looks like a table, but no header has the columns %q; give --input csv, or --input lines to compare whole lines", columns)
	default:
		err = j.choose(f, columns, named)
		if err == nil {
			err = j.arrange(f)
		}
	}
	if err != nil {
		return nil, f.Blame(err)
	}
	return f, nil
}

// looksSeparated reports that three in four lines have a separator.
func looksSeparated(lines []table.Cell) bool {
	separated := 0
	for _, line := range lines {
		if strings.ContainsAny(line.Text, ",;\t|") {
			separated++
		}
	}
	return separated >= 2 && 4*separated >= 3*len(lines)
}

// Arguments returns the queries of a command line as a file.
func (j *Job) Arguments(queries []string) (*File, error) {
	for _, query := range queries {
		if !utf8.ValidString(query) {
			return nil, fmt.Errorf("the query %q is not UTF-8", query)
		}
	}
	f := j.newFile(j.other, "the arguments")
	j.attach(f, records.FromStrings("query", queries))
	f.compared = []field{f.fieldAt(0)}
	return f, j.arrange(f)
}

// otherRecipe returns nil unless the other file is a saved index. Opening it for its items tells of any error.
func (j *Job) otherRecipe() *Recipe {
	if len(j.paths) < 2 || j.paths[j.other] == "-" || Regular(j.paths[j.other]) == nil {
		return nil
	}
	file, err := os.Open(j.paths[j.other])
	if err != nil {
		return nil
	}
	defer file.Close()
	r, err := openSaved(table.Source{Reader: bufio.NewReader(file)}, table.Options{})
	if err != nil {
		return nil
	}
	return &r.(*saved).Recipe
}
