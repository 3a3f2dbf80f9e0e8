// Package scheduler decides which tasks of a sweep are still to do, and hands them
// out: to this machine's cores, or to a fleet.
package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

const (
	// batchSeconds is long beside a batch's delivery, and short beside a user's patience.
	batchSeconds = 0.25
	// A small sweep is cut finer, so that all cores end together; a huge one
	// coarser, since workers split what proves too long.
	fewestBatches, mostBatches = 128, 4096
	// rowSeconds is about what a row costs outside its study.
	rowSeconds = 20e-6
	// costedRows bounds the rows that are expanded in order to estimate costs.
	costedRows = 30_000
)

// Todo is what is left of a sweep.
type Todo struct {
	// Batches has the longest first, so that none straggles at the end.
	Batches     []tasks.Batch
	Rows, Tasks int
}

// Cut divides the rows that are not finished into batches. finished may be nil if none is.
func Cut(plan *sweep.Plan, finished func(row int) bool) Todo {
	costs := sampleCosts(plan)
	target := max(min(batchSeconds, costs.seconds/fewestBatches), costs.seconds/mostBatches)
	todo := Todo{Rows: plan.Rows()}
	var batch tasks.Batch
	whole := true
	cut := func() {
		if whole {
			batch.Only = nil
		}
		if batch.First < batch.End {
			slices.Sort(batch.Only)
			todo.Batches = append(todo.Batches, batch)
		}
		batch, whole = tasks.Batch{}, true
	}
	for task := range plan.Tasks() {
		var missing []int
		var done int
		if finished != nil {
			rows := plan.Task(task)
			missing = slices.DeleteFunc(slices.Clone(rows), finished)
			done = len(rows) - len(missing)
			if todo.Rows -= done; len(missing) == 0 {
				continue
			}
		}
		cost := costs.of(task)
		if batch.Seconds+cost.Seconds > target {
			cut()
		}
		if batch.First == batch.End {
			batch.First, batch.End = task, task
		}
		whole = whole && done == 0 && batch.End == task
		batch.End, batch.Only = task+1, append(batch.Only, missing...)
		batch.Seconds, batch.Bytes = batch.Seconds+cost.Seconds, max(batch.Bytes, int64(cost.Bytes))
		todo.Tasks++
	}
	cut()
	slices.SortStableFunc(todo.Batches, func(a, b tasks.Batch) int {
		return cmp.Compare(max(b.Seconds, target), max(a.Seconds, target))
	})
	return todo
}

// costSample has the cost of one task in each stretch of stride tasks.
type costSample struct {
	stride  int
	costs   []tasks.Cost
	seconds float64
}

func sampleCosts(plan *sweep.Plan) costSample {
	taskRows := float64(plan.Rows()) / float64(plan.Tasks())
	samples := max(1, min(mostBatches, int(costedRows/taskRows)))
	s := costSample{stride: (plan.Tasks() + samples - 1) / samples}
	for first := 0; first < plan.Tasks(); first += s.stride {
		length := min(s.stride, plan.Tasks()-first)
		// An even stride could fall in step with an axis; the golden ratio cannot.
		_, offset := math.Modf(float64(len(s.costs)) * math.Phi)
		cost := plan.Cost(first + int(offset*float64(length))).Bounded()
		cost.Seconds += rowSeconds * taskRows
		s.costs = append(s.costs, cost)
		s.seconds += cost.Seconds * float64(length)
	}
	return s
}

func (s costSample) of(task int) tasks.Cost { return s.costs[task/s.stride] }
