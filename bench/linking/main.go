// Linking runs package link with no options on folders of tables, and prints the
// pairwise precision, recall and F1 against each folder's truth, and the time.
//
// A folder has left.csv and right.csv to link, or rows.csv to deduplicate, and
// truth.csv with the true pairs as row numbers from 0. A folder with Febrl's
// dataset4a.csv and dataset4b.csv serves too. With -people, Linking fills the
// folder with made-up people instead.
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nearby-go/nearby/link"
)

var people = flag.Int("people", 0, "write two tables of so many people, of whom half are in both")

// A task is one or two tables, and the pairs of rows that match.
type task struct {
	tables []link.Table
	truth  [][2]int
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: linking [-people N] FOLDER...")
	}
	run := score
	if *people > 0 {
		run = func(dir string) error { return writePeople(dir, *people) }
	} else {
		fmt.Println("set\tprecision\trecall\tf1\tcut\tseconds")
	}
	for _, dir := range flag.Args() {
		if err := run(dir); err != nil {
			log.Fatal(err)
		}
	}
}

func score(dir string) error {
	t, err := readTask(dir)
	if err != nil {
		return err
	}
	start := time.Now()
	var r *link.Result
	if len(t.tables) == 1 {
		r, err = link.Dedupe(context.Background(), t.tables[0], link.Options{})
	} else {
		r, err = link.Tables(context.Background(), t.tables[0], t.tables[1], link.Options{})
	}
	if err != nil {
		return err
	}
	seconds := time.Since(start).Seconds()
	found, right := count(r, t.truth)
	truth := float64(len(t.truth))
	fmt.Printf("%s\t%.4f\t%.4f\t%.4f\t%.2f\t%.2f\n", filepath.Base(dir), right/found, right/truth, 2*right/(found+truth), r.Cut, seconds)
	return nil
}

// count returns the number of pairs that a result calls the same, and how many of those are.
func count(r *link.Result, truth [][2]int) (found, right float64) {
	var same func(left, right int) bool
	if r.Groups != nil {
		sizes := map[int]float64{}
		for _, group := range r.Groups {
			found += sizes[group]
			sizes[group]++
		}
		same = func(left, right int) bool { return r.Groups[left] == r.Groups[right] }
	} else {
		linked := map[[2]int]bool{}
		for _, p := range r.Pairs {
			linked[[2]int{p.Left, p.Right}] = true
		}
		found = float64(len(linked))
		same = func(left, right int) bool { return linked[[2]int{left, right}] }
	}
	for _, p := range truth {
		if same(p[0], p[1]) {
			right++
		}
	}
	return found, right
}

func readTask(dir string) (t task, err error) {
	for _, names := range [][]string{{"left.csv", "right.csv"}, {"rows.csv"}, {"dataset4a.csv", "dataset4b.csv"}} {
		t.tables, err = readTables(dir, names...)
		if !errors.Is(err, os.ErrNotExist) {
			break
		}
	}
	if err != nil {
		return t, fmt.Errorf("%s has no tables to link: %w", dir, err)
	}
	if t.tables[0].Columns[0] == "rec_id" {
		return febrl(t.tables), nil
	}
	truth, err := readTables(dir, "truth.csv")
	if err != nil {
		return t, err
	}
	for _, row := range truth[0].Rows {
		left, errLeft := strconv.Atoi(row[0])
		right, errRight := strconv.Atoi(row[1])
		if err := errors.Join(errLeft, errRight); err != nil {
			return t, err
		}
		t.truth = append(t.truth, [2]int{left, right})
	}
	return t, nil
}

// febrl takes the truth out of the first column, in which rec-7-org and rec-7-dup-0 are one person.
func febrl(tables []link.Table) task {
	t := task{tables: tables}
	originals := map[string]int{}
	for side, table := range tables {
		tables[side].Columns = table.Columns[1:]
		for i, row := range table.Rows {
			person := strings.Split(row[0], "-")[1]
			if side == 0 {
				originals[person] = i
			} else {
				t.truth = append(t.truth, [2]int{originals[person], i})
			}
			table.Rows[i] = row[1:]
		}
	}
	return t
}

func readTables(dir string, names ...string) (tables []link.Table, err error) {
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		r := csv.NewReader(strings.NewReader(string(text)))
		r.TrimLeadingSpace = true
		rows, err := r.ReadAll()
		if err != nil || len(rows) == 0 {
			return nil, errors.Join(fmt.Errorf("%s is no table", name), err)
		}
		tables = append(tables, link.Table{Columns: rows[0], Rows: rows[1:]})
	}
	return tables, nil
}
