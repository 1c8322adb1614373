package collection_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/collection"
)

const (
	storeName = "collection.db"
	cacheName = "index.nearby"
)

// An image is the files of a folder, by name.
type image map[string][]byte

func readImage(dir string) image {
	files := image{}
	for _, name := range []string{storeName, cacheName} {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			files[name] = data
		}
	}
	return files
}

// with returns a copy that has another content for one file, or lacks it if that is nil.
func (files image) with(name string, data []byte) image {
	changed := maps.Clone(files)
	changed[name] = data
	if data == nil {
		delete(changed, name)
	}
	return changed
}

// write makes the files all that a folder holds.
func (files image) write(dir string) string {
	check(os.RemoveAll(dir))
	check(os.Mkdir(dir, 0o700))
	for name, data := range files {
		check(os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func captureLog(t *testing.T) *strings.Builder {
	var logged strings.Builder
	log.SetOutput(&logged)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return &logged
}

// writeHistory leaves a closed collection whose saved index lacks some puts and deletes, and returns its entries.
func writeHistory(t *testing.T, dir string) model {
	c := open(t, dir)
	check(c.PutAll(numbered(0, 200)))
	check(c.Close())
	c = open(t, dir)
	check(c.PutAll([]entry{made("k7", 1000), made("new", 1001)}))
	check(c.Delete("k9"))
	check(c.Close())
	return history()
}

func history() model {
	want := modelOf(append(numbered(0, 200), made("k7", 1000), made("new", 1001)))
	delete(want, "k9")
	return want
}

var newFiles = flag.Bool("new-files", false, "write testdata for a format version that has none")

// The files in testdata were written by earlier versions, and are never written again.
func TestOldFiles(t *testing.T) {
	const frozen = "testdata/v1"
	if _, err := os.Stat(frozen); err != nil && *newFiles {
		writeHistory(t, frozen)
		check(os.Remove(filepath.Join(frozen, "lock")))
	}
	logged := captureLog(t)
	files := readImage(frozen)
	for _, files := range []image{files, files.with(cacheName, nil)} {
		c := open(t, files.write(t.TempDir()))
		want := history()
		expect(t, c, want)
		want["k1"] = made("k1", 5)
		check(c.PutAll([]entry{want["k1"]}))
		expect(t, c, want)
	}
	if len(files) != 2 || logged.Len() > 0 {
		t.Errorf("%d files gave the warning %s", len(files), logged)
	}
}

func TestOpenReadsOnlyRecentItems(t *testing.T) {
	dir := t.TempDir()
	want := writeHistory(t, dir)
	files := readImage(dir)
	spoil := func(key string) image {
		item := must(binary.Append(nil, binary.LittleEndian, want[key].Item))
		return files.with(storeName, bytes.ReplaceAll(files[storeName], item, make([]byte, len(item))))
	}
	c := open(t, spoil("k100").write(dir))
	expect(t, c, want)
	check(c.Close())
	for key, files := range map[string]image{"new": spoil("new"), "k100": spoil("k100").with(cacheName, nil)} {
		if _, err := openPoints(files.write(dir)); !errors.Is(err, collection.ErrDamaged) || !strings.Contains(err.Error(), key) {
			t.Errorf("damage to the item of %s gives %v", key, err)
		}
	}
}

func TestADamagedCacheIsReportedAndBuiltAgain(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	want := writeHistory(t, dir)
	writeHistory(t, other)
	files := readImage(dir)
	cache := files[cacheName]
	flipped := slices.Clone(cache)
	flipped[len(cache)/2] ^= 1
	for _, bad := range [][]byte{{}, cache[:len(cache)/2], flipped, readImage(other)[cacheName]} {
		logged := captureLog(t)
		for range 2 {
			c := open(t, files.with(cacheName, bad).write(dir))
			expect(t, c, want)
			check(c.Close())
			bad = readImage(dir)[cacheName]
		}
		if strings.Count(logged.String(), cacheName) != 1 {
			t.Errorf("two runs log %q", logged)
		}
	}
}

func TestALostStoreIsReported(t *testing.T) {
	dir := t.TempDir()
	writeHistory(t, dir)
	older := readImage(dir)[storeName]
	c := open(t, dir)
	check(c.PutAll(numbered(300, 400)))
	check(c.Close())
	files := readImage(dir)
	store := files[storeName]
	for _, bad := range [][]byte{nil, {}, store[:100], store[:len(store)/8], []byte(strings.Repeat("text\n", 9000)), older} {
		if _, err := openPoints(files.with(storeName, bad).write(dir)); !errors.Is(err, collection.ErrDamaged) {
			t.Errorf("a store of %d bytes gives %v", len(bad), err)
		}
		check(os.WriteFile(filepath.Join(dir, storeName), store, 0o600))
		check(open(t, dir).Close()) // the failure has left nothing locked
	}
}

func TestDamageIsNeverSilent(t *testing.T) {
	dir := t.TempDir()
	want := writeHistory(t, dir)
	files := readImage(dir).with(cacheName, nil)
	store, pageSize := files[storeName], os.Getpagesize()
	random := rand.New(rand.NewPCG(1, 2))
	reported := 0
	for page := range len(bytes.TrimRight(store, "\x00"))/pageSize + 1 {
		// The heads of the pages hold the structure.
		for _, at := range []int{random.IntN(16), 16 + random.IntN(64), random.IntN(pageSize)} {
			bad := slices.Clone(store)
			bad[page*pageSize+at] ^= 1 << random.IntN(8)
			c, err := openPoints(files.with(storeName, bad).write(dir))
			if errors.Is(err, collection.ErrDamaged) {
				reported++
				continue
			}
			check(err)
			expect(t, c, want)
			_ = c.Close()
		}
	}
	if reported < 5 {
		t.Errorf("only %d changes were reported", reported)
	}
}

// A transaction syncs its pages, and then writes and syncs one of the first two pages.
// A power cut leaves any of the sectors that were not yet synced.
func TestAPowerCutLosesNoAcknowledgedWrite(t *testing.T) {
	const sector = 512
	dir, crashed := t.TempDir(), t.TempDir()
	want := writeHistory(t, dir)
	c := open(t, dir)
	random := rand.New(rand.NewPCG(1, 2))
	headerEnd := 2 * os.Getpagesize()
	for step := range 6 {
		before, wantBefore := readImage(dir), maps.Clone(want)
		if batch := numbered(150*step, 150*step+1+random.IntN(300)); step%3 < 2 {
			check(c.PutAll(batch))
			maps.Copy(want, modelOf(batch))
		} else {
			keys := c.Keys()[:100]
			check(c.DeleteAll(keys))
			maps.DeleteFunc(want, func(key string, _ entry) bool { return slices.Contains(keys, key) })
		}
		old, synced := before[storeName], readImage(dir)[storeName]
		var states [][]byte
		for range 4 {
			state := append(slices.Clone(old), make([]byte, random.IntN(len(synced)-len(old)+1))...)
			for at := headerEnd; at < len(state); at += sector {
				if random.IntN(2) == 0 {
					copy(state[at:], synced[at:at+sector])
				}
			}
			cut := random.IntN(2)*os.Getpagesize() + random.IntN(100)
			states = append(states, state, slices.Concat(synced[:cut], old[cut:headerEnd], synced[headerEnd:]))
		}
		for _, state := range states {
			const temporary = ".nearby-HALFWRITTEN.tmp"
			d := open(t, before.with(storeName, state).with(temporary, old[:1000]).write(crashed))
			if got := contents(t, d); !reflect.DeepEqual(got, wantBefore) && !reflect.DeepEqual(got, want) {
				t.Fatalf("step %d: the %d entries are neither the %d before it nor the %d after", step, len(got), len(wantBefore), len(want))
			}
			if _, err := os.Stat(filepath.Join(crashed, temporary)); err == nil {
				t.Error("a temporary file was left")
			}
			check(d.PutAll(numbered(0, 1)))
			check(d.Close())
		}
	}
}

func TestAFullDiskFailsOnlyTheWrite(t *testing.T) {
	dir := t.TempDir()
	want := writeHistory(t, dir)
	c := open(t, dir)
	c.LimitSize(len(readImage(dir)[storeName]))
	for range 2 {
		if c.PutAll(numbered(100, 3000)) == nil {
			t.Fatal("the write found room")
		}
		expect(t, c, want)
	}
	c.LimitSize(0)
	check(c.PutAll(numbered(150, 300)))
	maps.Copy(want, modelOf(numbered(150, 300)))
	expect(t, c, want)
	check(c.Close())
	expect(t, open(t, dir), want)
}

func TestDiskUseFollowsTheLiveEntries(t *testing.T) {
	dir := t.TempDir()
	size := func() int {
		files := readImage(dir)
		return len(files[storeName]) + len(files[cacheName])
	}
	entries := numbered(0, 500)
	for i := range entries {
		entries[i].Value.Text = strings.Repeat("x", 4000)
	}
	c := open(t, dir)
	for range 10 {
		check(c.PutAll(entries))
	}
	if live := len(entries) * 4000; size() > 5*live {
		t.Errorf("%d bytes that were put ten times take %d", live, size())
	}
	check(c.DeleteAll(keysOf(entries[5:])))
	check(c.Close())
	if size() > 300_000 {
		t.Errorf("five entries take %d bytes", size())
	}
	expect(t, open(t, dir), modelOf(entries[:5]))
}
