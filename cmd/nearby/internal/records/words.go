package records

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// openWordVectors reads lines of a label and its numbers, as GloVe writes them.
// Above them word2vec puts a line with their count and length.
func openWordVectors(t *text) (*table.Stream, error) { return newWordVectors(t.cursor(), t.Prompt) }

func newWordVectors(at cursor, prompt bool) (*table.Stream, error) {
	lines := at.sample(2, !prompt)
	if len(lines) == 0 {
		_, err := at.nextFilled()
		return nil, err
	}
	if hasShape(lines) {
		_, _ = at.nextFilled() // it is in the sample
		lines = lines[1:]
	}
	first := numbersAfterLabel(lines[0])
	if first == nil {
		return nil, fmt.Errorf("%.40q is not a word and its numbers", lines[0])
	}
	head := table.Head{Columns: []table.Column{{Name: "word"}, {Name: "vector", Vector: true}}, Item: "vector", Fixed: true}
	if !mayBePlace(first) {
		head.Metric = "l2"
	}
	s := at.stream(head, prompt)
	s.Next = func() ([]table.Cell, error) {
		line, err := at.next()
		for err == nil && strings.TrimSpace(line) == "" {
			line, err = at.next()
		}
		if err != nil {
			return nil, err
		}
		s.Place = at.number
		label, numbers := cutLabel(line)
		return []table.Cell{{Text: label}, {Text: numbers}}, nil
	}
	return s, nil
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// cutLabel ends the label at the first number after its first word. It may be any other space, such as U+00A0.
func cutLabel(line string) (label, numbers string) {
	line = strings.Trim(line, " \t")
	for rest := line; ; {
		end := strings.IndexFunc(rest, isBlank)
		if end < 0 {
			return line, "?" // which is no number, and not missing either
		}
		rest = strings.TrimLeft(rest[end:], " \t")
		word, _, _ := strings.Cut(strings.Replace(rest[:min(len(rest), 64)], "\t", " ", 1), " ")
		if _, err := strconv.ParseFloat(word, 64); err == nil {
			return strings.TrimRight(line[:len(line)-len(rest)], " \t"), rest
		}
	}
}

// numbersAfterLabel returns nil if the line is not a label and numbers.
func numbersAfterLabel(line string) []float64 {
	_, list := cutLabel(line)
	if strings.ContainsAny(list, ",;") {
		return nil
	}
	numbers, _ := new(Numbers).AppendList(nil, list)
	return numbers
}

// hasShape reports whether the first line has a count of vectors, and the length of the second line's.
func hasShape(lines []string) bool {
	shape := strings.Fields(lines[0])
	return len(shape) == 2 && !hasLetter(shape[0]) && len(lines) > 1 && shape[1] == strconv.Itoa(len(numbersAfterLabel(lines[1])))
}

// mayBePlace reports numbers that are more like those of "Paris 48.9 2.4" than an embedding.
func mayBePlace(numbers []float64) bool {
	return len(numbers) == 2 && max(math.Abs(numbers[0]), math.Abs(numbers[1])) > 10
}

// hasWordVectors reports first lines that each have a label and equally many
// numbers, two or more. Some label must be a word, and some number a fraction.
func hasWordVectors(at cursor, prompt bool) bool {
	const enough = 10
	lines := at.sample(enough, !prompt)
	if len(lines) > 0 && hasShape(lines) {
		lines = lines[1:]
	}
	var words, fractions bool
	for _, line := range lines {
		numbers := numbersAfterLabel(line)
		if len(numbers) < 2 || len(numbers) != len(numbersAfterLabel(lines[0])) {
			return false
		}
		label, _ := cutLabel(line)
		_, notNumbers := new(Numbers).AppendList(nil, strings.Trim(label, "[(,;"))
		words = words || notNumbers != nil
		fractions = fractions || slices.ContainsFunc(numbers, func(x float64) bool { return x != math.Trunc(x) })
	}
	return words && fractions
}
