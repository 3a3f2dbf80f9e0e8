package worker

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/tasks"
)

// probes is how many rows of a task may fail alone, with none answered, before the
// fault is put down to the work that all its rows share.
const probes = 3

// job sees a batch through, whatever happens to the children.
type job struct {
	pool    *Pool
	sweep   Sweep
	batch   tasks.Batch
	deliver func([]journal.Record) error
	// next is the first task not delivered.
	next int
	// nextBytes is its memory, if that proved more than the batch was admitted with.
	nextBytes int64
}

func (j *job) rest() []tasks.Batch {
	if j.nextBytes == 0 {
		return j.batch.Rest(j.next)
	}
	large := j.batch.Part(j.next, j.next+1)
	large.Bytes = j.nextBytes
	return append(j.batch.Rest(j.next+1), large)
}

func (j *job) run(ctx context.Context) error {
	finished := func(whole []progress) error { return j.finish(ctx, whole) }
	w := work{Batch: j.batch, Admitted: max(j.batch.Bytes, j.pool.options.Memory/int64(j.pool.options.Jobs))}
	done, fault, err := j.pool.attempt(ctx, j.sweep, w, finished)
	if fault != nil && fault.result.Status == tasks.Failed {
		// The child may have been killed from outside, and its last events are lost.
		w.Batch.First, w.Careful = j.next, true
		done, fault, err = j.pool.attempt(ctx, j.sweep, w, finished)
	}
	switch {
	case err != nil:
		return err
	case fault == nil:
		j.next, j.nextBytes = done.Number, done.Bytes
		return nil
	case fault.open == nil:
		return errors.New("before any row was started, " + fault.result.Note)
	}
	if err := j.isolate(ctx, fault.open, fault.result); err != nil {
		return err
	}
	return finished([]progress{*fault.open})
}

func (j *job) finish(ctx context.Context, whole []progress) error {
	records := make([]journal.Record, len(whole))
	for i, task := range whole {
		records[i] = task.record
		traceTask(ctx, task)
	}
	if err := j.deliver(records); err != nil {
		return err
	}
	j.next = records[len(records)-1].Task + 1
	return nil
}

// isolate completes a task that met a fault. Any unanswered row may be to blame,
// so each is computed alone.
func (j *job) isolate(ctx context.Context, task *progress, blame tasks.Result) error {
	suspects := task.unanswered()
	answered := len(suspects) < len(task.rows)
	for i, row := range spread(suspects) {
		result := journal.Pack(blame)
		if i == probes && !answered {
			blame.Note += "; every row of this task that was tried alone ended so"
			result = journal.Pack(blame)
		}
		if len(suspects) > 1 && (answered || i < probes) {
			alone, fault, err := j.solveAlone(ctx, task.record.Task, row)
			switch {
			case err != nil:
				return err
			case fault == nil:
				result, answered = alone, true
			default:
				blame = fault.result
				result = journal.Pack(blame)
			}
		}
		task.record.Rows = append(task.record.Rows, journal.Row{Index: row, Result: result})
	}
	task.record.Elapsed = time.Since(task.record.Started)
	slog.Debug("a task met a fault", "sweep", j.sweep.ID, "task", task.record.Task+1, "cause", blame.Note)
	return nil
}

func (j *job) solveAlone(ctx context.Context, task, row int) (result journal.Packed, _ *fault, _ error) {
	w := work{Batch: tasks.Batch{First: task, End: task + 1, Only: []int{row}}, Admitted: math.MaxInt64, Careful: true}
	_, fault, err := j.pool.attempt(ctx, j.sweep, w, func(whole []progress) error {
		result = whole[0].record.Rows[0].Result
		return nil
	})
	return result, fault, err
}

func (p *progress) unanswered() []int {
	answered := map[int]bool{}
	for _, row := range p.record.Rows {
		answered[row.Index] = true
	}
	return slices.DeleteFunc(slices.Clone(p.rows), func(row int) bool { return answered[row] })
}

// spread puts the first, last and middle rows in front: if any row of a task is
// easy, one of those is likely to be.
func spread(rows []int) []int {
	if len(rows) <= probes {
		return rows
	}
	middle, last := len(rows)/2, len(rows)-1
	return slices.Concat([]int{rows[0], rows[last], rows[middle]}, rows[1:middle], rows[middle+1:last])
}
