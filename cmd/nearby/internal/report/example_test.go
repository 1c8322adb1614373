package report_test

import (
	"fmt"
	"os"

	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
)

// Drafts may be filled in any order, and by different goroutines.
func ExampleWriter_Draft() {
	w, _ := report.NewWriter(os.Stdout, report.CSV, report.Options{}, nil, report.Ints("id"), report.Texts("left_note"))
	drafts := make([]report.Writer, 2)
	for _, id := range []int{1, 0} {
		d := &drafts[id]
		w.Draft(d)
		d.Int(id)
		d.Text("=1,5")
		d.End()
	}
	w.Append(&drafts[0])
	w.Append(&drafts[1])
	fmt.Println(w.Close())
	// Output:
	// id,left_note
	// 0,"'=1,5"
	// 1,"'=1,5"
	// <nil>
}
