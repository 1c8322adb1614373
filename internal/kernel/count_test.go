//go:build unix

package kernel

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
)

var traced = flag.Bool("traced", false, "run each job at each level between two marks, for the script count")

// mark does nothing, but its name stands out in a trace.
//
//go:noinline
func mark() {}

func TestTrace(t *testing.T) {
	if !*traced {
		t.Skip("-traced is not given")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for _, job := range jobs {
		fmt.Println("job", job.name)
		eachLevel(func(level) {
			call, _ := job.prepare(input{Rand: rand.New(rand.NewPCG(1, 1))})
			mark()
			call()
			mark()
		})
	}
}
