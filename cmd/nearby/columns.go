package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/internal/records"
)

// A selection says what becomes of a file's columns.
type selection struct {
	compared places
	shown    places
	names    []string // of the shown columns
	guessed  bool     // whether all are compared because none was named
}

type places []int

func (p places) of(cells []string) (chosen []string) {
	for _, i := range p {
		chosen = append(chosen, cells[i])
	}
	return chosen
}

var (
	latitudes  = []string{"lat", "latitude"}
	longitudes = []string{"lon", "lng", "long", "longitude"}
)

func isOneOf(name string, names []string) bool { return records.Find(names, name) != nil }

func isPlace(columns []string) bool {
	return len(columns) == 2 && records.Find(columns, latitudes...) != nil && records.Find(columns, longitudes...) != nil
}

// spellings returns the names that stand for the same column.
func spellings(name string) []string {
	for _, names := range [][]string{latitudes, longitudes} {
		if isOneOf(name, names) {
			return names
		}
	}
	return []string{name}
}

// wanted returns the columns by which a header is known.
func (r *recipe) wanted(columns []string) (wanted [][]string) {
	if columns == nil && (r.Metric == "" || r.Metric == "haversine") {
		return [][]string{latitudes, longitudes}
	}
	for _, name := range columns {
		wanted = append(wanted, spellings(name))
	}
	return wanted
}

// named reports whether the file names its own columns.
func (s *source) named() bool {
	return s.text.Format == records.Table || s.text.Format == records.JSONL
}

// choose finds the columns to compare, or the obvious ones if none are named.
func (r *recipe) choose(s *source, columns []string) error {
	all := s.text.Columns
	switch {
	case len(all) == 0: // an empty file
		return nil
	case !s.named() && (s.text.Format == records.Lines || len(columns) != 1 || !isOneOf(columns[0], all)):
		s.compared = places{len(all) - 1} // the line, or the sequence
		return nil
	case s.text.Format == records.JSONL && slices.Equal(all, []string{"value"}):
		columns = all
	case columns == nil && r.wanted(nil) != nil && records.Find(all, latitudes...) != nil && records.Find(all, longitudes...) != nil:
		columns = []string{latitudes[0], longitudes[0]}
	case columns == nil:
		return r.chooseAll(s)
	}
	for _, name := range columns {
		found := records.Find(all, name)
		if found == nil {
			found = records.Find(all, spellings(name)...)
		}
		switch {
		case found == nil && len(all) == 1 && s.text.Header > 0:
			return fmt.Errorf("%w (for a plain list give --input lines, and for other separators --separator)", unknown("column", name, all))
		case found == nil:
			return unknown("column", name, all)
		case len(found) > 1:
			return fmt.Errorf("columns %d and %d could both be %q; rename one", found[0]+1, found[1]+1, name)
		}
		s.compared = append(s.compared, found[0])
	}
	return nil
}

// chooseAll takes a row's one list of numbers, or else all its columns.
func (r *recipe) chooseAll(s *source) error {
	first, _ := s.text.Peek() // reading the row reports its error
	var all, lists places
	for i := range s.text.Columns {
		if all = append(all, i); i < len(first) && isList(first[i]) && strings.ContainsAny(first[i], "0123456789") {
			lists = append(lists, i)
		}
	}
	if family := metrics[r.Metric].family; len(lists) == 1 && (r.Metric == "" || family == vectors || family == spots) {
		s.compared = lists
		return nil
	}
	s.compared, s.guessed = all, true
	if r.Metric == "" && len(all) > 1 {
		return fmt.Errorf("choose among its columns %s with --columns, and give a --metric", list(s.text.Columns))
	}
	return nil
}

// arrange checks the compared columns against the metric, and picks those to show.
func (j *job) arrange(s *source) error {
	all, family := s.text.Columns, metrics[j.Metric].family
	if len(all) == 0 {
		return nil
	}
	compared := s.compared.of(all)
	switch {
	case family == hashes && len(compared) > 1, family == spots && len(compared) > 2:
		return fmt.Errorf("--metric %s does not take %d columns; choose among %s with --columns", j.Metric, len(compared), list(all))
	case family == spots && isPlace(compared) && isOneOf(compared[0], longitudes):
		slices.Reverse(s.compared)
	}
	if s.guessed {
		if err := j.doubt(s, family); err != nil {
			return err
		}
	}
	first := make([]string, len(all))
	if family != texts && s.named() {
		first, _ = s.text.Peek()
	}
	for i, name := range all {
		if embedding := family == vectors && i < len(first) && isList(first[i]) && slices.Contains(s.compared, i); !embedding {
			s.shown, s.names = append(s.shown, i), append(s.names, name)
		}
	}
	if family == hashes && s.text.Format == records.Lines {
		s.shown, s.names = places{0, 1}, []string{"hash", "path"}
	}
	return nil
}

// doubt looks for signs that comparing all columns is a mistake.
func (j *job) doubt(s *source, family family) error {
	for _, name := range s.text.Columns {
		_, err := strconv.ParseFloat(strings.Replace(name, ",", ".", 1), 64)
		switch {
		case s.text.Header > 0 && (err == nil || hashLine.MatchString(name)):
			return fmt.Errorf("line %d looks more like data than a header; give --no-header, or name the --columns", s.text.Header)
		case family != texts && isOneOf(name, []string{"", "id", "index"}):
			return errors.New("one of its columns only numbers the rows; name the others with --columns")
		}
	}
	j.note("%s: comparing the columns %s; --columns chooses others", s.name, list(s.text.Columns))
	return nil
}
