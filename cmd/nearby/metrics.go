package main

import (
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/internal/array"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// A family is the metrics that read the same kind of cells.
type family int

const (
	texts family = iota + 1
	vectors
	spots
	hashes
)

// A runner runs the commands on items of the type that a metric measures.
type runner interface {
	search(*searchCommand, *output) error
	join(*joinCommand, *output) error
	build(*output) error
	medoids(*medoidsCommand, *output) error
	compare(*compareCommand, *output) error
}

// A typed is a job whose items are Ts.
type typed[T any] struct {
	*job
	metric  metric.Metric[T]
	parse   func(s *source, cells []string) (T, error) // of the compared cells
	convert func(*array.Matrix) []T                    // nil if the metric takes none
	finish  func(T) T                                  // if not nil, follows parse, on all cores
}

type measure struct {
	family family
	runner func(*job) runner
}

var metrics map[string]measure

func init() { // the runners look metrics up
	metrics = map[string]measure{
		"levenshtein": ofText(strs.Levenshtein{}),
		"damerau":     ofText(strs.Damerau{}),
		"hamming":     ofText(strs.Hamming{}),
		"jaccard":     {texts, jaccard},
		"l2":          ofVectors(vector.L2[float32]{}, vector.L2[float64]{}),
		"l1":          ofVectors(vector.L1[float32]{}, vector.L1[float64]{}),
		"linf":        ofVectors(vector.LInf[float32]{}, vector.LInf[float64]{}),
		"cosine":      ofVectors(vector.Cosine[float32]{}, vector.Cosine[float64]{}),
		"dot":         ofVectors(vector.InnerProduct[float32]{}, vector.InnerProduct[float64]{}),
		"haversine":   {spots, haversine},
		"bits":        {hashes, bits},
	}
}

var synonyms = map[string]string{"euclidean": "l2", "manhattan": "l1", "chebyshev": "linf", "edit": "levenshtein"}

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

func (j *job) runner() runner { return metrics[j.Metric].runner(j) }

func ofText(m metric.Metric[string]) measure {
	return measure{texts, func(j *job) runner {
		return &typed[string]{job: j, metric: m, parse: func(_ *source, cells []string) (string, error) { return j.text(cells), nil }}
	}}
}

func jaccard(j *job) runner {
	type set = sets.Set[string]
	whole := func(_ *source, cells []string) (set, error) { return set{j.text(cells)}, nil }
	return &typed[set]{job: j, metric: sets.Jaccard[string]{}, parse: whole, finish: func(text set) set {
		if !j.Words {
			return sets.Grams(text[0], 3)
		}
		if words := strings.FieldsFunc(text[0], endsWord); len(words) > 0 {
			return sets.Of(words...)
		}
		return text // or "?" would equal "!"
	}}
}

func ofVectors(narrow metric.Metric[[]float32], wide metric.Metric[[]float64]) measure {
	return measure{vectors, func(j *job) runner {
		if j.Narrow {
			return &typed[[]float32]{job: j, metric: narrow, parse: parseVector[float32](j), convert: array.Rows[float32]}
		}
		return &typed[[]float64]{job: j, metric: wide, parse: parseVector[float64](j), convert: array.Rows[float64]}
	}}
}

func haversine(j *job) runner {
	j.Size = 2
	parse := parseVector[float64](j)
	return &typed[vector.LatLon]{job: j, metric: vector.Haversine{}, parse: func(s *source, cells []string) (vector.LatLon, error) {
		v, err := parse(s, cells)
		if err != nil {
			return vector.LatLon{}, err
		}
		return vector.LatLon{Lat: v[0], Lon: v[1]}, nil
	}, convert: func(m *array.Matrix) []vector.LatLon {
		flat, all := array.Flat[float64](m), make([]vector.LatLon, m.Len)
		for i := range all {
			all[i] = vector.LatLon{Lat: flat[2*i], Lon: flat[2*i+1]}
		}
		return all
	}}
}

func bits(j *job) runner {
	if j.Size <= 16 {
		return &typed[uint64]{job: j, metric: vector.Hamming64{}, parse: j.shortHash}
	}
	return &typed[[]byte]{job: j, metric: vector.Hamming{}, parse: j.longHash}
}
