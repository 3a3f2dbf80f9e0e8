package scheduler

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/internal/telemetry"
)

// Submit hands a plan to a fleet. Rows that the output folder dir has finished
// are uploaded, and not computed. A sweep that the fleet knows already is resumed,
// and keeps its priority unless one is given.
func Submit(ctx context.Context, l *ledger.Ledger, plan *sweep.Plan, dir string, priority ledger.Priority) (ledger.Status, error) {
	if err := l.CheckServer(ctx); err != nil {
		return ledger.Status{}, err
	}
	known, err := l.Status(ctx, plan.ID())
	if err != nil && !errors.Is(err, ledger.ErrNoSweep) {
		return ledger.Status{}, err
	}
	ctx, span := telemetry.Start(telemetry.Under(ctx, known.Trace), "submit", trace.WithAttributes(
		attribute.String("kernsweep.sweep", plan.ID()), attribute.Int("kernsweep.rows", plan.Rows()), attribute.Int("kernsweep.tasks", plan.Tasks())))
	if err == nil {
		err = l.Resume(ctx, plan.ID(), priority)
	} else {
		err = upload(ctx, l, plan, dir, priority)
	}
	if err == nil {
		err = l.Tend(ctx, false) // gives the sweep its share now, and not a second later
	}
	if telemetry.End(span, err) != nil {
		return ledger.Status{}, err
	}
	return l.Status(ctx, plan.ID())
}

func upload(ctx context.Context, l *ledger.Ledger, plan *sweep.Plan, dir string, priority ledger.Priority) error {
	if err := l.CheckRoom(ctx, storedBytes(plan)); err != nil {
		return err
	}
	u := l.NewUpload()
	defer u.Discard(context.WithoutCancel(ctx))
	sent := map[string]bool{}
	for _, file := range plan.Files() {
		if sent[file.Hash] {
			continue
		}
		sent[file.Hash] = true
		content, err := file.Read()
		if err == nil {
			err = u.AddFile(ctx, file.Hash, content)
		}
		if err != nil {
			return err
		}
	}
	finished, err := uploadFinished(ctx, u, plan, dir)
	if err != nil {
		return err
	}
	todo := Cut(plan, finished)
	return u.Submit(ctx, ledger.Manifest{
		ID: plan.ID(), Name: plan.Name(), Study: plan.Schema().Name, Spec: plan.Spec(), Rows: plan.Rows(), Tasks: plan.Tasks(),
		Timeout: plan.Timeout(), Priority: priority, Trace: telemetry.Parent(ctx),
	}, todo.Batches, plan.Tasks()-todo.Tasks)
}

// uploadFinished returns the test that Cut takes.
func uploadFinished(ctx context.Context, u *ledger.Upload, plan *sweep.Plan, dir string) (finished func(row int) bool, err error) {
	uploaded := make([]bool, plan.Rows())
	err = folder.Read(dir, plan, func(records []journal.Record) error {
		finished = func(row int) bool { return uploaded[row] }
		return u.AddFinished(ctx, journal.KeepRows(records, func(row journal.Row) bool {
			uploaded[row.Index] = row.Result.Status().Final()
			return uploaded[row.Index]
		}))
	})
	return finished, err
}

// storedBytes estimates what a finished sweep takes in Redis, where a digit
// compresses to about half a byte.
func storedBytes(plan *sweep.Plan) int64 {
	const rowOverhead = 8
	bytes := int64(plan.Rows()) * int64(rowOverhead+len(plan.Schema().Columns)*plan.Digits()/2)
	for _, file := range plan.Spec().Files {
		bytes += int64(file.Bytes)
	}
	return bytes
}

// longestPause bounds the time between two looks at a sweep that is being followed.
const longestPause = 250 * time.Millisecond

// Follow shows a sweep's status again and again until the sweep stops running, and
// returns the last. It outlasts any outage of Redis.
func Follow(ctx context.Context, l *ledger.Ledger, id string, show func(ledger.Status) error) (ledger.Status, error) {
	for pause := 20 * time.Millisecond; ; pause = min(pause*5/4, longestPause) {
		status, err := ledger.Outlast(ctx, func() (ledger.Status, error) { return l.Status(ctx, id) })
		if err == nil {
			err = show(status)
		}
		if err != nil || status.State != ledger.Running {
			return status, err
		}
		select {
		case <-ctx.Done():
			return status, ctx.Err()
		case <-time.After(pause):
		}
	}
}
