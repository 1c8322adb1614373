package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestManyRowsKeepTheirOrder has more rows than are read, or written, in one step.
func TestManyRowsKeepTheirOrder(t *testing.T) {
	const rows = 20_000
	var in, want strings.Builder
	in.WriteString("x,name\n")
	want.WriteString("left_id\tright_name\n")
	for row := range rows { // in threes: two close together, and one alone
		fmt.Fprintf(&in, "%d,row %d\n", row/3*100+[]int{0, 10, 50}[row%3], row)
		switch row % 3 {
		case 0:
			fmt.Fprintf(&want, "%d\trow %d\n", row, row+1)
		case 2:
			fmt.Fprintf(&want, "%d\t\n", row)
		}
	}
	run := func(stdin string, args ...string) string {
		cmd := exec.Command("nearby", args...)
		cmd.Stdin = strings.NewReader(stdin)
		out, _ := cmd.CombinedOutput() // which shows any failure
		return string(out)
	}
	join := []string{"join", "-", "-c", "x", "-m", "l2", "--within", "10", "--unmatched", "--select", "left_id,right_name"}
	if run(in.String(), join...) != want.String() {
		t.Error("the rows differ")
	}
	file := filepath.Join(t.TempDir(), "pairs.arrow")
	failure := run(in.String(), append(join, "-o", file)...)
	if got := run("", "search", file, "19998", "-c", "left_id", "-m", "l2", "-k", "1", "--select", "right_name"); got != "right_name\nrow 19999\n" {
		t.Errorf("the last row in Arrow is %q, after %q", got, failure)
	}
	if got := run(in.String()+"y,bad\n"+in.String(), join...); !strings.Contains(got, fmt.Sprintf("line %d,", rows+2)) {
		t.Errorf("a bad cell gives %.200q", got)
	}
}
