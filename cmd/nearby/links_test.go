package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// TestLibraryLinksNoneOfTheCommand lists what any program could link through the library's packages.
func TestLibraryLinksNoneOfTheCommand(t *testing.T) {
	const module = "github.com/nearby-go/nearby"
	list := func(args ...string) []string {
		out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
		if err != nil {
			t.Fatalf("go list %v: %v", args, err)
		}
		return strings.Fields(string(out))
	}
	library := slices.DeleteFunc(list(module+"/..."), func(path string) bool { return strings.Contains(path, "/cmd/") })
	linked, own := list(append([]string{"-deps"}, library...)...), list("-deps", ".")
	for _, name := range []string{
		"/cmd/nearby/", "/arrow-go/", "/excelize/", "/klauspost/compress", "golang.org/x/image", "/goimagehash",
		"/imagemeta", "/automemlimit", "/kong", "/gjson", "/uniseg", "google.golang.org/",
	} {
		has := func(path string) bool { return strings.Contains(path, name) }
		if !slices.ContainsFunc(own, has) {
			t.Errorf("the command no longer links %s", name)
		}
		if i := slices.IndexFunc(linked, has); i >= 0 {
			t.Errorf("the library links %s", linked[i])
		}
	}
}
