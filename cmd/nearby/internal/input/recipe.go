package input

import (
	"errors"
	"fmt"
	"slices"
)

// A Recipe says how rows become items. A saved index remembers it.
type Recipe struct {
	Metric     string
	Columns    []string // nil for a file that has no choice of them
	IgnoreCase bool
	Words      bool
	Narrow     bool // vectors are float32s
	Size       int  // the numbers in a vector, or the digits in a hash; 0 until one is read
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
	case "levenshtein", "damerau", "hamming", "jaccard":
		return texts
	case "haversine":
		return places
	case "bits":
		return hashes
	}
	return vectors
}

// adopt takes a saved index's recipe, which the flags may only repeat.
func (r *Recipe) adopt(saved Recipe) error {
	switch {
	case r.Metric != "" && r.Metric != saved.Metric:
		return fmt.Errorf("it was built with --metric %s, not %s", saved.Metric, r.Metric)
	case r.Columns != nil && !slices.EqualFunc(r.Columns, saved.Columns, func(a, b string) bool { return isOneOf(b, spellings(a)) }):
		return fmt.Errorf("it was built with the columns %q, not %q", saved.Columns, r.Columns)
	case r.IgnoreCase && !saved.IgnoreCase:
		return errors.New("it was built without --ignore-case")
	case r.Words && !saved.Words:
		return errors.New("it was built without --words")
	}
	*r = saved
	return nil
}

// suits checks that the items of a second saved index can be compared with the data's.
func (r *Recipe) suits(saved Recipe) error {
	switch {
	case saved.Metric != r.Metric:
		return fmt.Errorf("it was built with --metric %s, not %s", saved.Metric, r.Metric)
	case saved.IgnoreCase != r.IgnoreCase || saved.Words != r.Words:
		return errors.New("it and the other file differ in --ignore-case or --words; give the file that it was built from")
	case saved.Narrow != r.Narrow:
		return errors.New("one of the two files holds float32 and the other float64; give the file that it was built from")
	case saved.Size != r.Size && r.Size != 0:
		return fmt.Errorf("its items have a length of %d, but the other file's have %d", saved.Size, r.Size)
	}
	return nil
}
