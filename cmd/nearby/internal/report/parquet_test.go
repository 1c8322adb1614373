package report_test

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func TestParquetKeepsDurationsAndTheTypesOfKeys(t *testing.T) {
	at := arrow.StructOf(arrow.Field{Name: "no", Type: arrow.PrimitiveTypes.Int16, Nullable: true})
	columns := report.Fields("", []table.Column{{Name: "took", Type: arrow.FixedWidthTypes.Duration_ms}, {Name: "at", Type: at}})
	var file bytes.Buffer
	w, err := report.NewWriter(&file, report.Parquet, report.Options{}, []string{"took", "at.no"}, columns)
	if err != nil {
		t.Fatal(err)
	}
	w.Text("1500ms")
	w.Cell(table.Cell{Text: `{"no": 7}`, Kind: table.JSON})
	w.End()
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	r, err := columnar.Parquet(table.Source{Reader: bufio.NewReader(&file)}, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"duration[ms] 1500ms", "int16 7"} {
		if got := r.About().Columns[i].Type.String() + " " + r.Sample(i)[0].Text; got != want {
			t.Errorf("column %d is %s, want %s", i, got, want)
		}
	}
}
