package nearby_test

import (
	"bytes"
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/proptest"
)

// Users have files like those in testdata, so never replace or remove one.
var (
	oldFiles = flag.String("saved.dir", filepath.Join("testdata", "v1"), "the `folder` of saved indexes to open")
	newFiles = flag.Int("saved.write", 0, "first write the files that are missing, from `n` items")
)

func TestOldFiles(t *testing.T) {
	for _, k := range firstKinds {
		t.Run(k.String(), k.checkOldFiles)
	}
}

// writeOldFile saves n items, less the second and the last, in two parts of the kind's last structure.
func (k kind[T]) writeOldFile(t *testing.T, path string, n int) {
	items := sample(1, n, k.make)
	x := indexOf(t, items[:n-3], k.metric, k.builders()[len(k.others)])
	if err := x.Delete(1); err != nil {
		t.Fatal(err)
	}
	x, err := nearby.Load(bytes.NewReader(saved(t, x)), k.metric)
	if err != nil {
		t.Fatal(err)
	}
	_, err = x.InsertAll(items[n-3:])
	if err := errors.Join(err, x.Delete(n-1), x.WithNote([]byte(strconv.Itoa(n))).SaveFile(path)); err != nil {
		t.Fatal(err)
	}
}

func (k kind[T]) checkOldFiles(t *testing.T) {
	path := filepath.Join(*oldFiles, k.name+".nearby")
	if _, err := os.Stat(path); err != nil && *newFiles > 0 {
		k.writeOldFile(t, path, *newFiles)
	}
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	header, r, _ := index.Peek(f)
	x, err := nearby.Load(r, k.metric)
	if err != nil {
		t.Fatal(err)
	}
	n, _ := strconv.Atoi(string(header.Note))
	items, queries := sample(1, n, k.make), sample(2, 3, k.make)
	want := maps.Collect(slices.All(items[:n-1]))
	delete(want, 1)
	if !reflect.DeepEqual(maps.Collect(x.All()), want) {
		t.Fatal("the items or their ids have changed")
	}
	proptest.Index(t, x, append(queries, items[0]))
	if id, err := x.Insert(items[0]); id != n {
		t.Errorf("the next id is %d, %v; want %d", id, err, n)
	}

	mapped, err := nearby.Open(path, k.metric)
	if err != nil {
		t.Fatal(err)
	}
	defer mapped.Close()
	for _, q := range queries {
		if got, err := mapped.Nearest(q, 5); !sameNeighbors(got, byLoop(k.metric, want, q)[:5]) {
			t.Errorf("mapped, the neighbours of %v are %v, %v", q, got, err)
		}
	}
}
