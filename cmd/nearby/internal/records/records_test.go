package records_test

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// options are a format, if it is known, and how to read it.
type options struct {
	format table.Opener
	table.Options
}

func (o options) open(text io.Reader) (table.Reader, error) {
	if o.format == nil {
		o.format = records.Text
	}
	return o.format(table.Source{Reader: bufio.NewReader(text)}, o.Options)
}

// readAll returns the columns, then the rows.
func readAll(text io.Reader, o options) ([][]string, error) {
	r, err := o.open(text)
	if err != nil {
		return nil, err
	}
	for rows := [][]string{table.Names(r.About().Columns)}; ; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		var row []string
		for i := range r.About().Columns {
			row = append(row, table.At(cells, i).Text)
		}
		rows = append(rows, row)
	}
}

func asCSV(o table.Options) options { return options{records.CSV, o} }

func expect(t *testing.T, text string, o options, want [][]string) {
	t.Helper()
	for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		if got, err := readAll(r, o); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

var (
	plainCSV = options{format: records.CSV}
	byName   = options{Options: table.Options{Wanted: [][]string{{"NAME"}, {"town", "city"}}}}
)

func TestTableAsPeopleSaveIt(t *testing.T) {
	const clean = "name,city\nZoë,Köln\nAl,\n"
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := [][]string{{"name", "city"}, {"Zoë", "Köln"}, {"Al", ""}}
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, "sep=,\n" + clean,
		"name,city\r\nZoë,Köln\rAl,",
		"\n,\nname,city\n\nZoë,Köln\n  \nAl,\n,,\n",
		"name;city;\nZoë;Köln;\nAl;;\n",
		"\ufeffname,city\nZoë,Köln\n\ufeff\"Name\",City\nAl,\n",
		"name|city\nZoë|Köln\nAl|\n",
		"name\tcity\n\"Zoë\"\tKöln\n\"Al\"\t\n",
		"name , city\n Zoë, \"Köln\" \n\"Al\", \n",
	} {
		expect(t, text, plainCSV, want)
		expect(t, text, byName, want)
		if text != utf16 {
			expect(t, "People, by \"name\n\nname: all;\n"+strings.TrimPrefix(text, "\ufeff"), byName, want)
		}
	}
	expect(t, "name,city\nZo\xeb,K\xf6ln\nAl,\n", asCSV(table.Options{Encoding: "latin1"}), want)
	expect(t, "a,b,c\n"+clean, asCSV(table.Options{Skip: 1}), want)
	expect(t, strings.ReplaceAll(clean, ",", "~"), asCSV(table.Options{Separator: '~'}), want)
}

func TestUnitsAndTotals(t *testing.T) {
	const header, items = "shop,area\n", "Total,5\nsum,1\nAral,2\nEsso,3\nJet,4\n"
	want := [][]string{{"shop", "area"}, {"Total", "5"}, {"sum", "1"}, {"Aral", "2"}, {"Esso", "3"}, {"Jet", "4"}}
	expect(t, header+items, plainCSV, want)
	expect(t, header+strings.Replace(items, "Jet", header+"Jet", 1), plainCSV, want)
	for text, complaint := range map[string]string{
		",-\n" + items:                           "line 2 looks like a row of units",
		"(name),m2\n" + items:                    "line 2 looks like a row of units",
		items + "TOTAL:,15\n,\n":                 "line 7 looks like a row of totals",
		items + "\nTotal,\"1,500\"\nAverage,3\n": "line 8 looks like a row of totals",
		"Subtotal,0\n" + items:                   "line 2 looks like a row of totals",
	} {
		if _, err := readAll(strings.NewReader(header+text), plainCSV); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%q gave %v", text, err)
		}
		expect(t, header+text, asCSV(table.Options{ExtraRows: "skip"}), want)
		if rows, err := readAll(strings.NewReader(header+text), asCSV(table.Options{ExtraRows: "keep"})); len(rows) <= len(want) {
			t.Errorf("%q kept %q, %v", text, rows, err)
		}
	}
}

func TestFormats(t *testing.T) {
	var none options
	expect(t, "", plainCSV, [][]string{nil})
	expect(t, "a, b \n\n\"c\n", byName, [][]string{{"text"}, {"a, b"}, {`"c`}})
	expect(t, "age\nname\n", options{Options: table.Options{Wanted: byName.Wanted[:1]}}, [][]string{{"text"}, {"age"}, {"name"}})
	expect(t, "1,5;2\n3;\n", asCSV(table.Options{NoHeader: true}), [][]string{{"1", "2"}, {"1,5", "2"}, {"3", ""}})
	expect(t, "c,\"a;\nb\"\n5\" disk,\n", plainCSV, [][]string{{"c", "a;\nb"}, {`5" disk`, ""}})
	expect(t, "a\tb\n\"Al\" Y\t\"1\"\n\"open\t2\nx\t3\n\"y\t4\n\"z\"\t5\n", plainCSV,
		[][]string{{"a", "b"}, {`"Al" Y`, `"1"`}, {`"open`, "2"}, {"x", "3"}, {`"y`, "4"}, {"z", "5"}})
	expect(t, "0,1\n0,1\n1,0\n", plainCSV, [][]string{{"0", "1"}, {"0", "1"}, {"1", "0"}})
	expect(t, "to,from\nfrom,to\n", asCSV(table.Options{ExtraRows: "keep"}), [][]string{{"to", "from"}, {"from", "to"}})
	expect(t, `{"t": ["caf\u00e9 \ud83d\ude00", "\\u00e9\u0022\n"]}`, none, [][]string{{"t"}, {`["café 😀", "\\u00e9\u0022\n"]`}})
	expect(t, ">a 1\nAC GT\n;note\n\nac*\n>b\n>c\nN", none, [][]string{{"name", "sequence"}, {"a 1", "ACGTac*"}, {"b", ""}, {"c", "N"}})
	expect(t, `{"v": [1, 2], "id": 12345678901234567890}`+"\n"+`{"id": "\u00e9", "v": null, "x": 1}`+"\n{}", none,
		[][]string{{"v", "id", "x"}, {"[1, 2]", "12345678901234567890", ""}, {"", "é", "1"}, {"", "", ""}})
	expect(t, `{"a.b": 1.50, "a.b": 1e2}`+"\n"+`{"A.B": true}`+"\n"+`{"A.b": {"c": 3}, "a.b": 4}`, none,
		[][]string{{"a.b", "A.b"}, {"1e2", ""}, {"true", ""}, {"4", `{"c": 3}`}})
	expect(t, "[1,2]\n", options{format: records.JSON}, [][]string{{"value"}, {"[1,2]"}})
}

func TestJSONAsPeopleSaveIt(t *testing.T) {
	want := [][]string{{"name", "n"}, {"Zoë", "1"}, {"Al", ""}}
	for _, text := range []string{
		`[{"name": "Zoë", "n": 1}, {"name": "Al"}]`,
		"\ufeff[\r\n {\r\n  \"name\": \"Zo\\u00eb\",\r\n  \"n\": 1\r\n },\r\n {\"name\": \"Al\", \"n\": null}\r\n]\r\n",
		"{\n \"name\": \"Zoë\",\n \"n\": 1\n}\n{\n \"name\": \"Al\"\n}\n",
		`{"count": 2, "data": [{"name": "Zoë", "n": 1}, {"name": "Al"}]}`,
		`{"name": {"0": "Zoë", "1": "Al"}, "n": {"0": 1, "1": null}}`,
	} {
		expect(t, text, options{}, want)
	}
	expect(t, `["a"]`+"\n"+`["b", "c"]`, options{}, [][]string{{"value"}, {`["a"]`}, {`["b", "c"]`}})
}

func TestSuspectsATitleAboveAList(t *testing.T) {
	for text, want := range map[string]int{
		"Pets\n\na\nb\nc d\n": 1, "\nMy pets\nof 2020\n\na\nb\nc\n": 3, "My pets\na\nb\nc\n": 1,
		"a\nb\nc\nd\n": 0, "a\n\nb\n\nc\n\nd\n": 0, "a b\nc\nd\ne\nf g\n": 0,
	} {
		if r, err := (options{}).open(strings.NewReader(text)); err != nil || r.About().Title != want {
			t.Errorf("%q gave %+v, %v", text, r, err)
		}
	}
}

func TestErrorsNameTheirPlace(t *testing.T) {
	endless := func(start, again string) string { return start + strings.Repeat(again, records.MaxLine/len(again)+2) }
	long := strings.Repeat("A", 1<<16) + "\n"
	for _, c := range []struct {
		format     table.Opener
		text, want string
	}{
		{nil, "a\r\n\r\néb\xe9\n", "line 3, character 3: the byte 0xe9 is not UTF-8"},
		{nil, "\ufeffa\xff", "line 1, character 2: the byte 0xff"},
		{nil, "a\x00b\x00", "--encoding utf-16le"},
		{nil, endless("a\n", "AAAA"), "line 2: the line is longer than the limit of 16 MiB"},
		{nil, endless(">a\n", long) + strings.Repeat(long, 2), "line 1: the sequence is longer"},
		{nil, ">a\nAC\nA1\n", "line 3, character 2: '1' is no letter"},
		{nil, "{\"a\": 1}\n{\"a\": NaN}", "line 2, character 7: this is not JSON"},
		{nil, "My genes\n\n>a\nAC\n", "line 3 looks like the start of fasta below a title"},
		{records.JSON, strings.Repeat("[", 1<<23), "line 1, character 10002: this is not JSON"},
		{records.JSON, "[\n{\"a\": 1},\n  {\"a\" 2}]", "line 3, character 8: this is not JSON"},
		{records.JSON, `[{"a": 1}`, "unexpected EOF"},
		{records.JSON, endless(`{"a": "`, "AAAA"), "line 1: the JSON value is longer"},
		{records.FASTQ, "@a\nACG\n+\n!!\n", "a quality for each of its 3 letters"},
		{records.CSV, "a\tb\n1\t2\t3\n", "line 2: the row has 3 cells"},
		{records.FASTA, "title\n>a\n", "line 1: a FASTA record starts"},
		{records.CSV, "a,b\n1,2\nB,A\n3,4\n", "line 3 looks like the header in another order"},
		{records.CSV, "Title\na,b\n", "line 2: the row has 2 cells, but line 1 has 1"},
		{records.CSV, "a,b\n\"1\n\",2\n3\n", "line 4: the row that starts \"3\" has only 1 of the 2"},
		{records.CSV, "a,b\n1,\"2\n3,4\n", "line 2: a quote is misplaced or never closed"},
		{records.CSV, "a,b\né,\"x\"y\n", "line 2, character 5: a quote"},
		{records.CSV, endless("a\n\"", long), "line 2: the quoted cell is longer"},
	} {
		_, err := readAll(strings.NewReader(c.text), options{format: c.format})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q gave %v, want %q", c.text, err, c.want)
		}
	}
}

func TestReadsNoFurtherThanTheRow(t *testing.T) {
	o := byName
	o.Prompt = true
	for _, text := range []string{"a\n", "word\r", "name,city\n\"a\nb\",c\n", "{\"a\": 1}\n"} {
		asked := false
		stalled := readerFunc(func([]byte) (int, error) { asked = true; return 0, io.EOF })
		r, err := o.open(io.MultiReader(strings.NewReader(text), stalled))
		if err == nil {
			_, err = r.Read()
		}
		if err != nil || asked {
			t.Errorf("%q: waited for more, or %v", text, err)
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestReadsWhatCSVWrites(t *testing.T) {
	cell := rapid.Map(rapid.StringOfN(rapid.RuneFrom([]rune("aé\",;|\t\n ")), 0, 6, -1), strings.TrimSpace)
	rapid.Check(t, func(t *rapid.T) {
		want := [][]string{{"a", "b", "c"}}
		for i, cells := range rapid.SliceOf(rapid.SliceOfN(cell, 2, 2)).Draw(t, "rows") {
			want = append(want, append(cells, fmt.Sprint(i)))
		}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;|\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		o := plainCSV
		if w.Comma == '\t' {
			o.Quotes = "double" // or lines that each have all the cells are rows
		}
		if err := w.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		if got, err := readAll(strings.NewReader(text.String()), o); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("%q gave %q, %v", &text, got, err)
		}
	})
}

func TestNumbers(t *testing.T) {
	for list, want := range map[string]string{
		"1,−2.5": "[1 -2.5]", "[1e3  +2]": "[1000 2]", "(1, 2)": "[1 2]", "1,5; 2,250": "[1.5 2.25]",
		`["1", "-2.5"]`: "[1 -2.5]", `["1,5"]`: "not a number",
		"1,5 2,5": "give --decimal-comma", "1,,2": "missing", "1 NaN": "not a finite", "1e999": "not a finite",
		"1.250;2,5": "different marks", "1.250,5;2": "not a number", "0x1p4": "not a number", "1_000": "not a number",
	} {
		if got := fmt.Sprint(new(records.Numbers).AppendList(nil, list)); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", list, got, want)
		}
	}
	for _, list := range []string{"1,5 2,5", "1,5, 2,5", "[1.5, 2.5]", "1.5,2.5"} {
		if got, err := (&records.Numbers{Comma: true}).AppendList(nil, list); !slices.Equal(got, []float64{1.5, 2.5}) {
			t.Errorf("%q gave %v, %v", list, got, err)
		}
	}
	if _, err := new(records.Numbers).Parse("1,250", '\t'); err == nil {
		t.Error("1,250 was read without --decimal-comma")
	}
	if x, err := (&records.Numbers{Comma: true}).Parse("1,250", '\t'); x != 1.25 {
		t.Errorf("got %v, %v", x, err)
	}
}

// FuzzReader checks that rows are whole and valid, however the bytes arrive.
func FuzzReader(f *testing.F) {
	for i, text := range []string{"t\r\nname;city\n\"a\"\"\";b\n", "sep=|\na|\"b\nc\"\n1|2", ">a\nAC\n", "@a\nAC\n+\n@!\n", "{\"a\":[1,2]}\n3", "\xff\xfea\x00", "2 2\na 1.5 2\nb 3 4\n",
		`[{"a": "b"}, [1]]`, "a\tb\n\"c\t1\n2\t3\"\n", `{"a":{"0":1},"b":{"0":2}}`, `{"features":[{"type":"Feature","geometry":{"type":"Point","coordinates":[1,2]}}]}`} {
		f.Add(text, uint8(i))
	}
	formats := []table.Opener{nil, records.CSV, records.FASTA, records.FASTQ, records.JSON, records.Lines, records.WordVectors}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		o := options{formats[choice%7], table.Options{
			Wanted: byName.Wanted[:choice/7%3], Quotes: []string{"", "double", "backslash", "none"}[choice/21%4],
			NoHeader: choice > 200, Insist: choice > 170, Vectors: true, KeepEmpty: choice%2 == 0,
		}}
		rows, err := readAll(strings.NewReader(text), o)
		slowly, slowErr := readAll(iotest.OneByteReader(strings.NewReader(text)), o)
		if fmt.Sprint(err) != fmt.Sprint(slowErr) || !cmp.Equal(rows, slowly) {
			t.Fatalf("%q, %v at once, but %q, %v byte by byte", rows, err, slowly, slowErr)
		}
		for _, cells := range rows {
			if len(cells) < len(rows[0]) || len(cells) == 0 && len(rows) > 1 || !utf8.ValidString(strings.Join(cells, " ")) {
				t.Fatalf("the row %q under %q", cells, rows[0])
			}
			_, _ = new(records.Numbers).AppendList(nil, strings.Join(cells, " "))
		}
	})
}
