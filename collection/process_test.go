package collection_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nearby-go/nearby/collection"
)

var (
	kills    = flag.Int("kills", 200, "how often to kill the writing process")
	childDir = flag.String("child-dir", "", "be the process that writes to this folder")
	childAt  = flag.String("child-at", "0 0", "the step at which each of the child's writers starts")
)

// A script is one writer's endless series of writes to keys of its own.
type script int

// step returns the n-th write: the entries to put, or else the keys to delete, which earlier steps have put.
func (s script) step(n int) (puts []entry, deletes []string) {
	const cycle, batchSize = 6, 60
	key := func(i int) string { return fmt.Sprint(s, "/", i) }
	switch n % cycle {
	case 0:
		for i := range batchSize {
			puts = append(puts, made(key(i), n+i))
		}
	case 3:
		deletes = []string{key(0)}
	case 5:
		for i := batchSize / 4; i < batchSize; i++ {
			deletes = append(deletes, key(i))
		}
	default:
		puts = []entry{made(key(1+n%500), n)}
	}
	return puts, deletes
}

func (s script) apply(m model, n int) {
	puts, deletes := s.step(n)
	maps.Copy(m, modelOf(puts))
	for _, key := range deletes {
		delete(m, key)
	}
}

// TestChild is the other process of the tests below. It prints a writer's number for each write that has returned.
func TestChild(t *testing.T) {
	if *childDir == "" {
		t.Skip("it is started by other tests")
	}
	collection.MaintainEagerly(t)
	var at [2]int
	must(fmt.Sscan(*childAt, &at[0], &at[1]))
	fmt.Print("!")
	c, err := openPoints(*childDir)
	if errors.Is(err, collection.ErrLocked) {
		fmt.Println(err)
		return
	}
	check(err)
	for s := range script(len(at)) {
		go func() {
			for n := at[s]; ; n++ {
				if puts, deletes := s.step(n); puts != nil {
					check(c.PutAll(puts))
				} else {
					check(c.DeleteAll(deletes))
				}
				fmt.Print(s)
			}
		}()
	}
	time.Sleep(time.Minute) // in case the parent has died
}

func child(t *testing.T, dir string, at [2]int) *exec.Cmd {
	if testing.Short() {
		t.Skip("it starts processes")
	}
	return exec.Command(os.Args[0], "-test.run=^TestChild$", "-child-dir", dir, "-child-at", fmt.Sprint(at[0], at[1]))
}

func TestASecondProcessIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := openPoints(dir); !errors.Is(err, collection.ErrLocked) {
		t.Errorf("a second Open gives %v", err)
	}
	if out := string(must(child(t, dir, [2]int{}).Output())); !strings.Contains(out, dir+": the collection is already open") {
		t.Errorf("the other process says %q", out)
	}
}

// runAndKill kills the child some time after so many writes, and returns what it has printed for each.
func runAndKill(t *testing.T, cmd *exec.Cmd, writes int, after time.Duration) []byte {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out := must(cmd.StdoutPipe())
	check(cmd.Start())
	printed := make([]byte, 1+writes)
	_, _ = io.ReadFull(out, printed) // if it ends early, it complains
	time.Sleep(after)
	_ = cmd.Process.Kill()
	printed = append(printed[1:], must(io.ReadAll(out))...)
	_ = cmd.Wait()
	if complaints.Len() > 0 {
		t.Fatalf("the child says %s", &complaints)
	}
	return printed
}

func TestAKillLosesNoAcknowledgedWrite(t *testing.T) {
	logged := captureLog(t)
	random := rand.New(rand.NewPCG(1, 2))
	root, copied := t.TempDir(), t.TempDir()
	var dir string
	var at [2]int
	var models [2]model
	writes := 0
	for kill := range *kills {
		if kill%20 == 0 { // so that some kills hit the making of a collection
			dir = filepath.Join(root, fmt.Sprint(kill))
			at = [2]int{}
			models = [2]model{{}, {}}
		}
		printed := runAndKill(t, child(t, dir, at), random.IntN(1+kill%5*2), time.Duration(random.IntN(4000))*time.Microsecond)
		writes += len(printed)

		c := open(t, readImage(dir).write(copied)) // the next child is to find what the kill has left
		got := contents(t, c)
		check(c.Close())
		for s := range script(len(at)) {
			for range bytes.Count(printed, fmt.Append(nil, s)) {
				s.apply(models[s], at[s])
				at[s]++
			}
			own := maps.Clone(got)
			maps.DeleteFunc(own, func(key string, _ entry) bool { return !strings.HasPrefix(key, fmt.Sprint(s, "/")) })
			if !reflect.DeepEqual(own, models[s]) { // one more write may have been on disk
				s.apply(models[s], at[s])
				at[s]++
			}
			if !reflect.DeepEqual(own, models[s]) {
				t.Fatalf("kill %d: writer %d has the keys %v at step %d", kill, s, slices.Sorted(maps.Keys(own)), at[s])
			}
		}
	}
	t.Logf("%d writes were acknowledged", writes)
	if writes == 0 || logged.Len() > 0 {
		t.Errorf("%d writes left the warnings %q", writes, logged)
	}
}
