package nearby

import (
	"io"
	"iter"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// chosen lists the builders that a saved index gets back.
var chosen = []bnb.Builder{
	trees.Linear{}, trees.Adaptive{}, trees.VP{}, trees.MVP{}, trees.BK{}, trees.PostOffice{},
	trees.GH{}, trees.Bisector{}, trees.GNAT{}, trees.KD{}, dds.Scan{},
}

// Load reads what [index.Index.Save] wrote, under the metric that it had.
// An index that was built with a builder of package trees or dds gets that back;
// for a builder of your own, call [index.Load].
func Load[T any](r io.Reader, m metric.Metric[T]) (*index.Index[T], error) {
	return index.Load(r, m, Auto(m), chosen...)
}

// Open searches a saved index in place, through a memory map, so that a file of
// vectors opens at once and may be larger than memory.
func Open[T any](path string, m metric.Metric[T]) (*index.Mapped[T], error) {
	return index.Open(path, m, Auto(m), chosen...)
}

// Create writes an index of a stream of vectors to path, without holding them
// in memory. See [index.Create].
func Create[T any](path string, vectors iter.Seq2[T, error], m metric.Metric[T]) error {
	return index.Create(path, vectors, m, Auto(m))
}
