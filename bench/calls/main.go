// Command calls measures the metric trees under distances that promise nothing.
// It prints one Markdown table:
//
//	go run ./calls gonum   calls and times of nearby.New beside gonum's vptree
//	go run ./calls loop    times beside a plain loop, where a tree has little to gain
//	go run ./calls trees   calls of each tree
//
// Times are for one thread, and every answer is checked against a loop.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"runtime"
	"strings"
	"time"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/trees"
)

const size = 50_000

func main() {
	path := flag.String("words", "/usr/share/dict/american-english", "a word list, such as that of Debian's wamerican")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	switch flag.Arg(0) {
	case "gonum":
		besideGonum(uniform(size, 4, 5000), uniform(size, 8, 500), uniform(size, 16, 50), words(*path, size, 40))
	case "loop":
		besideLoop(uniform(size, 100, 10), uniform(size, 32, 20), uniform(size, 24, 20), uniform(1000, 100, 100),
			uniform(100, 4, 2000), uniform(100, 100, 1000), words(*path, 100, 500))
	case "trees":
		eachTree(uniform(size, 4, 200), uniform(size, 8, 100), clustered(size, 200), words(*path, size, 40))
	default:
		log.Fatal("usage: calls [-words FILE] gonum|loop|trees")
	}
}

// A contender answers all of a workload's queries for their k nearest items.
// It returns the distance calls that took, and the sum of the distances found.
type contender func(k int) (calls int64, sum float64)

// A cost is for one query.
type cost struct{ calls, micros float64 }

// race runs some contenders in turns, and keeps the best time of each.
func race(w workload, k, rounds int, contenders ...contender) []cost {
	costs, want := make([]cost, len(contenders)), w.answer(k)
	for round := range rounds {
		for i, c := range contenders {
			start := time.Now()
			calls, sum := c(k)
			micros := time.Since(start).Seconds() * 1e6 / w.queryCount()
			if math.Abs(sum-want) > 1e-9*want {
				log.Fatalf("%v, k = %d: the distances of contender %d sum to %v, but a loop's to %v", w, k, i, sum, want)
			}
			if round == 0 || micros < costs[i].micros {
				costs[i] = cost{float64(calls) / w.queryCount(), micros}
			}
		}
	}
	return costs
}

func header(names ...string) {
	fmt.Printf("| %s |\n|---%s|\n", strings.Join(names, " | "), strings.Repeat("|--:", len(names)-1))
}

func besideGonum(workloads ...workload) {
	header("Data", "k", "gonum calls", "nearby calls", "fewer", "gonum µs", "nearby µs", "faster", "build calls an item", "bytes an item")
	fewer := 1.0
	for _, w := range workloads {
		ours, theirs := w.nearby(nil), w.gonum()
		calls, bytes := w.buildCost()
		for _, k := range []int{1, 10} {
			c := race(w, k, 3, theirs, ours)
			fewer *= math.Pow(c[0].calls/c[1].calls, 0.5/float64(len(workloads)))
			fmt.Printf("| %v | %d | %.0f | %.0f | %.1f× | %.1f | %.1f | %.1f× | %.0f | %.0f |\n", w, k,
				c[0].calls, c[1].calls, c[0].calls/c[1].calls, c[0].micros, c[1].micros, c[0].micros/c[1].micros, calls, bytes)
		}
	}
	fmt.Printf("\nIn geometric mean, nearby makes %.1f× fewer calls.\n", fewer)
}

func besideLoop(workloads ...workload) {
	header("Data", "Items", "k", "nearby calls", "loop µs", "nearby µs", "time over the loop's")
	for _, w := range workloads {
		ours := w.nearby(nil)
		for _, k := range []int{1, 10} {
			c := race(w, k, 7, w.loop, ours)
			fmt.Printf("| %v | %.0f | %d | %.0f | %.2f | %.2f | %.2f |\n", w, c[0].calls, k, c[1].calls, c[0].micros, c[1].micros, c[1].micros/c[0].micros)
		}
	}
}

func eachTree(workloads ...workload) {
	const none = -1
	rows := []struct {
		name     string
		builders []bnb.Builder // as it comes, and without shared pivots
	}{
		{"Adaptive", []bnb.Builder{trees.Adaptive{}, trees.Adaptive{Pivots: none}}},
		{"MVP", []bnb.Builder{trees.MVP{}}},
		{"VP", []bnb.Builder{trees.VP{}, trees.VP{Pivots: none}}},
		{"BK", []bnb.Builder{trees.BK{}, trees.BK{Pivots: none}}},
		{"PostOffice", []bnb.Builder{trees.PostOffice{}, trees.PostOffice{Pivots: none}}},
		{"GH", []bnb.Builder{trees.GH{}, trees.GH{Pivots: none}}},
		{"Bisector", []bnb.Builder{trees.Bisector{}, trees.Bisector{Pivots: none}}},
		{"Bisector, monotone", []bnb.Builder{trees.Bisector{Monotone: true}, trees.Bisector{Monotone: true, Pivots: none}}},
		{"GNAT", []bnb.Builder{trees.GNAT{}, trees.GNAT{Pivots: none}}},
	}
	names := []string{"Tree"}
	for _, w := range workloads {
		names = append(names, w.String())
	}
	header(names...)
	for variant, suffix := range []string{"", ", no shared pivots"} {
		for _, row := range rows {
			if variant >= len(row.builders) {
				continue
			}
			fmt.Printf("| %s%s |", row.name, suffix)
			for _, w := range workloads {
				c := w.nearby(row.builders[variant])
				fmt.Printf(" %.0f / %.0f |", race(w, 1, 1, c)[0].calls, race(w, 10, 1, c)[0].calls)
			}
			fmt.Println()
		}
	}
}
