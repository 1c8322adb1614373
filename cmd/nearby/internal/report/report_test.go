package report_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func write(format report.Format, x float64, texts ...string) string {
	var out strings.Builder
	w, _ := report.NewWriter(&out, format, report.Options{}, nil, report.Ints("id"), report.Floats("distance"), report.Texts("id"))
	for i, text := range texts {
		w.Int(10 * i)
		w.Float(x)
		w.Text(text)
		w.End()
	}
	w.Int(7)
	w.End()
	_ = w.Close()
	return out.String()
}

func TestFormats(t *testing.T) {
	for want, format := range map[string]report.Format{
		"id\tdistance\tid_2\n0\t0.3333333333333333\t=a\\\\b\\tc\n10\t0.3333333333333333\t\"\"\"\\u001b\\n\"\n7\t\t\n": report.TSV,
		"id,distance,id_2\n0,0.3333333333333333,\"'=a\\b\tc\"\n10,0.3333333333333333,\"\"\"\\u001b\n\"\n7,,\n":        report.CSV,
		`{"id":0,"distance":0.3333333333333333,"id_2":"=a\\b\tc"}
{"id":10,"distance":0.3333333333333333,"id_2":"\"\u001b\n"}
{"id":7,"distance":null,"id_2":null}
`: report.JSONL,
		`id  distance  id_2
 0  0.333333  =a\b\tc
10  0.333333  "\u001b\n
 7
`: report.Table,
	} {
		if got := write(format, 1.0/3, "=a\\b\tc", "\"\x1b\n"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestTableAlignsWideCharacters(t *testing.T) {
	var out strings.Builder
	w, _ := report.NewWriter(&out, report.Table, report.Options{}, nil, report.Texts("a"), report.Ints("b"))
	w.Text("東京")
	w.Int(1)
	w.End()
	if err := w.Flush(); err != nil || out.String() != "a     b\n東京  1\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestCSVKeepsFormulasAsTextAndNumbersAsNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", " @x": "' @x", "+44 20": "'+44 20", "-1+2": "'-1+2", "-inf": "'-inf", "-0x1p4": "'-0x1p4", "-1_0": "'-1_0",
		"-33.87": "-33.87", "-33,87": "-33,87", "+1e-3": "+1e-3", "a=b": "a=b", "-": "-", "＝1": "'＝1", "\u3000＠x": "'\u3000＠x", "'=1": "''=1", "'a": "'a",
	} {
		if rows, err := csv.NewReader(strings.NewReader(write(report.CSV, 0, text))).ReadAll(); err != nil || rows[1][2] != want {
			t.Errorf("%q gave %q, %v", text, rows, err)
		}
	}
}

func TestAnyValueStaysInItsCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, x := rapid.String().Draw(t, "text"), rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(t, "x")
		var row struct {
			Distance float64
			Text     string `json:"id_2"`
		}
		if err := json.NewDecoder(strings.NewReader(write(report.JSONL, x, text))).Decode(&row); err != nil || row.Text != text || row.Distance != x {
			t.Fatalf("JSON gave back %v, %v", row, err)
		}
		rows, err := csv.NewReader(strings.NewReader(write(report.CSV, x, text))).ReadAll()
		if err != nil || len(rows) != 3 {
			t.Fatalf("CSV gave back %q, %v", rows, err)
		}
		if back, _ := strconv.ParseFloat(rows[1][1], 64); back != x {
			t.Fatalf("CSV gave back %v", back)
		}
		for want, format := range map[int]report.Format{9: report.TSV, 3: report.Table} {
			controls := 0
			for _, r := range write(format, x, text) {
				if unicode.IsControl(r) {
					controls++
				}
			}
			if controls != want {
				t.Fatalf("%d control characters, want %d", controls, want)
			}
		}
	})
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.ErrUnsupported }

func TestKeepsTheFirstError(t *testing.T) {
	w, _ := report.NewWriter(fullDisk{}, report.TSV, report.Options{}, nil, report.Texts("a"))
	w.Text(strings.Repeat("a", 1<<17))
	w.End()
	if w.Err() == nil || w.Flush() == nil {
		t.Error("the error was lost")
	}
}

func TestTableFitsTheTerminal(t *testing.T) {
	for width, want := range map[int]string{
		40: "id  path                      note\n 1  photos/2024/東京/one.jpg  small\n",
		24: "id  path           note\n 1  photos…ne.jpg  small\n",
		12: "id  path\n 1  pho…pg\n",
	} {
		var out strings.Builder
		noted := false
		o := report.Options{Width: width, Note: func(string, ...any) { noted = true }}
		w, _ := report.NewWriter(&out, report.Table, o, nil, report.Ints("id"), report.Texts("path", "note"))
		w.Int(1)
		w.Text("photos/2024/東京/one.jpg")
		w.Text("small")
		w.End()
		if err := w.Close(); err != nil || out.String() != want || noted != (width < 40) {
			t.Errorf("%d wide: got\n%s%v, and a note: %v", width, &out, err, noted)
		}
	}
}

// TestFilesAreReadBack leaves out what readers of text ignore: the space around a cell, and the kind of line end.
func TestFilesAreReadBack(t *testing.T) {
	cell := rapid.Map(rapid.StringOfN(rapid.RuneFrom([]rune("aé1\"\\',;=+-＝\n\x1b ")), 0, 6, -1), strings.TrimSpace)
	formats := []struct {
		write report.Format
		read  table.Opener
	}{{report.CSV, records.CSV}, {report.TSV, records.CSV}, {report.JSON, records.JSON}, {report.Arrow, columnar.Arrow}, {report.Parquet, columnar.Parquet}}
	rapid.Check(t, func(t *rapid.T) {
		format := formats[rapid.IntRange(0, len(formats)-1).Draw(t, "format")]
		texts := rapid.SliceOfN(cell, 1, 5).Draw(t, "texts")
		var file bytes.Buffer
		w, _ := report.NewWriter(&file, format.write, report.Options{File: true}, nil, report.Texts("text"), report.Ints("id"))
		for i, text := range texts {
			w.Text(text)
			w.Int(i)
			w.End()
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		r, err := format.read(table.Source{Reader: bufio.NewReader(&file)}, table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range texts {
			if row, err := r.Read(); err != nil || row[0] != (table.Cell{Text: text}) {
				t.Fatalf("%q came back as %v, %v", text, row, err)
			}
		}
	})
}
