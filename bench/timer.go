package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nearby-go/nearby/bench/protocol"
)

// An effort says how long to time each task.
type effort struct {
	pass   float64 // the seconds that a pass should take at most; batches and whole jobs get more
	oracle int     // the fewest queries that the loop answers
}

var careful, quick = effort{0.2, 16}, effort{0.025, 3}

// patience is how long a job may take before its remaining rows fail.
const patience = 90 * time.Second

// A job is one run of a contender on two of a workload's files.
type job struct {
	contender
	base, queries string
}

// A task is what a job is asked.
type task struct {
	job
	mode, query string
}

// A timing is the best pass of a task.
type timing struct {
	protocol.Greeting
	protocol.Reply
	count   int     // the queries in the pass
	startup float64 // the seconds from launch to greeting
	err     error
}

type timer struct {
	cache string
	effort
}

// measure runs what the rows of one workload need, each job and task once.
func (t timer) measure(rows []row) map[task]timing {
	var jobs []job
	tasks, rival := map[job][]task{}, false
	for _, r := range rows {
		rival = rival || slices.Contains(r.peers, loop)
		for _, c := range slices.Concat([]contender{r.ours, loop}, r.peers) {
			next := r.task(c)
			if tasks[next.job] == nil {
				jobs = append(jobs, next.job)
			}
			if !slices.Contains(tasks[next.job], next) {
				tasks[next.job] = append(tasks[next.job], next)
			}
		}
	}
	times := map[task]timing{}
	for _, j := range jobs {
		t := t
		if j.contender == loop && !rival {
			t.pass = 0 // only its answers count
		}
		if err := t.run(rows[0].workload, j, tasks[j], times); err != nil {
			for _, task := range tasks[j] {
				if _, done := times[task]; !done {
					times[task] = timing{err: fmt.Errorf("%s: %w", j.command, err)}
				}
			}
		}
	}
	return times
}

func (t timer) programs() map[string][]string {
	return map[string][]string{
		"go":             {filepath.Join(t.cache, "contender")},
		"nanoflann":      {filepath.Join(t.cache, "nanoflann")},
		"nanoflann-avx2": {filepath.Join(t.cache, "nanoflann-avx2")},
		"python":         {filepath.Join(t.cache, "env/bin/python"), "peers/peers.py"},
		"passjoin":       {"node", "--expose-gc", "peers/passjoin.js"},
	}
}

func (t timer) run(w workload, j job, tasks []task, times map[task]timing) error {
	settings := strings.Fields(j.command)
	args := append(t.programs()[settings[0]], w.metric)
	for _, part := range []string{j.base, j.queries} {
		pattern := filepath.Join(t.cache, "data", w.data+"."+part+".*")
		files, _ := filepath.Glob(pattern)
		if len(files) != 1 {
			return fmt.Errorf("%d files match %s", len(files), pattern)
		}
		args = append(args, files[0])
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], append(args[1:], settings[1:]...)...)
	// OpenBLAS is to pick its best kernel, unless the contender names one.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "OPENBLAS_") })
	cmd.Env = append(cmd.Env, "GOMAXPROCS=1", "NODE_PATH="+filepath.Join(t.cache, "node_modules"), j.env)
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	err = t.converse(requests, json.NewDecoder(output), start, tasks, times)
	requests.Close()
	exit := cmd.Wait()
	return cmp.Or(ctx.Err(), exit, err)
}

func (t timer) converse(requests io.Writer, replies *json.Decoder, start time.Time, tasks []task, times map[task]timing) error {
	var base timing
	if err := replies.Decode(&base.Greeting); err != nil {
		return err
	}
	base.startup = time.Since(start).Seconds()
	ask := func(mode, query string, count int) (reply protocol.Reply, err error) {
		_, err = fmt.Fprintln(requests, mode, query, count)
		if err == nil {
			err = replies.Decode(&reply)
		}
		return reply, err
	}
	// A short build in a new process times little but the loading of its code.
	for i := 0; i < 5 && base.Build < 0.01; i++ {
		reply, err := ask("again", "nearest 1", 0)
		if err != nil {
			return err
		}
		base.Build = min(base.Build, reply.Seconds)
	}
	for _, task := range tasks {
		best, err := t.best(task, base, func(count int) (protocol.Reply, error) { return ask(task.mode, task.query, count) })
		if err != nil {
			return err
		}
		times[task] = best
	}
	return nil
}

// best finds how many queries fit in a pass, and returns the fastest of up to 50 such passes.
func (e effort) best(task task, best timing, pass func(count int) (protocol.Reply, error)) (timing, error) {
	count, limit, fewest := 16, e.pass, 1
	switch {
	case task.contender == loop:
		count = e.oracle
	case task.mode == "command":
		count = best.Queries
	case task.mode == "batch":
		count, limit = 64, 4*limit
	}
	if whole(task.mode) {
		limit *= 6
	}
	if slices.Contains([]string{"rebuild", "save", "load"}, task.mode) { // the first passes wait for the system to find memory
		fewest = 3
	}
	count = min(count, best.Queries)
	for passes, start := 0, time.Now(); passes < fewest || passes < 50 && time.Since(start).Seconds() < 2*limit; {
		reply, err := pass(count)
		if err != nil {
			return best, err
		}
		if !whole(task.mode) && passes == 0 && count < best.Queries && reply.Seconds < limit/2 {
			count, start = min(best.Queries, int(float64(count)*min(10, limit/reply.Seconds))), time.Now()
			continue
		}
		passes++
		if passes == 1 || reply.Seconds < best.Seconds {
			best.Reply, best.count = reply, count
		}
	}
	return best, nil
}
