//go:build unix

package kernel

import (
	"math/rand/v2"
	"os"
	"reflect"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A fence hands out memory that starts, or ends, at a page which may not be touched.
type fence struct {
	t      *testing.T
	before bool // the page is before the memory
}

// fenced returns n values, which the garbage collector does not see.
func fenced[T any](f *fence, n int) []T {
	page, size := os.Getpagesize(), n*int(reflect.TypeFor[T]().Size())
	inner := (size/page + 1) * page
	all, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = unix.Munmap(all) })
	if err := unix.Mprotect(all[page:][:inner], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		f.t.Fatal(err)
	}
	start := page + inner - size
	if f.before {
		start = page
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&all[start])), n)
}

// A kernel that strays dies of the fault. The numbers are not round, so one that rounds in its own way fails too.
func TestJobsBetweenGuardPages(t *testing.T) {
	for _, job := range jobs {
		t.Run(job.name, func(t *testing.T) {
			for seed := range uint64(12) {
				var want any
				eachLevel(func(l level) {
					call, result := job.prepare(input{rand.New(rand.NewPCG(seed, 1)), &fence{t, seed%3 == 0}})
					call()
					if l == portable {
						want = result()
					}
					if got := result(); !reflect.DeepEqual(got, want) {
						t.Fatalf("seed %d: %s gives %v, and the twin %v", seed, levelName(), got, want)
					}
				})
			}
		})
	}
}
