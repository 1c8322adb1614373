package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/nearby-go/nearby/cmd/nearby/internal/shuffle"
	"github.com/nearby-go/nearby/partition"
)

// A toyEngine runs the steps of a partitioned join in a folder.
type toyEngine struct {
	*testing.T
	dir string
}

func (e toyEngine) try(stdin []byte, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.Command("nearby", args...)
	cmd.Dir = e.dir
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w: %s", args, err, &stderr)
	}
	return out, nil
}

func (e toyEngine) check(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e toyEngine) run(stdin []byte, args ...string) []byte {
	e.Helper()
	out, err := e.try(stdin, args...)
	e.check(err)
	return out
}

func (e toyEngine) write(name string, data []byte) {
	e.check(os.WriteFile(filepath.Join(e.dir, name), data, 0o666))
}

func (e toyEngine) blocksOf(stream []byte) (blocks []partition.Block) {
	for b, err := range shuffle.Blocks(bytes.NewReader(stream)) {
		e.check(err)
		b.Data = bytes.Clone(b.Data)
		blocks = append(blocks, b)
	}
	return blocks
}

// step runs a step on each input, and returns all their blocks as one sorted stream.
func (e toyEngine) step(name string, inputs ...[]byte) []byte {
	var blocks []partition.Block
	for _, input := range inputs {
		blocks = append(blocks, e.blocksOf(e.run(input, "partition", name, "plan"))...)
	}
	slices.SortFunc(blocks, func(a, b partition.Block) int { return cmp.Or(a.Cell-b.Cell, a.Kind-b.Kind) })
	var stream bytes.Buffer
	e.check(shuffle.WriteBlocks(&stream, func(emit func(partition.Block) error) error {
		for _, b := range blocks {
			e.check(emit(b))
		}
		return nil
	}))
	return stream.Bytes()
}

// pairsOf returns the pairs of a stream, by left id, distance and right id.
func (e toyEngine) pairsOf(stream []byte) (pairs []partition.Pair[string]) {
	r, err := ipc.NewReader(bytes.NewReader(stream))
	e.check(err)
	for r.Next() {
		columns := r.RecordBatch().Columns()
		for i, distance := range columns[2].(*array.Float64).Values() {
			left, right := strings.Clone(columns[0].ValueStr(i)), strings.Clone(columns[1].ValueStr(i))
			pairs = append(pairs, partition.Pair[string]{Left: left, Right: right, Distance: distance})
		}
	}
	e.check(r.Err())
	slices.SortFunc(pairs, func(a, b partition.Pair[string]) int {
		return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Right, b.Right))
	})
	return pairs
}

const toyHeader = "id,word,lat,lon,hash\n"

func TestPartitionUnderEachMetric(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []string
	for id := range 300 {
		rows = append(rows, fmt.Sprintf("%03d,w%05o,%d,%d,a%015x\n", id, random.IntN(1<<15), 1+random.IntN(60), random.IntN(170), random.Uint64()>>4))
	}
	rows[7] = "007,NA,NA,NA,NA\n"
	rows[299] = "299,w00000,1,1,1234567812345678\n" // alone, that hash may be decimal
	tableOf := func(rows []string) []byte { return []byte(toyHeader + strings.Join(rows, "")) }
	parts := [][]byte{tableOf(rows[:299]), tableOf(rows[299:])}
	for name := range metrics {
		columns := "word"
		if name == "bits" {
			columns = "hash"
		} else if slices.Contains([]string{"l1", "l2", "linf", "cosine", "dot", "haversine"}, name) {
			columns = "lon,lat"
		}
		t.Run(name, func(t *testing.T) {
			if testing.Short() && columns == "word" && name != "tfidf" {
				t.Skip("it starts many programs")
			}
			e := toyEngine{t, t.TempDir()}
			flags := []string{"--metric", name, "--columns", columns, "-k", "1"}
			plan := e.run(tableOf(rows[:200]), append([]string{"partition", "plan", "-", "--rows", "300000", "--cells", "5"}, flags...)...)
			e.write("plan", plan)
			var saved savedPlan
			e.check(json.Unmarshal(plan, &saved))
			if saved.NeedsCounts {
				e.write("plan", e.blocksOf(e.step("weigh", e.step("count", parts...)))[0].Data)
			}
			blocks := e.step("route", parts...)
			if saved.NeedsReach {
				blocks = e.step("reach", blocks)
			}
			got := e.pairsOf(e.run(blocks, "partition", "join", "plan"))
			got = slices.CompactFunc(got, func(a, b partition.Pair[string]) bool { return a.Left == b.Left })
			want := e.pairsOf(e.run(tableOf(rows), append([]string{"join", "-", "--id", "id", "--format", "arrows"}, flags...)...))
			if len(want) != len(rows)-1 || !slices.Equal(got, want) {
				t.Errorf("%d cells give\n%v, not\n%v", saved.Cells, got, want)
			}
		})
	}
}

func TestPartitionRefuses(t *testing.T) {
	e := toyEngine{t, t.TempDir()}
	rows := []byte(toyHeader + "a,tea,1,2,ff\nb,ten,95,2,ff\n")
	e.write("plan", e.run(rows, "partition", "plan", "-", "--rows=2", "--columns=word"))
	e.write("unweighed", e.run(rows, "partition", "plan", "-", "--rows=2", "--columns=word", "--metric=tfidf"))
	e.write("empty", []byte("{}"))
	for args, want := range map[string]string{
		"plan - --rows=2,2":                "one number for each sample",
		"plan - --rows=2 --cells=0":        "at least 1",
		"plan - --rows=2 --cell-memory=10": "at least 80",
		"plan - --rows=2":                  "id b: latitude 95",
		"route empty":                      "not what nearby partition plan writes",
		"route unweighed":                  "needs counts",
		"route plan --side=right":          "no right table",
		"reach plan":                       "no first pass",
		"join plan":                        "the stream of blocks",
	} {
		_, err := e.try(rows, strings.Fields("partition "+args)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want one with %q", args, err, want)
		}
	}
}
