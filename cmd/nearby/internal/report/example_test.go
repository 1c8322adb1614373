package report_test

import (
	"fmt"
	"os"

	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
)

// Drafts may be filled in any order, and by different goroutines.
func ExampleWriter_Draft() {
	w := report.NewWriter(os.Stdout, report.CSV, report.Numbers("id"), report.Texts("left_", "note"))
	drafts := make([]report.Writer, 2)
	for _, id := range []int{1, 0} {
		d := &drafts[id]
		w.Draft(d)
		d.Int(id)
		d.Text([]byte("=1,5"))
		d.End()
	}
	w.Append(&drafts[0])
	w.Append(&drafts[1])
	fmt.Println(w.Flush())
	// Output:
	// id,left_note
	// 0,"'=1,5"
	// 1,"'=1,5"
	// <nil>
}
