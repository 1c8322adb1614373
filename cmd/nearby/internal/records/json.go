package records

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// MaxKeys is the most different keys that the JSON objects of a file may have.
const MaxKeys = 4096

// A jsonReader reads values that follow each other, or the elements of one list, as rows.
type jsonReader struct {
	table.Stream
	scanner  jsonScanner
	layout   layout
	ended    bool           // the list is closed
	lastLine int            // where the last value ended
	inner    []gjson.Result // the rows within the file's only object
	places   map[string]int // of the keys among the columns
	cells    []table.Cell
}

type layout int

const (
	values   layout = iota // such as JSON Lines
	list                   // one array
	features               // the array within a GeoJSON collection
)

// openJSON takes the columns from the keys of the first objects.
func openJSON(t *text) (*table.Stream, error) {
	r := &jsonReader{scanner: jsonScanner{text: t, position: position{line: t.Skip + 1}, start: t.Skip}, places: map[string]int{}}
	r.Typed = true
	r.Next = r.row
	if t.Prompt {
		r.Ready = func() bool {
			buffered, _ := t.Peek(t.Buffered())
			return len(bytes.TrimLeft(buffered, between)) > 0
		}
	}
	r.findLayout(t.head())
	rows := r.Peek(table.SampleRows)
	switch {
	case len(rows) == 0:
		_, err := r.Read()
		return nil, err
	case r.Columns == nil:
		return nil, fmt.Errorf("line %d: the first objects have no keys to name the columns", rows[0].Place)
	case len(r.Columns) == 1 && r.Columns[0].Name == "value":
		r.Item = "value"
	}
	return &r.Stream, nil
}

var vectorStart = regexp.MustCompile(`^\[\s*[-\d]`)

// findLayout reads up to the first row. An array is a row itself if it starts with a number, or another value follows it.
func (r *jsonReader) findLayout(head []byte) {
	start := bytes.TrimLeft(head, between)
	collection := gjson.GetBytes(head, "features")
	isCollection := gjson.GetBytes(head, "type").Str == "FeatureCollection" || collection.Get("0.type").Str == "Feature"
	switch {
	case isCollection && collection.IsArray() && collection.Index > 0:
		r.layout = features
		r.scanner.discard(collection.Index + 1)
	case bytes.HasPrefix(start, []byte("[")) && !vectorStart.Match(start) && !hasSecondValue(start):
		r.layout = list
		r.scanner.discard(len(head) - len(start) + 1)
	}
}

func hasSecondValue(text []byte) bool {
	d := json.NewDecoder(bytes.NewReader(text))
	return d.Decode(new(json.RawMessage)) == nil && d.More()
}

// value returns the next row's value. One that does not exist stands for an empty line.
func (r *jsonReader) value() (none gjson.Result, err error) {
	if len(r.inner) > 0 {
		value := r.inner[0]
		r.inner = r.inner[1:]
		return value, nil
	}
	if r.ended {
		return none, io.EOF
	}
	s := &r.scanner
	next, err := s.peek(s.KeepEmpty && r.layout == values && r.Columns != nil)
	switch {
	case errors.Is(err, io.EOF) && r.layout != values:
		return none, io.ErrUnexpectedEOF
	case err != nil:
		return none, err
	case next == '\n':
		s.start = s.line
		r.Place = s.line
		return none, nil
	case next == ']' && r.layout != values:
		return none, r.end()
	}
	isFirst := r.Columns == nil && r.layout == values
	// A broken line must not wait for more, if the row before had one line.
	text, err := s.scan(s.Prompt && r.layout == values && !isFirst && r.Place == r.lastLine)
	r.Place, r.lastLine = s.start, s.line
	if err != nil {
		return none, err
	}
	value := gjson.Parse(text)
	if isFirst && !s.Prompt && value.IsObject() {
		if _, err := s.peek(false); errors.Is(err, io.EOF) {
			r.inner = rowsWithin(value, s.Wanted)
		}
	}
	if len(r.inner) > 0 {
		return r.value()
	}
	return value, nil
}

// end reads what follows the list.
func (r *jsonReader) end() error {
	r.ended = true
	s := &r.scanner
	s.discard(1)
	if r.layout == features { // the other members of the collection
		s.Reader = bufio.NewReader(io.MultiReader(strings.NewReader("{"), s.Reader))
		if err := s.readBalanced(false); errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
	}
	if _, err := s.peek(false); err != nil {
		return err
	}
	return fmt.Errorf("line %d: more follows the end of the JSON array; put all rows in one array", s.line)
}

// rowsWithin returns the rows that a file's only object wraps: its one list of
// objects, or its columns as pandas writes them. If it is a row itself, there are none.
func rowsWithin(object gjson.Result, wanted [][]string) []gjson.Result {
	var lists, columns []gjson.Result
	var keys, plain []string
	for key, value := range object.ForEach {
		keys = append(keys, key.Raw)
		switch {
		case value.IsArray() && value.Get("0").IsObject():
			lists = append(lists, value)
		case value.IsObject() && (columns == nil || value.Get("@keys").Raw == columns[0].Get("@keys").Raw):
			columns = append(columns, value)
		default:
			plain = append(plain, key.Str)
		}
	}
	switch {
	case len(wanted) > 0 && table.Finder(plain)(wanted[0]...) != nil:
		return nil
	case len(lists) == 1:
		return lists[0].Array()
	case len(columns) < len(keys) || len(wanted) > 0 && strings.Contains(wanted[0][0], "."):
		return nil
	}
	var members [][]string // of each row
	for i, column := range columns {
		for row, value := range column.Get("@values").Array() {
			if i == 0 {
				members = append(members, nil)
			}
			members[row] = append(members[row], keys[i]+":"+value.Raw)
		}
	}
	rows := make([]gjson.Result, len(members))
	for i := range rows {
		rows[i] = gjson.Parse("{" + strings.Join(members[i], ",") + "}")
	}
	return rows
}

func (r *jsonReader) row() ([]table.Cell, error) {
	value, err := r.value()
	if err != nil {
		return nil, err
	}
	for i := range r.cells {
		r.cells[i] = table.Cell{Kind: table.Null}
	}
	switch {
	case !value.Exists():
	case !value.IsObject():
		err = r.set(value, "value", value)
	case strings.Contains(value.Raw, `"Feature"`) && value.Get("type").Str == "Feature" && value.Get("geometry").Exists():
		err = r.setFeature(value)
	default:
		err = r.setMembers(value)
	}
	return r.cells, err
}

func (r *jsonReader) setMembers(object gjson.Result) error {
	for key, value := range object.ForEach {
		if err := r.set(object, key.Str, value); err != nil {
			return err
		}
	}
	return nil
}

// setFeature makes cells of a GeoJSON point: its id, its properties, and "coordinates".
// A property with the name of one of those two gets a prefix.
func (r *jsonReader) setFeature(feature gjson.Result) error {
	r.Item, r.Metric = "coordinates", "haversine"
	geometry := feature.Get("geometry")
	if kind := geometry.Get("type").Str; geometry.Type != gjson.Null && kind != "Point" {
		return fmt.Errorf("line %d: the feature is a %.40s, but nearby reads only points", r.Place, kind)
	}
	id := feature.Get("id")
	if id.Exists() {
		if err := r.set(feature, "id", id); err != nil {
			return err
		}
	}
	if properties := feature.Get("properties"); properties.IsObject() {
		for key, value := range properties.ForEach {
			name := key.Str
			if name == "id" && id.Exists() || name == "coordinates" {
				name = "properties." + name
			}
			if err := r.set(properties, name, value); err != nil {
				return err
			}
		}
	}
	return r.set(geometry, "coordinates", geometry.Get("coordinates"))
}

// set fills the cell of a key. A key that is new becomes a column, unless it
// differs only in letter case from one that its object lacks.
func (r *jsonReader) set(object gjson.Result, key string, value gjson.Result) error {
	i, known := r.places[key]
	if !known {
		i = slices.IndexFunc(r.Columns, func(c table.Column) bool {
			return strings.EqualFold(c.Name, key) && !object.Get(gjson.Escape(c.Name)).Exists()
		})
	}
	if i < 0 {
		i = len(r.cells)
		if i == MaxKeys {
			return fmt.Errorf("line %d: the objects have more different keys than the limit of %d", r.Place, MaxKeys)
		}
		r.places[key] = i
		r.Columns = append(r.Columns, table.Column{Name: key})
		r.cells = append(r.cells, table.Cell{})
	}
	cell := table.FromJSON(value)
	if cell.Kind == table.JSON {
		cell.Text = tidy(cell.Text)
	}
	if !r.scanner.Verbatim {
		cell.Text = strings.TrimSpace(cell.Text)
	}
	r.cells[i] = cell
	return nil
}

var (
	escapes     = regexp.MustCompile(`(\\u\w{4})+|\\.`)
	indentation = regexp.MustCompile(`\s*[\r\n]\s*`)
)

// tidy puts a list or an object on one line, and spells out the escapes that
// JSON does not need, so that ["caf\u00e9"] is compared as ["café"].
func tidy(value string) string {
	if strings.ContainsAny(value, "\r\n") {
		value = strings.ReplaceAll(indentation.ReplaceAllString(value, "\n"), ",\n", ", ")
		value = strings.ReplaceAll(value, "\n", "")
	}
	if !strings.Contains(value, `\u`) {
		return value
	}
	return escapes.ReplaceAllStringFunc(value, func(escaped string) string {
		text := gjson.Parse(`"` + escaped + `"`).Str
		if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
			return escaped
		}
		return text
	})
}
