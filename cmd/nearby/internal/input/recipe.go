package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// edition numbers the rules by which cells become items, such as the folding of
// text. The queries of a saved index follow the edition that it was built under.
const edition = 1

// A Recipe says how rows become items. A saved index remembers it.
type Recipe struct {
	Edition       int
	Metric        string
	Columns       []string // nil for a file that has no choice of them
	IgnoreCase    bool
	IgnoreAccents bool
	Words         bool
	Grams         int    // the characters or words in a token, or 0 for the default
	Weights       []byte // under tfidf, the fitted counts
	Narrow        bool   // vectors are float32s
	Element       string `json:",omitempty"` // or, if not empty, of this narrower type
	HasArguments  bool   `json:"-"`          // the queries are on the command line
	Decimal       bool   // the data's hashes are in decimal
	Size          int    // the numbers in a vector, or the hexadecimal digits in a hash; 0 until one is read
}

// A family is the metrics that read the same kind of cells.
type family int

const (
	undecided family = iota
	texts
	vectors
	places
	hashes
)

func (r *Recipe) family() family {
	switch r.Metric {
	case "":
		return undecided
	case "l2", "l1", "linf", "cosine", "dot":
		return vectors
	case "haversine":
		return places
	case "bits":
		return hashes
	}
	return texts
}

func (r *Recipe) hasTokens() bool { return r.Metric == "jaccard" || r.Metric == "tfidf" }

// maxGrams keeps the tokens of a text within a few times its size.
const maxGrams = 64

// check refuses flags that the metric would ignore.
func (r *Recipe) check() error {
	switch {
	case r.Grams < 0 || r.Grams > maxGrams:
		return fmt.Errorf("--grams is %d, but must be from 1 to %d", r.Grams, maxGrams)
	case (r.Words || r.Grams > 0) && !r.hasTokens():
		return errors.New("--words and --grams need --metric jaccard or tfidf")
	case r.IgnoreCase && r.family() != texts && r.family() != hashes:
		return fmt.Errorf("--ignore-case is for text, but the metric is %s", r.Metric)
	case r.IgnoreAccents && r.family() != texts:
		return fmt.Errorf("--ignore-accents is for text, but the metric is %s", r.Metric)
	}
	return nil
}

// follow takes what the flags leave open from the recipe of the other file, which is a saved index.
func (r *Recipe) follow(other *Recipe) {
	r.Edition = other.Edition
	r.Metric = cmp.Or(r.Metric, other.Metric)
	r.IgnoreCase = r.IgnoreCase || other.IgnoreCase
	r.IgnoreAccents = r.IgnoreAccents || other.IgnoreAccents
	r.Words = r.Words || other.Words
	r.Grams = cmp.Or(r.Grams, other.Grams)
	r.Weights = other.Weights
}

// adopt takes a saved index's recipe, which the flags may only repeat.
func (r *Recipe) adopt(flags, saved Recipe) error {
	sameName := func(a, b string) bool { return isOneOf(b, spellings(a)) }
	switch {
	case flags.Metric != "" && flags.Metric != saved.Metric:
		return fmt.Errorf("it was built with --metric %s, not %s", saved.Metric, flags.Metric)
	case flags.Columns != nil && Wanted(flags.Columns) != nil && !slices.EqualFunc(flags.Columns, saved.Columns, sameName):
		return fmt.Errorf("it was built with the columns %q, not %q", saved.Columns, flags.Columns)
	case flags.IgnoreCase && !saved.IgnoreCase:
		return errors.New("it was built without --ignore-case")
	case flags.IgnoreAccents && !saved.IgnoreAccents:
		return errors.New("it was built without --ignore-accents")
	case flags.Words && !saved.Words:
		return errors.New("it was built without --words")
	case flags.Grams != 0 && flags.Grams != saved.gramSize():
		return fmt.Errorf("it was built without --grams %d", flags.Grams)
	}
	*r = saved
	return nil
}

// suits checks that the items of a second saved index can be compared with the data's.
func (r *Recipe) suits(saved Recipe) error {
	const remedy = "give the file that it was built from"
	switch {
	case saved.Metric != r.Metric:
		return fmt.Errorf("it was built with --metric %s, not %s", saved.Metric, r.Metric)
	case saved.IgnoreCase != r.IgnoreCase || saved.IgnoreAccents != r.IgnoreAccents || saved.Words != r.Words || saved.gramSize() != r.gramSize():
		return errors.New("it and the other file differ in --ignore-case, --ignore-accents, --words or --grams; " + remedy)
	case !bytes.Equal(saved.Weights, r.Weights):
		return errors.New("it and the other index weigh their tokens differently; " + remedy)
	case saved.Narrow != r.Narrow:
		return errors.New("one of the two files holds float32 and the other float64; " + remedy)
	case saved.Element != r.Element:
		return errors.New("the two files hold numbers of different types; " + remedy)
	case saved.Size != r.Size && r.Size != 0:
		return fmt.Errorf("its items have a length of %d, but the other file's have %d", saved.Size, r.Size)
	}
	return nil
}
