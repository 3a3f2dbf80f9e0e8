// Package parallel spreads a loop over the cores that its context allows: one,
// unless WithCores grants more. Each index is run exactly once and writes only
// its own results, so the outcome does not depend on the number of cores.
package parallel

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// budget is shared by all loops under one context, nested ones included.
type budget struct {
	cores   int
	helpers atomic.Int64
}

type budgetKey struct{}

// WithCores returns a context whose loops may use so many cores between them.
// They never use more than the GOMAXPROCS of the moment.
func WithCores(ctx context.Context, cores int) context.Context {
	return context.WithValue(ctx, budgetKey{}, &budget{cores: max(1, cores)})
}

// Cores returns the context's budget of cores.
func Cores(ctx context.Context) int {
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok {
		return b.cores
	}
	return 1
}

// hire reserves up to wanted helper goroutines.
func (b *budget) hire(wanted int) (hired int) {
	if b.cores == 1 || wanted < 1 {
		return 0
	}
	limit := int64(min(b.cores, runtime.GOMAXPROCS(0)))
	for ; hired < wanted; hired++ {
		if b.helpers.Add(1) >= limit {
			b.helpers.Add(-1)
			break
		}
	}
	return hired
}

// For calls body for each i from 0 to n-1 and returns the error of the lowest
// index that fails, or of ctx. Calls that run at the same time have different
// workers, numbered from 0 to Cores(ctx)-1. A panic reaches the caller.
func For(ctx context.Context, n int, body func(worker, i int) error) error {
	workers := 0
	return ForWith(ctx, n, 0, func(int) int { workers++; return workers }, body)
}

// ForWith is For with scratch space, such as a Field: the calling goroutine
// uses state, and each other one a clone of it, made before any work starts.
func ForWith[S any](ctx context.Context, n int, state S, clone func(S) S, body func(state S, i int) error) error {
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok {
		if helpers := b.hire(n - 1); helpers > 0 {
			defer b.helpers.Add(int64(-helpers))
			states := []S{state}
			for range helpers {
				states = append(states, clone(state))
			}
			return share(ctx, n, states, body)
		}
	}
	for i := range n {
		if err := step(ctx, body, state, i); err != nil {
			return err
		}
	}
	return nil
}

func step[S any](ctx context.Context, body func(S, int) error, state S, i int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return body(state, i)
}

// failure is how a worker stopped early.
type failure struct {
	index    int
	err      error
	panicked any
}

// share hands out indices in order, so every index below a failed one is run.
func share[S any](ctx context.Context, n int, states []S, body func(S, int) error) error {
	var next atomic.Int64
	failures := make([]failure, len(states))
	work := func(worker int) {
		own := &failures[worker]
		defer func() {
			own.panicked = recover()
			next.Store(int64(n))
		}()
		for own.err == nil {
			if own.index = int(next.Add(1)) - 1; own.index >= n {
				return
			}
			own.err = step(ctx, body, states[worker], own.index)
		}
	}
	var helpers sync.WaitGroup
	for worker := 1; worker < len(states); worker++ {
		helpers.Go(func() { work(worker) })
	}
	work(0)
	helpers.Wait()
	first := slices.MinFunc(failures, func(a, b failure) int { return a.index - b.index })
	if first.panicked != nil {
		panic(first.panicked)
	}
	return first.err
}
