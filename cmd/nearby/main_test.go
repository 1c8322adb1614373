package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio"
	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	"gonum.org/v1/gonum/mat"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"nearby": main}) }

func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true, UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			first, err := filepath.Abs(filepath.Join("testdata", "first"))
			env.Setenv("FIRST", first)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"make": makeFile},
	})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func TestHelpNamesEachChoice(t *testing.T) {
	help, err := exec.Command("nearby", "search", "--help").Output()
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(metrics)), maps.Keys(structures)) {
		if !regexp.MustCompile(`\b` + name + `(,|\.|\s+or)`).Match(help) {
			t.Errorf("the help lacks %s; %v", name, err)
		}
	}
}

// makeFile is the command "make FILE TEXT [TIMES]". The text has Go's escapes. The name's
// extension may ask for compression, for a picture, or for an array, whose rows end in semicolons.
func makeFile(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	if len(args) > 2 {
		times, err := strconv.Atoi(args[2])
		ts.Check(err)
		text = strings.Repeat(text, times)
	}
	var file bytes.Buffer
	switch extension := filepath.Ext(args[0]); extension {
	case ".gz":
		w := gzip.NewWriter(&file)
		fmt.Fprint(w, text)
		ts.Check(w.Close())
	case ".zst":
		w, err := zstd.NewWriter(&file)
		ts.Check(err)
		fmt.Fprint(w, text)
		ts.Check(w.Close())
	case ".jpg", ".png", ".gif":
		ts.Check(encodePicture(&file, extension, text))
	case ".npy", ".fvecs":
		var all []float64
		rows := strings.Split(strings.TrimSuffix(text, ";"), ";")
		for _, row := range rows {
			ts.Check(binary.Write(&file, binary.LittleEndian, int32(len(strings.Fields(row)))))
			for number := range strings.FieldsSeq(row) {
				x, err := strconv.ParseFloat(number, 64)
				ts.Check(err)
				ts.Check(binary.Write(&file, binary.LittleEndian, float32(x)))
				all = append(all, x)
			}
		}
		if extension == ".npy" {
			file.Reset()
			var array any = mat.NewDense(len(rows), len(all)/len(rows), all)
			if len(rows) == 1 {
				array = all
			}
			ts.Check(npyio.Write(&file, array))
		}
	default:
		file.WriteString(text)
	}
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), file.Bytes(), 0o666))
}

var (
	transcript = regexp.MustCompile("(?s)```console\n(.*?)```")
	prompt     = regexp.MustCompile(`(?m)^\$ `)
	example    = regexp.MustCompile(`(?m)^  (nearby .*)$`)
)

// TestManual runs the manual's transcripts, where "cat" shows a file that is made
// for them, and then the examples of --help.
func TestManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command.md")
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	script.WriteString("make photos/beach.jpg '1 200'\nmake photos/cat.png '2 200'\nmake photos/small/beach.jpg '1 100'\n")
	var files []txtar.File
	for _, block := range transcript.FindAllStringSubmatch(strings.ReplaceAll(string(manual), "\r", ""), -1) {
		for _, step := range prompt.Split(block[1], -1)[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			want := fmt.Sprint("shown", len(files))
			files = append(files, txtar.File{Name: want, Data: []byte(shown)})
			command, input, redirected := strings.Cut(command, " < ")
			if redirected {
				fmt.Fprintln(&script, "stdin", input)
			}
			switch name, isCat := strings.CutPrefix(command, "cat "); {
			case isCat && strings.Contains(script.String(), "-o "+name):
				fmt.Fprintln(&script, "cmp", name, want)
			case isCat:
				fmt.Fprintln(&script, "cp", want, name)
			case strings.Contains(command, " -o "):
				fmt.Fprintf(&script, "exec %s\ncmp stdout %s\n", command, want)
			default:
				fmt.Fprintf(&script, "exec %s --format table\ncmp stdout %s\n", command, want)
			}
		}
	}
	script.WriteString("make embeddings.npy '1 2;3 4;5 7'\nmake questions.npy '1 1'\ncp genes.fasta reads.fasta\n")
	help := []string{description, new(searchCommand).Help(), new(joinCommand).Help(),
		new(buildCommand).Help(), new(medoidsCommand).Help(), new(compareCommand).Help()}
	for _, command := range example.FindAllStringSubmatch(strings.Join(help, "\n"), -1) {
		fmt.Fprintln(&script, "exec", command[1])
	}
	dir := t.TempDir()
	archive := txtar.Format(&txtar.Archive{Comment: []byte(script.String()), Files: files})
	if err := os.WriteFile(filepath.Join(dir, "manual.txtar"), archive, 0o666); err != nil {
		t.Fatal(err)
	}
	runScripts(t, dir)
}
