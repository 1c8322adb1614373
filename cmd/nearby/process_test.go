//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// A process is the command, running in a folder that has the file data.
type process struct {
	*exec.Cmd
	in          io.WriteCloser
	pipe        io.Closer
	out, stderr *bufio.Reader
}

func launch(t *testing.T, data string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), "nearby", args...)}
	p.Dir, p.Env = t.TempDir(), append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	if err := os.WriteFile(filepath.Join(p.Dir, "data"), []byte(data), 0o666); err != nil {
		t.Fatal(err)
	}
	p.in, _ = p.StdinPipe()
	out, _ := p.StdoutPipe()
	stderr, _ := p.StderrPipe()
	p.pipe, p.out, p.stderr = out, bufio.NewReader(out), bufio.NewReader(stderr)
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *process) expect(t *testing.T, want string) {
	t.Helper()
	if line, err := p.out.ReadString('\n'); !strings.HasPrefix(line, want) {
		t.Fatalf("got %q, %v; want %q", line, err, want)
	}
}

func TestAnswersEachQueryBeforeTheNext(t *testing.T) {
	for _, c := range [][]string{
		{"cat\ndog\n", "dot\n", "a\n"},
		{"lat,lon\n0,0\n9,9\n", "8,8\n", "1 1\n"},
		{"lat,lon\n0,0\n9,9\n", "lon;lat\r\n\"8\";8\r\n", "1;1\r\n"},
		{"[0]\n[9]\n", "{\"v\": [8]}\n", "{\"v\": [1]}\n"},
	} {
		p := launch(t, c[0], "search", "data", "-k", "1")
		fmt.Fprint(p.in, c[1])
		p.expect(t, "query_id\t")
		p.expect(t, "0\t1\t")
		fmt.Fprint(p.in, c[2])
		p.expect(t, "1\t0\t")
		if p.in.Close(); p.Wait() != nil {
			t.Error(p.ProcessState)
		}
	}
}

func TestIdsRunOnAcrossBatches(t *testing.T) {
	const n = mostWaiting + 1000
	var table strings.Builder
	table.WriteString("x,note\n")
	for i := range n {
		if i%7 != 3 {
			fmt.Fprint(&table, i)
		}
		fmt.Fprintf(&table, ",row %d\n", i)
	}
	for _, left := range []string{"data", "-"} {
		p := launch(t, table.String(), "join", left, "data", "-c", "x", "-m", "l1", "--unmatched")
		go func() {
			fmt.Fprint(p.in, table.String())
			p.in.Close()
		}()
		p.expect(t, "left_id\t")
		for i := range n {
			if i%7 == 3 {
				p.expect(t, fmt.Sprintf("%d\t\t\t\trow %[1]d\t\t\n", i))
			} else {
				p.expect(t, fmt.Sprintf("%d\t%[1]d\t0\t%[1]d\trow %[1]d\t%[1]d\trow %[1]d\n", i))
			}
		}
		if err := p.Wait(); err != nil {
			t.Error(err)
		}
	}
}

func TestKeysThatComeLate(t *testing.T) {
	objects := strings.Repeat(`{"v": [0]}`+"\n", 200) + `{"V": [9], "note": "late"}` + "\n"
	p := launch(t, objects, "search", "data", "9", "-k", "2")
	p.expect(t, "query_id\tid\tdistance\tquery_text\tnote\n")
	p.expect(t, "0\t200\t0\t9\tlate\n")
	p.expect(t, "0\t0\t9\t9\t\n")
	if err := p.Wait(); err != nil {
		t.Error(err)
	}

	p = launch(t, "[0]\n", "search", "data")
	fmt.Fprintln(p.in, `{"v": [0]}`)
	p.expect(t, "query_id\t")
	fmt.Fprintln(p.in, `{"v": [0], "note": "late"}`)
	if said, _ := io.ReadAll(p.stderr); p.Wait() == nil || !strings.Contains(string(said), `"note" first appears after the header`) {
		t.Errorf("%v: %s", p.ProcessState, said)
	}
}

func TestMoreMatchesThanAreHeld(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes two million rows")
	}
	const n = 1450 // has a few more than mostHits pairs
	for want, args := range map[int][]string{n * (n - 1) / 2: {"data"}, n * 730: {"-", "data"}} {
		p := launch(t, strings.Repeat("a\n", n), append([]string{"join", "--within", "0"}, args...)...)
		fmt.Fprint(p.in, strings.Repeat("a\n", 730))
		p.in.Close()
		p.expect(t, "left_id\t")
		last, rows := -1, 0
		for lines := bufio.NewScanner(p.out); lines.Scan(); rows++ {
			first, rest, _ := strings.Cut(lines.Text(), "\t")
			second, _, _ := strings.Cut(rest, "\t")
			left, _ := strconv.Atoi(first)
			right, _ := strconv.Atoi(second)
			if left*n+right <= last {
				t.Fatalf("%v: %d and %d are out of order", args, left, right)
			}
			last = left*n + right
		}
		if err := p.Wait(); err != nil || rows != want || rows <= mostHits {
			t.Errorf("%v: %d rows, want %d; %v", args, rows, want, err)
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	p := launch(t, "cat\n", "search", "data")
	p.pipe.Close()
	fmt.Fprint(p.in, "cot\n")
	if said, _ := io.ReadAll(p.stderr); p.Wait() == nil || len(said) > 0 {
		t.Errorf("%v: %s", p.ProcessState, said)
	}
}

func TestInterruptLeavesNoFile(t *testing.T) {
	p := launch(t, "title\nname,age\ncat,1\n", "search", "data", "-c", "name", "-o", "out.tsv")
	_, _ = p.stderr.ReadString('\n') // it tells of the title once the output is open
	if files, _ := os.ReadDir(p.Dir); len(files) != 2 {
		t.Fatalf("before: %v", files)
	}
	if err := p.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	_ = p.Wait()
	if files, _ := os.ReadDir(p.Dir); len(files) != 1 || p.ProcessState.ExitCode() != 130 {
		t.Errorf("%v left %v", p.ProcessState, files)
	}
}

func TestAnswersAnEmptyLine(t *testing.T) {
	for _, c := range [][]string{{"cat\n", ""}, {"cat\n", "cot\n"}, {"lat,lon\n0,0\n", "lat,lon\n1,1\n"}, {"[0]\n", "{\"v\": [8]}\n"}} {
		p := launch(t, c[0], "search", "data", "--unmatched")
		fmt.Fprint(p.in, c[1], "\n")
		p.expect(t, "query_id\t")
		first := 0
		if c[1] != "" {
			p.expect(t, "0\t0\t")
			first++
		}
		p.expect(t, fmt.Sprint(first, "\t\t"))
		fmt.Fprint(p.in, "\r\n")
		p.expect(t, fmt.Sprint(first+1, "\t\t"))
		p.in.Close()
		if rest, _ := io.ReadAll(p.out); p.Wait() != nil || len(rest) > 0 {
			t.Errorf("%v, after %q", p.ProcessState, rest)
		}
	}
}
