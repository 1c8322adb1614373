package records_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func TestARowOfSeparatorsMayBeKept(t *testing.T) {
	for keep, want := range map[bool][]table.Cell{false: {{Text: "x"}}, true: {{}, {Text: "x"}}} {
		r, err := options{records.CSV, table.Options{KeepBlank: keep}}.open(strings.NewReader("a,b\n,\n\nx,y\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Sample(0); !slices.Equal(got, want) {
			t.Errorf("with KeepBlank %v, the first column is %v", keep, got)
		}
	}
}
