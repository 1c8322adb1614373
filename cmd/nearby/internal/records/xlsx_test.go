package records_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	_, _ = book.NewSheet("People") // the reading below shows any fault
	_ = book.SetCellStr("Sheet1", "A1", "Notes")
	_ = book.SetCellStr("People", "A1", "Our people")
	_ = book.SetSheetRow("People", "A3", &[]any{"name", "city", "zip", "code", "share", "ok", "day", "empty"})
	_ = book.SetSheetRow("People", "A4", &[]any{"Zoë", 7, "00123", 45, 0.125, true, time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)})
	for cell, format := range map[string]string{"D4": "00000", "E4": `0% "days"`, "G4": "dd.mm.yyyy"} {
		style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		_ = book.SetCellStyle("People", cell, cell, style)
	}
	file, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	open := func(o table.Options) (table.Reader, error) {
		return options{records.XLSX, o}.open(bytes.NewReader(file.Bytes()))
	}
	want := []table.Cell{
		{Text: "Zoë"}, {Text: "7", Kind: table.Int}, {Text: "00123"}, {Text: "00045"},
		{Text: "0.125", Kind: table.Float}, {Text: "true", Kind: table.Bool}, {Text: "2024-03-01", Kind: table.Date},
	}
	for _, o := range []table.Options{byName.Options, {Sheet: "people", Skip: 1}} {
		r, err := open(o)
		if err != nil {
			t.Fatal(err)
		}
		if row, err := r.Read(); err != nil || !slices.Equal(row, want) || r.About().Place != 4 {
			t.Errorf("row %d is %v, %v", r.About().Place, row, err)
		}
	}
	for sheet, want := range map[string]string{"": `sheets "Sheet1", "People" with --sheet`, "Peple": `did you mean "People"`} {
		if _, err := open(table.Options{Sheet: sheet}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
