package scheduler

import (
	"context"
	"slices"

	"github.com/kernsweep/kernsweep/tasks"
)

// Runner computes some of a batch, and returns what it left undone.
type Runner func(ctx context.Context, batch tasks.Batch) (rest []tasks.Batch, err error)

// RunLocal hands batches to run, in order and jobs at a time, until all are done
// or one meets an error.
func RunLocal(ctx context.Context, batches []tasks.Batch, jobs int, run Runner) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stack := slices.Clone(batches)
	slices.Reverse(stack)
	leftOver := make(chan []tasks.Batch)
	for running := 0; ; running-- {
		for ; running < jobs && len(stack) > 0 && ctx.Err() == nil; running++ {
			batch := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			go func() {
				rest, err := run(ctx, batch)
				if err != nil {
					cancel(err)
				}
				leftOver <- rest
			}()
		}
		if running == 0 {
			break
		}
		stack = append(stack, <-leftOver...)
	}
	if len(stack) > 0 {
		return context.Cause(ctx)
	}
	return nil
}
