package main

import (
	"cmp"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/collector"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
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
	putOffCollection(paths[data])
	shown := func(column string) bool {
		return out.needs(column) || f.alsoRead != nil && report.MaySelect(f.alsoRead, column)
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

// putOffCollection gives the heap room in proportion to a file, if there is plenty.
func putOffCollection(path string) {
	const (
		perByte = 32 // of memory, by the time that a list of words has its index
		most    = 512 << 20
	)
	file := input.Regular(path)
	if file == nil {
		return
	}
	room := min(perByte*file.Size(), most)
	if budget.Check(4*room) == nil {
		collector.PutOff(room)
	}
}
