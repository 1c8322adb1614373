package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/records"
)

type dataFlags struct {
	Metric     string    `short:"m" placeholder:"NAME" group:"Comparing" help:"One of ${metrics}. The default suits the file."`
	Columns    []string  `short:"c" placeholder:"A,B" group:"Comparing" help:"The columns, or JSON keys, to compare."`
	IgnoreCase bool      `short:"i" aliases:"fold-case" group:"Comparing" help:"Compare text without regard to letter case."`
	Words      bool      `group:"Comparing" help:"Under jaccard, compare sets of words, not of 3-grams."`
	Index      string    `placeholder:"NAME" group:"Comparing" help:"One of ${structures}. All give the same answers."`
	Read       readFlags `embed:"" group:"Reading"`

	inherited []string // the columns of the other file, if that is a saved index
}

// A recipe says how rows become items. A saved index remembers it.
type recipe struct {
	Metric     string
	Columns    []string // nil for a file that has no choice of them
	IgnoreCase bool
	Words      bool
	Narrow     bool // vectors are float32s
	Size       int  // the numbers in a vector, or the digits in a hash; 0 until one is read
}

// A job is what every command starts with.
type job struct {
	*console
	recipe
	data    *source
	assumed bool        // whether the metric was chosen by the first row
	builder bnb.Builder // nil leaves the choice to the library
}

// start opens the data, and settles what is compared and how.
func (f *dataFlags) start(c *console, p place, columns []string) (*job, error) {
	if len(p.paths) > 1 && p.paths[0] == "-" && p.paths[1] == "-" {
		return nil, errors.New("standard input can be only one of the two inputs")
	}
	j := &job{console: c, recipe: recipe{Metric: strings.ToLower(f.Metric), Columns: columns, IgnoreCase: f.IgnoreCase, Words: f.Words}}
	j.Metric = cmp.Or(synonyms[j.Metric], j.Metric)
	if _, err := choose("metric", cmp.Or(j.Metric, "l2"), metrics); err != nil {
		return nil, err
	}
	var err error
	if j.builder, err = choose("index", cmp.Or(f.Index, "auto"), structures); err != nil {
		return nil, err
	}
	o := records.Options{Insist: columns != nil}
	if columns == nil {
		columns = f.inherited
	}
	o.Wanted = j.wanted(columns)
	if p.paths[p.which] != "-" || !isTerminal(os.Stdin) {
		c.stage("reading", false)
	}
	if j.data, err = f.Read.open(c, p, o); err != nil {
		return nil, err
	} else if j.data.text != nil {
		j.Columns = columns
	}
	if err := j.settle(); err != nil {
		return nil, j.data.blame(err)
	}
	switch family := metrics[j.Metric].family; {
	case j.Words && j.Metric != "jaccard":
		return nil, errors.New("--words needs --metric jaccard")
	case j.IgnoreCase && family != texts && family != hashes:
		return nil, fmt.Errorf("--ignore-case is for text, but the metric is %s", j.Metric)
	}
	return j, nil
}

var errEmpty = errors.New("it has no items")

func (j *job) settle() error {
	s := j.data
	switch {
	case s.saved != nil:
		return j.adopt(s.saved.Recipe)
	case s.matrix != nil && j.Columns != nil:
		return errors.New("an array has no named columns; leave --columns out")
	case s.matrix != nil:
		j.Metric, j.Size = cmp.Or(j.Metric, "l2"), s.matrix.Dim
		j.Narrow = s.matrix.Float64 == nil && metrics[j.Metric].family == vectors
		return nil
	}
	first, err := s.text.Peek()
	if errors.Is(err, io.EOF) {
		return errEmpty
	} else if err != nil {
		return err
	}
	if err := j.choose(s, j.Columns); err != nil {
		return err
	}
	if j.Columns = nil; s.named() {
		j.Columns = s.compared.of(s.text.Columns)
	}
	if j.Metric == "" {
		if j.Metric = j.likelyMetric(s.compared.of(first)); j.Metric == "" {
			return errors.New("more than one metric could suit it; give --metric jaccard for records, " +
				"levenshtein for spelling, l2 or cosine for vectors, or haversine for places")
		}
		if j.assumed = true; j.terminal && j.Metric != "levenshtein" {
			j.note("the metric is %s", j.Metric)
		}
	}
	j.IgnoreCase = j.IgnoreCase || s.text.Format == records.FASTA && metrics[j.Metric].family == texts
	if metrics[j.Metric].family == hashes {
		hash, _ := j.cutHash(first[s.compared[0]])
		j.Size = len(hexDigits(hash))
	}
	return j.arrange(s)
}

// adopt takes a saved index's recipe, which the flags may only repeat.
func (r *recipe) adopt(saved recipe) error {
	same := func(a, b string) bool { return records.Find([]string{a}, b) != nil }
	switch {
	case r.Metric != "" && r.Metric != saved.Metric:
		return fmt.Errorf("it was built with --metric %s, not %s", saved.Metric, r.Metric)
	case r.Columns != nil && !slices.EqualFunc(r.Columns, saved.Columns, same):
		return fmt.Errorf("it was built with the columns [%s], not [%s]", list(saved.Columns), list(r.Columns))
	case r.IgnoreCase && !saved.IgnoreCase:
		return errors.New("it was built without --ignore-case")
	case r.Words && !saved.Words:
		return errors.New("it was built without --words")
	}
	*r = saved
	return nil
}

var hashLine = regexp.MustCompile(`^(0x)?[[:xdigit:]]{16,}($|[\s,;])`)

// likelyMetric returns the one sensible metric for a first row, if there is one.
func (j *job) likelyMetric(cells []string) string {
	numbers, err := new(records.Numbers).AppendList(nil, cells[0])
	switch {
	case isPlace(j.Columns):
		return "haversine"
	case len(cells) > 1:
		return ""
	case hashLine.MatchString(cells[0]) && strings.ContainsAny(hashLine.FindString(cells[0]), "0123456789"):
		return "bits"
	case isList(cells[0]) && (err == nil || j.data.text.Format == records.JSONL):
		return "l2"
	case len(numbers) > 1, len(numbers) == 1 && j.Columns != nil:
		return ""
	}
	return "levenshtein"
}

// openQueries opens the file whose rows are looked up in the data. Its columns
// are the data's, unless others are named.
func (j *job) openQueries(f *readFlags, p place, columns []string) (*source, error) {
	o := records.Options{Prompt: true, Insist: columns != nil}
	if columns == nil {
		columns = j.Columns
	}
	o.Wanted = j.wanted(columns)
	s, err := f.open(j.console, p, o)
	switch {
	case err != nil:
		return nil, err
	case s.saved != nil:
		own := j.recipe
		own.Columns = nil
		err = own.adopt(s.saved.Recipe)
		if err == nil && (own.IgnoreCase != j.IgnoreCase || own.Words != j.Words || own.Narrow != j.Narrow || j.Size != 0 && own.Size != j.Size) {
			err = fmt.Errorf("its items are not read as those of %s are; give the file that it was built from", j.data.name)
		}
	case s.text != nil:
		if s.text.Format == records.Lines && columns != nil && metrics[j.Metric].family == texts {
			if first, _ := s.text.Peek(); len(columns) > 1 || first != nil && strings.ContainsAny(first[0], ",;\t") {
				j.note("%s has no header with the columns %s, so each line is compared whole", s.name, list(columns))
			}
		}
		if err = j.choose(s, columns); err == nil {
			err = j.arrange(s)
		}
	}
	if err != nil {
		return nil, s.blame(err)
	}
	return s, nil
}
