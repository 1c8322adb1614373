package main

import (
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/nearby-go/nearby/internal/report"
)

// patience is how long the screen may stay still before a progress bar appears.
const patience = 500 * time.Millisecond

// A console keeps messages, results and the progress bar from overwriting each other.
type console struct {
	terminal   bool                    // whether messages go to one
	done       atomic.Uint64           // the bits of the stage's progress, from 0 to 1
	unfinished atomic.Pointer[os.File] // the output, under its temporary name

	screen sync.Mutex
	bar    *progressbar.ProgressBar // nil between stages
	drawn  bool
	still  time.Time // when the last text was written
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func newConsole() *console {
	c := &console{terminal: isTerminal(os.Stderr), still: time.Now()}
	if c.terminal {
		go func() {
			for range time.Tick(patience / 5) {
				c.draw()
			}
		}()
	}
	return c
}

// stage names the work that follows, which calls progress if it is measured.
// An empty name shows no bar.
func (c *console) stage(name string, measured bool) {
	c.screen.Lock()
	defer c.screen.Unlock()
	c.erase()
	c.progress(0)
	if c.bar = nil; name != "" && c.terminal {
		steps := -1
		if measured {
			steps = 1000
		}
		c.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(20),
			progressbar.OptionSetDescription(name), progressbar.OptionSetSpinnerChangeInterval(0))
	}
}

func (c *console) progress(done float64) { c.done.Store(math.Float64bits(done)) }

func (c *console) draw() {
	c.screen.Lock()
	defer c.screen.Unlock()
	if c.bar != nil && time.Since(c.still) > patience {
		_ = c.bar.Set(int(999 * min(math.Float64frombits(c.done.Load()), 1))) // a full bar would stop
		c.drawn = true
	}
}

func (c *console) erase() {
	if c.drawn {
		_ = c.bar.Clear()
		c.drawn = false
	}
}

// print erases the bar, and holds it back while write runs and for a while after.
func (c *console) print(write func()) {
	c.screen.Lock()
	c.erase()
	c.still = time.Now().Add(math.MaxInt64 / 2)
	c.screen.Unlock()
	write() // unlocked, as it may wait for a pager while Ctrl-C needs the screen
	c.screen.Lock()
	c.still = time.Now()
	c.screen.Unlock()
}

// Write writes to standard output.
func (c *console) Write(p []byte) (n int, err error) {
	c.print(func() { n, err = os.Stdout.Write(p) })
	return n, err
}

// note writes a message to standard error.
func (c *console) note(format string, args ...any) {
	c.print(func() { fmt.Fprintln(os.Stderr, "nearby:", report.Printable(fmt.Sprintf(format, args...))) })
}

// close tidies up, however the command has ended.
func (c *console) close() {
	if file := c.unfinished.Load(); file != nil {
		file.Close() // or Windows would not remove it
		os.Remove(file.Name())
	}
	c.stage("", false)
}
