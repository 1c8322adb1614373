//go:build !race

package main

import (
	"bytes"
	"compress/gzip"
	"os/exec"
	"strings"
	"testing"
)

func TestRefusesWhatACapWouldNotHold(t *testing.T) {
	var million bytes.Buffer
	w := gzip.NewWriter(&million)
	_, _ = w.Write(bytes.Repeat([]byte("a\n"), 1e6)) // to memory
	w.Close()
	cmd := exec.Command("sh", "-c", "ulimit -d 300000 && exec nearby search - a")
	cmd.Stdin = bytes.NewReader(bytes.Repeat(million.Bytes(), 100))
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || !strings.HasPrefix(string(out), "nearby: standard input: it would take more memory") {
		t.Errorf("%v: %.300s", cmd.ProcessState, out)
	}
}
