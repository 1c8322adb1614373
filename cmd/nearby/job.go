package main

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

type dataFlags struct {
	Metric        string      `short:"m" placeholder:"NAME" group:"Comparing" help:"levenshtein, damerau, hamming, indel, ratio, normalized, jarowinkler, prefix, jaccard, tfidf, l2, l1, linf, cosine, dot, haversine or bits. The default suits the file."`
	Columns       []string    `short:"c" placeholder:"A,B" group:"Comparing" help:"The columns to compare: names, nested keys such as address.city, or a range such as 2-9."`
	IgnoreCase    bool        `short:"i" aliases:"fold-case" group:"Comparing" help:"Compare text without regard to letter case."`
	IgnoreAccents bool        `group:"Comparing" help:"Compare text without regard to accents."`
	Words         bool        `group:"Comparing" help:"Under jaccard and tfidf, compare words, not runs of characters."`
	Grams         int         `placeholder:"N" group:"Comparing" help:"Under jaccard and tfidf, the characters in a run (3), or with --words the words (1)."`
	Index         string      `placeholder:"NAME" group:"Comparing" help:"auto, linear, kd, dds, adaptive, vp, mvp, bk, postoffice, gh, bisector, monotone or gnat. All give the same answers."`
	Read          input.Flags `embed:"" group:"Reading"`

	hasArguments bool     // the queries are on the command line
	alsoRead     []string // columns that a command needs besides those that it compares and writes
}

// A runner runs the commands on items of the type that a metric measures.
type runner interface {
	search(*searchCommand) error
	join(*joinCommand) error
	build() error
	medoids(*medoidsCommand) error
	compare(*compareCommand) error
	plan(*planCommand) error
	steps(*savedPlan) (steps, error)
}

// A job is the runner for items of type T.
type job[T any] struct {
	*input.Loader[T]
	out *output
}

// run opens paths[data] and the output, and gives a command the runner for that data.
func (f dataFlags) run(out *output, o outputFlags, paths []string, data int, do func(runner) error) error {
	builder, err := suggest.Choose("index", cmp.Or(f.Index, "auto"), structures)
	if err != nil {
		return err
	}
	r := input.Recipe{Metric: strings.ToLower(f.Metric), Columns: f.Columns, IgnoreCase: f.IgnoreCase, IgnoreAccents: f.IgnoreAccents, Words: f.Words, Grams: f.Grams}
	r.HasArguments = f.hasArguments
	r.Metric = cmp.Or(synonyms[r.Metric], r.Metric)
	if _, err := suggest.Choose("metric", cmp.Or(r.Metric, "l2"), metrics); err != nil {
		return err
	}
	files, err := f.Read.Files(out.console, paths)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(ballast(paths[data]))
	shown := func(column string) bool {
		return out.needs(column) || report.MaySelect(f.alsoRead, column) && f.alsoRead != nil
	}
	return out.during(o, paths, func() error {
		j, err := files.Start(r, data, shown)
		if err != nil {
			return err
		}
		runnerOf, err := suggest.Choose("metric", j.Metric, metrics) // a later nearby may have saved another
		if err != nil {
			return j.Data.Blame(err)
		}
		j.Builder = builder
		return do(runnerOf(j, out))
	})
}

// ballast returns untouched bytes, which cost no memory but put the collector off
// in proportion to a file. Nearly all that is read and built stays in use, so collecting it is wasted.
func ballast(path string) []byte {
	file := input.Regular(path)
	if file == nil {
		return nil
	}
	size := min(16*file.Size(), 256<<20)
	if budget.Check(8*size) != nil { // they do count against a cap on the address space
		return nil
	}
	return make([]byte, size)
}

// A kind makes the runner of one metric.
type kind func(*input.Job, *output) runner

var metrics = map[string]kind{
	"levenshtein": ofText(strs.Levenshtein{}),
	"damerau":     ofText(strs.Damerau{}),
	"hamming":     ofText(strs.Hamming{}),
	"indel":       ofText(strs.Indel{}),
	"ratio":       ofText(strs.Ratio{}),
	"normalized":  ofText(strs.Normalized{}),
	"jarowinkler": ofText(strs.JaroWinkler{}),
	"prefix":      ofText(strs.Prefix{}),
	"tfidf":       func(j *input.Job, out *output) runner { return newJob(input.TFIDF(j), out) },
	"l2":          ofVectors,
	"l1":          ofVectors,
	"linf":        ofVectors,
	"cosine":      ofVectors,
	"dot":         ofVectors,
	"jaccard":     func(j *input.Job, out *output) runner { return newJob(input.Sets(j), out) },
	"haversine":   func(j *input.Job, out *output) runner { return newJob(input.Places(j), out) },
	"bits": func(j *input.Job, out *output) runner {
		if j.Size <= input.ShortDigits {
			return newJob(input.ShortHashes(j), out)
		}
		return newJob(input.LongHashes(j), out)
	},
}

func newJob[T any](l *input.Loader[T], out *output) runner { return &job[T]{l, out} }

func ofText(m metric.Metric[string]) kind {
	return func(j *input.Job, out *output) runner { return newJob(input.Strings(j, m), out) }
}

func ofVectors(j *input.Job, out *output) runner {
	switch {
	case j.Element == array.Int8:
		return newJob(input.CompactVectors(j, vectorMetric[int8](j.Metric)), out)
	case j.Element == array.Float16:
		return newJob(input.CompactVectors(j, vectorMetric[vector.Float16](j.Metric)), out)
	case j.Narrow:
		return newJob(input.Vectors(j, vectorMetric[float32](j.Metric)), out)
	}
	return newJob(input.Vectors(j, vectorMetric[float64](j.Metric)), out)
}

func vectorMetric[F vector.Element](name string) metric.Metric[[]F] {
	return map[string]metric.Metric[[]F]{
		"l2": vector.L2[F]{}, "l1": vector.L1[F]{}, "linf": vector.LInf[F]{},
		"cosine": vector.Cosine[F]{}, "dot": vector.InnerProduct[F]{},
	}[name]
}

var synonyms = map[string]string{"euclidean": "l2", "manhattan": "l1", "chebyshev": "linf", "edit": "levenshtein", "jaro-winkler": "jarowinkler", "tf-idf": "tfidf"}

var structures = map[string]bnb.Builder{
	"auto":       nil,
	"dds":        dds.Scan{},
	"linear":     trees.Linear{},
	"kd":         trees.KD{},
	"adaptive":   trees.Adaptive{},
	"mvp":        trees.MVP{},
	"bk":         trees.BK{},
	"postoffice": trees.PostOffice{},
	"gh":         trees.GH{},
	"bisector":   trees.Bisector{},
	"monotone":   trees.Bisector{Monotone: true},
	"gnat":       trees.GNAT{},
	"vp":         trees.VP{},
}
