package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The chances that a cell of a person's second row is missing, and that it has a typo.
const missingChance, typoChance = 0.1, 0.2

var (
	onsets = strings.Fields("b br c ch d f g gr h j k l m n p r s sh st t v w")
	vowels = strings.Fields("a a e e i o u ie ou")
	codas  = strings.Split(",,,l,n,r,s,t,ck,ng", ",")
)

// writePeople writes two tables of n made-up people. Half of the right rows are faulty copies of left ones.
func writePeople(dir string, n int) error {
	r := rand.New(rand.NewPCG(1, 2))
	given, family := vocabulary(r, 5_000), vocabulary(r, 200_000)
	street, town := vocabulary(r, 50_000), vocabulary(r, 10_000)
	person := func() []string {
		return []string{
			given(), family(),
			fmt.Sprintf("%d %s %s", 1+r.IntN(300), street(), pick(r, []string{"street", "road", "lane", "avenue"})),
			town(),
			fmt.Sprintf("%d-%02d-%02d", 1930+r.IntN(80), 1+r.IntN(12), 1+r.IntN(28)),
			fmt.Sprintf("%03d %04d", r.IntN(1000), r.IntN(10_000)),
		}
	}
	left, right := make([][]string, n), make([][]string, n)
	var truth [][]string
	for i, j := range r.Perm(n) {
		left[i] = person()
		if i%2 == 0 {
			right[j] = person()
			continue
		}
		right[j] = faulty(r, left[i])
		truth = append(truth, []string{strconv.Itoa(i), strconv.Itoa(j)})
	}
	header := []string{"given", "family", "address", "town", "born", "phone"}
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		writeTable(filepath.Join(dir, "left.csv"), header, left),
		writeTable(filepath.Join(dir, "right.csv"), header, right),
		writeTable(filepath.Join(dir, "truth.csv"), []string{"left", "right"}, truth))
}

// vocabulary makes up so many words, and returns a function that draws them by Zipf's law.
func vocabulary(r *rand.Rand, size int) func() string {
	const head = 20 // flattens the top ranks, so that the commonest word has about 1%
	words := make([]string, size)
	for i := range words {
		for range 2 + r.IntN(2) {
			words[i] += pick(r, onsets) + pick(r, vowels) + pick(r, codas)
		}
	}
	return func() string { return words[int(head*math.Pow(1+float64(size-1)/head, r.Float64()))-head] }
}

func pick(r *rand.Rand, words []string) string { return words[r.IntN(len(words))] }

func faulty(r *rand.Rand, row []string) []string {
	row = slices.Clone(row)
	for i, cell := range row {
		switch chance := r.Float64(); {
		case chance < missingChance:
			row[i] = ""
		case chance < missingChance+typoChance:
			at := r.IntN(len(cell) - 1)
			a, b := cell[at:at+1], cell[at+1:at+2]
			row[i] = cell[:at] + pick(r, []string{b, b + a, a + a + b, b + b}) + cell[at+2:]
		}
	}
	return row
}

func writeTable(path string, header []string, rows [][]string) error {
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(slices.Insert(rows, 0, header)); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}
