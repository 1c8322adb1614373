// Package console keeps a command's results, messages and progress bar from
// overwriting each other.
package console

import (
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/nearby-go/nearby/cmd/nearby/internal/escape"
)

// patience is how long the screen may stay still before a progress bar appears.
const patience = 500 * time.Millisecond

// A Console is standard output and standard error.
type Console struct {
	done atomic.Uint64 // the bits of the stage's progress

	screen  sync.Mutex
	stage   string
	began   time.Time
	drawn   int       // the width of the bar on the screen
	still   time.Time // when the last text was written
	writing bool
}

// IsTerminal reports whether a person is at the other end of a file.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Width returns the columns of a terminal, or 0 for any other file.
func Width(f *os.File) int {
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// New returns a console, which draws a bar if standard error is a terminal.
func New() *Console {
	c := &Console{still: time.Now()}
	if IsTerminal(os.Stderr) {
		go func() {
			for range time.Tick(patience / 5) {
				c.draw()
			}
		}()
	}
	return c
}

// Stage names the work that follows. An empty name shows no bar.
func (c *Console) Stage(name string) {
	c.screen.Lock()
	defer c.screen.Unlock()
	c.erase()
	c.Progress(0)
	c.stage = name
	c.began = time.Now()
}

// Progress sets the share of the stage that is done. Until then, only its time is shown.
func (c *Console) Progress(done float64) { c.done.Store(math.Float64bits(done)) }

func (c *Console) draw() {
	c.screen.Lock()
	defer c.screen.Unlock()
	if c.stage == "" || c.writing || time.Since(c.still) < patience {
		return
	}
	line := fmt.Sprint(c.stage, " ", time.Since(c.began).Round(time.Second))
	if done := min(math.Float64frombits(c.done.Load()), 1); done > 0 {
		line += fmt.Sprintf(" [%-20s] %.0f%%", strings.Repeat("#", int(20*done)), 100*done)
	}
	c.drawn = max(c.drawn, len(line))
	fmt.Fprintf(os.Stderr, "\r%-*s", c.drawn, line)
}

func (c *Console) erase() {
	if c.drawn > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", c.drawn, "")
		c.drawn = 0
	}
}

// Print erases the bar, and holds it back while write runs and for a while after.
func (c *Console) Print(write func()) {
	c.screen.Lock()
	c.erase()
	c.writing = true
	c.screen.Unlock()
	write() // unlocked, as it may wait for a pager while Ctrl-C needs the screen
	c.screen.Lock()
	c.writing = false
	c.still = time.Now()
	c.screen.Unlock()
}

// Write writes to standard output.
func (c *Console) Write(p []byte) (n int, err error) {
	c.Print(func() { n, err = os.Stdout.Write(p) })
	return n, err
}

// Note writes a message to standard error.
func (c *Console) Note(format string, args ...any) {
	c.Print(func() { fmt.Fprintln(os.Stderr, "nearby:", escape.Printable(fmt.Sprintf(format, args...))) })
}
