package worker

import (
	"context"
	"fmt"
	"time"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/internal/telemetry"
	"github.com/kernsweep/kernsweep/tasks"
)

// Local returns a function that runs batches of a plan that is at hand, passing
// each task to commit as soon as it is whole. It is Run for kernsweep run.
func (p *Pool) Local(plan *sweep.Plan, commit func([]journal.Record) error) func(context.Context, tasks.Batch) ([]tasks.Batch, error) {
	s := Sweep{ID: plan.ID(), Spec: plan.Spec(), Timeout: plan.Timeout(), File: func(_ context.Context, hash string) ([]byte, error) {
		for _, file := range plan.Files() {
			if file.Hash == hash {
				return file.Read()
			}
		}
		return nil, fmt.Errorf("the sweep has no file with the hash %s", hash)
	}}
	start := time.Now()
	return func(ctx context.Context, batch tasks.Batch) ([]tasks.Batch, error) {
		ctx, span := p.startBatch(ctx, s.ID, time.Since(start))
		rest, err := p.Run(ctx, s, batch, func(records []journal.Record) error {
			_, span := telemetry.Start(ctx, "commit")
			return telemetry.End(span, commit(records))
		})
		return rest, telemetry.End(span, err)
	}
}
