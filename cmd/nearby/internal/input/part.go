package input

import (
	"github.com/nearby-go/nearby/sets"
)

// A Reading is what a sample has shown of how to read a table. All its parts are read
// that way, on whichever machine, so that none comes to another guess.
type Reading struct {
	Columns []string
	Decimal bool
}

// Reading returns how the file is read.
func (f *File) Reading() Reading { return Reading{f.comparedNames(), f.decimal} }

// Resume returns the job of a recipe that was settled elsewhere. It has no data, and one other file.
func (fs *Files) Resume(r Recipe) *Job { return &Job{Files: fs, Recipe: r} }

// Part opens a resumed job's file, which is part of a table.
func (j *Job) Part(r Reading) (*File, error) {
	f, err := j.Other(r.Columns, false)
	if err != nil {
		return nil, err
	}
	f.decimal = r.Decimal
	j.Data = f
	return f, nil
}

// NeedsCounts reports a recipe whose items depend on counts of the whole data, which it lacks.
func (r *Recipe) NeedsCounts() bool { return r.Metric == "tfidf" && r.Weights == nil }

// Count returns the counts of a part. Those of all parts add up to the recipe's weights.
func (j *Job) Count(f *File) (*sets.TFIDF[string], error) {
	counts := new(sets.TFIDF[string])
	return counts, Strings(j, nil).Stream(f, stepRows, false, func(b *Batch[string]) error {
		j.count(counts, len(b.Items), func(i int) string { return b.Items[i] })
		return nil
	})
}
