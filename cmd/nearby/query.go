package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/nearby-go/nearby/index"
)

type queryFlags struct {
	K      *int     `short:"k" name:"nearest" placeholder:"N" help:"Find the N nearest. Without --within, the default is ${k}."`
	Within *float64 `short:"r" aliases:"radius" placeholder:"R" help:"Find only those at a distance of at most R."`
}

func (f *queryFlags) Validate() error {
	switch {
	case f.K != nil && *f.K < 0:
		return fmt.Errorf("-k is %d, but must not be negative", *f.K)
	case f.Within != nil && math.IsNaN(*f.Within):
		return errors.New("--within must be a number")
	}
	return nil
}

// farthest has the greatest distance of the metrics that have one.
var farthest = map[string]float64{"jaccard": 1, "tfidf": 1, "ratio": 1, "normalized": 1, "jarowinkler": 1, "cosine": 2}

// check refuses a radius that was meant as a percentage, or for another metric.
func (f *queryFlags) check(metric string) error {
	most, bounded := farthest[metric]
	if bounded && f.Within != nil && *f.Within > most && !math.IsInf(*f.Within, 1) {
		return fmt.Errorf("--within is %v, but the distance under %s is at most %v; for a similarity of 80%%, give 0.2", *f.Within, metric, most)
	}
	return nil
}

func (f *queryFlags) query(k int) index.Query {
	query := index.Nearest(k)
	if f.Within != nil {
		query = index.Within(*f.Within)
	}
	if f.K != nil {
		query = query.Nearest(*f.K)
	}
	return query
}

type recallFlag struct {
	Recall float64 `default:"1" placeholder:"SHARE" help:"Search embeddings faster, and find on average this share of the true neighbours, such as 0.95."`
}

func (f *recallFlag) Validate() error {
	if !(0 < f.Recall && f.Recall <= 1) {
		return fmt.Errorf("--recall is %v, but must be above 0 and at most 1; for 95%%, give 0.95", f.Recall)
	}
	return nil
}
