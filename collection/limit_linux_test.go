package collection_test

import (
	"errors"
	"maps"
	"syscall"
	"testing"
)

// Here the system refuses some pages of a transaction, as a full disk does.
func TestARefusedPageFailsOnlyTheWrite(t *testing.T) {
	if testing.Short() {
		t.Skip("it limits the whole process")
	}
	dir := t.TempDir()
	c := open(t, dir)
	want := modelOf(numbered(0, 12_000))
	check(c.PutAll(numbered(0, 12_000)))

	var limit syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := c.PutAll(numbered(11_900, 12_100))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if !errors.Is(err, syscall.EFBIG) {
		t.Fatalf("the write gives %v", err)
	}
	check(c.PutAll(numbered(13_000, 13_100)))
	maps.Copy(want, modelOf(numbered(13_000, 13_100)))
	check(c.Close())
	expect(t, open(t, readImage(dir).with(cacheName, nil).write(dir)), want)
}
