package main

import (
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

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
