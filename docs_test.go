package nearby_test

import (
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// sources returns the text of the module's files with a suffix, by path.
func sources(t *testing.T, suffix string) map[string]string {
	texts := map[string]string{}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, suffix) {
			var text []byte
			text, err = os.ReadFile(path)
			texts[filepath.ToSlash(path)] = strings.ReplaceAll(string(text), "\r", "")
		}
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("found %d %s files, with the error %v", len(texts), suffix, err)
	}
	return texts
}

var goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")

func TestSnippetsComeFromTests(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var tested []string
	for _, code := range sources(t, "_test.go") {
		tested = append(tested, squeeze(code))
	}
	for page, text := range sources(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			snippet := squeeze(block[1])
			if page != "README.md" && !slices.ContainsFunc(tested, func(code string) bool { return strings.Contains(code, snippet) }) {
				t.Errorf("%s has a snippet that is in no test:\n%s", page, block[1])
			}
		}
	}
}

func TestTheReadmeRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds two programs")
	}
	run := func(input string, args ...string) string {
		cmd := exec.Command("go", args...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("go %v: %v", args, err)
		}
		return strings.TrimSpace(string(out))
	}
	readme := sources(t, "README.md")["README.md"]
	for _, block := range goBlock.FindAllStringSubmatch(readme, -1) {
		path := filepath.Join(t.TempDir(), "main.go")
		if err := os.WriteFile(path, []byte(block[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		if out := run("", "run", path); !strings.Contains(block[1], "// "+out+"\n") {
			t.Errorf("the program prints %s, which its comment does not say", out)
		}
	}
	search := regexp.MustCompile(`go list std \| go (.*)`).FindStringSubmatch(readme)[1]
	if out := run(run("", "list", "std"), strings.Fields(search)...); !strings.Contains(out, "encoding/json") {
		t.Errorf("the search prints %s", out)
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+\.\w+)[#)]`)
	for page, text := range sources(t, ".md") {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestArchitectureListsTheImports(t *testing.T) {
	page := sources(t, "architecture.md")["docs/architecture.md"]
	rows := regexp.MustCompile("(?m)^\\| `([\\w./]+)` \\|[^|\n]*\\|([^|\n]*)\\|$").FindAllStringSubmatch(page, -1)
	if len(rows) == 0 {
		t.Fatal("found no table of packages")
	}
	for _, row := range rows {
		pkg, err := build.ImportDir(row[1], 0)
		if err != nil {
			t.Fatal(err)
		}
		var ours []string
		for _, path := range pkg.Imports {
			if name, ok := strings.CutPrefix(path, "github.com/nearby-go/nearby/"); ok && !strings.HasPrefix(name, "internal/") {
				ours = append(ours, "`"+name+"`")
			}
		}
		if got := strings.Join(ours, ", "); got != strings.TrimSpace(row[2]) {
			t.Errorf("%s imports %s, not%s", row[1], got, row[2])
		}
	}
}
