package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/jszwec/csvutil"
)

// A result is one line of results/SUITE.tsv. Times are in seconds.
type result struct {
	Name, Table, Workload    string
	Items                    int
	Query, Mode, Variant     string
	Structure                string
	Seconds                  figure
	Peer                     string
	PeerSeconds, Ratio       figure
	Target                   float64 `csv:",omitempty"`
	Build, PeerBuild         figure
	MB, PeerMB               figure
	LoopChecked, PeerChecked int // how many queries' answers were compared
	Note                     string
}

// A figure is a measurement, written with three digits and no exponent.
type figure float64

func (f figure) String() string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", float64(f)), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (f figure) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

func (f figure) duration() string {
	switch {
	case f < 1e-3:
		return (f * 1e6).String() + " µs"
	case f < 1:
		return (f * 1e3).String() + " ms"
	}
	return f.String() + " s"
}

func (f figure) megabytes() string { return figure(math.Round(max(0, float64(f)))).String() + " MB" }

// short tells whether a result misses its target, or has none and is a loss.
func (r result) short() bool { return float64(r.Ratio) < cmp.Or(r.Target, 1) }

const line = "%-42s %9s %9s %7s %6s %-4s  %-17s %-17s %-7s  %s"

var heading = fmt.Sprintf(line, "row", "ours", "peer", "ratio", "target", "", "our build", "peer's build", "checked", "fastest peer")

func (r result) String() string {
	var mark string
	if r.short() {
		mark = "MISS"
	}
	return fmt.Sprintf(line, r.Name, r.Seconds.duration(), r.PeerSeconds.duration(), r.Ratio, r.target(), mark,
		r.Build.duration()+", "+r.MB.megabytes(), r.PeerBuild.duration()+", "+r.PeerMB.megabytes(),
		fmt.Sprintf("%d+%d", r.LoopChecked, r.PeerChecked), r.Peer+"  "+r.Note)
}

func resultsFile(suite string) string { return "results/" + suite + ".tsv" }

// load returns a suite's results and the first line of their file, which tells where they were measured.
func load(suite string) (results []result, machine string, err error) {
	text, err := os.ReadFile(resultsFile(suite))
	if err != nil {
		return nil, "", err
	}
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	reader := csv.NewReader(bytes.NewReader(rest))
	reader.Comma = '\t'
	decoder, err := csvutil.NewDecoder(reader)
	if err == nil {
		err = decoder.Decode(&results)
	}
	return results, string(bytes.TrimPrefix(first, []byte("# "))), err
}

// store writes results in the order of the suite's rows; with merge, beside those already there.
func store(suite string, rows []row, results []result, merge bool) error {
	if merge {
		old, _, err := load(suite)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		results = append(results, old...)
	}
	text := bytes.NewBufferString("# " + machine() + "\n")
	writer := csv.NewWriter(text)
	writer.Comma = '\t'
	encoder := csvutil.NewEncoder(writer)
	for _, x := range rows {
		if i := slices.IndexFunc(results, func(r result) bool { return r.Name == x.name() }); i >= 0 {
			if err := encoder.Encode(results[i]); err != nil {
				return err
			}
		}
	}
	writer.Flush()
	return os.WriteFile(resultsFile(suite), text.Bytes(), 0o666)
}

func machine() string {
	cpu := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`cpu family\s*: (\d+)\nmodel\s*: (\d+)\nmodel name\s*: (.*)`).FindSubmatch(info); m != nil {
		cpu = fmt.Sprintf("%s (family %s, model %s)", m[3], m[1], m[2])
	}
	if bytes.Contains(info, []byte("avx512f")) {
		cpu += " with AVX-512"
	}
	return fmt.Sprintf("%s, %d cores, %s, %s", cpu, runtime.NumCPU(), runtime.Version(), time.Now().Format(time.DateOnly))
}
