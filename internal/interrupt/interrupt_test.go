package interrupt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCallPassesOnTheOutcome(t *testing.T) {
	for _, ctx := range []context.Context{context.Background(), t.Context()} {
		if got, err := Call(ctx, func() (int, error) { return 7, io.EOF }); got != 7 || !errors.Is(err, io.EOF) {
			t.Errorf("got %d and %v", got, err)
		}
	}
	defer func() {
		if got := recover(); got != "boom" {
			t.Errorf("recovered %v", got)
		}
	}()
	_, _ = Call(t.Context(), func() (int, error) { panic("boom") })
}

func TestCallDoesNotWaitForTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Call(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 7, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSort(t *testing.T) {
	list := rand.New(rand.NewPCG(1, 2)).Perm(10_000)
	ctx, cancel := context.WithCancel(t.Context())
	comparisons := 0
	err := Sort(ctx, list, func(a, b int) int {
		cancel()
		comparisons++
		return a - b
	})
	if !errors.Is(err, context.Canceled) || comparisons > pollEvery {
		t.Errorf("got %v after %d comparisons", err, comparisons)
	}
	if err := Sort(t.Context(), list, cmp.Compare); err != nil || !slices.IsSorted(list) {
		t.Errorf("the list is not sorted, with the error %v", err)
	}
}
