// Package budget refuses input that would not fit in memory. A Go program that
// runs out of memory cannot recover, so readers count what they are about to hold.
package budget

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/nearby-go/nearby/internal/huge"
)

// small is what any machine has to spare. Below it the system is not asked, which takes time.
const small = 16 << 20

var (
	given atomic.Int64 // by the user, or 0
	spent atomic.Int64
)

// Set replaces the limit that the system gives, unless bytes is 0.
func Set(bytes int64) { given.Store(bytes) }

// Limit returns the bytes that the command may use.
func Limit() int64 {
	if bytes := given.Load(); bytes > 0 {
		return bytes
	}
	return systemLimit()
}

var systemLimit = sync.OnceValue(func() int64 {
	limit := min(uint64(math.MaxInt), addressSpace())
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		bytes, err := source()
		if err == nil {
			limit = min(limit, bytes)
		}
	}
	// The collector then works harder near the limit, and garbage does not count.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(limit/4*3)))
	return int64(limit)
})

// Check returns an error if so many more bytes would not fit.
func Check(bytes int64) error {
	if given.Load() == 0 && bytes < small-spent.Load() || bytes <= Limit()-spent.Load() {
		return nil
	}
	return fmt.Errorf("it would take more memory than the limit of %d MB; split it, or raise the limit with --max-memory", Limit()/1e6)
}

// Spend is [Check] for bytes that stay in use.
func Spend(bytes int64) error {
	err := Check(bytes)
	if err == nil {
		spent.Add(bytes)
	}
	return err
}

// ReadAll is [io.ReadAll] within the limit, with room for size bytes from the start.
func ReadAll(r io.Reader, size int64) ([]byte, error) {
	var all []byte
	for room := size + bytes.MinRead; ; room *= 2 {
		if err := Check(2 * room); err != nil { // the smaller buffers before it add up to as much
			return nil, err
		}
		if all == nil {
			all = huge.Make[byte](int(room))[:0]
		} else {
			all = append(make([]byte, 0, room), all...)
		}
		for len(all) < cap(all) {
			n, err := r.Read(all[len(all):cap(all)])
			all = all[:len(all)+n]
			if errors.Is(err, io.EOF) {
				return all, nil
			} else if err != nil {
				return nil, err
			}
		}
	}
}

// Exceeded gets the error of [Demand], and its receiver must end the program.
var Exceeded = make(chan error)

// Demand is [Check] within a library that can take no error. It does not return if the bytes do not fit.
func Demand(file string, bytes int64) {
	if err := Check(bytes); err != nil {
		Exceeded <- fmt.Errorf("%s: %w", file, err)
		select {}
	}
}
