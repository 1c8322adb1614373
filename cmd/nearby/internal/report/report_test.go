package report_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
)

func write(format report.Format, x float64, texts ...string) string {
	var out strings.Builder
	w := report.NewWriter(&out, format, report.Numbers("id", "distance"), report.Texts("", "id"))
	for i, text := range texts {
		w.Int(10 * i)
		w.Float(x)
		w.Text([]byte(text))
		w.End()
	}
	w.Int(7)
	w.End()
	_ = w.Flush()
	return out.String()
}

func TestFormats(t *testing.T) {
	for format, want := range map[report.Format]string{
		report.TSV: "id\tdistance\tid_2\n0\t0.3333333333333333\t=a\\\\b\\tc\n10\t0.3333333333333333\t\"\\u001b\\n\n7\t\t\n",
		report.CSV: "id,distance,id_2\n0,0.3333333333333333,\"'=a\\b\tc\"\n10,0.3333333333333333,\"\"\"\\u001b\n\"\n7,,\n",
		report.JSONL: `{"id":0,"distance":0.3333333333333333,"id_2":"=a\\b\tc"}
{"id":10,"distance":0.3333333333333333,"id_2":"\"\u001b\n"}
{"id":7,"distance":null,"id_2":null}
`,
		report.Table: `id  distance  id_2
 0  0.333333  =a\b\tc
10  0.333333  "\u001b\n
 7
`,
	} {
		if got := write(format, 1.0/3, "=a\\b\tc", "\"\x1b\n"); got != want {
			t.Errorf("format %d:\n%s\nwant\n%s", format, got, want)
		}
	}
}

func TestTableAlignsWideCharacters(t *testing.T) {
	var out strings.Builder
	w := report.NewWriter(&out, report.Table, report.Texts("", "a"), report.Numbers("b"))
	w.Text([]byte("東京"))
	w.Int(1)
	w.End()
	if err := w.Flush(); err != nil || out.String() != "a     b\n東京  1\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestCSVKeepsFormulasAsTextAndNumbersAsNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", " @x": "' @x", "+44 20": "'+44 20", "-1+2": "'-1+2", "-inf": "'-inf", "-0x1p4": "'-0x1p4", "-1_0": "'-1_0",
		"-33.87": "-33.87", "-33,87": "-33,87", "+1e-3": "+1e-3", "a=b": "a=b",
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
		for format, want := range map[report.Format]int{report.TSV: 9, report.Table: 3} {
			controls := 0
			for _, r := range write(format, x, text) {
				if unicode.IsControl(r) {
					controls++
				}
			}
			if controls != want {
				t.Fatalf("format %d has %d control characters", format, controls)
			}
		}
	})
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.ErrUnsupported }

func TestKeepsTheFirstError(t *testing.T) {
	w := report.NewWriter(fullDisk{}, report.TSV, report.Texts("", "a"))
	w.Text(make([]byte, 1<<17))
	w.End()
	if w.Err() == nil || w.Flush() == nil {
		t.Error("the error was lost")
	}
}
