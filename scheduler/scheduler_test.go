package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/internal/drill"
	"github.com/kernsweep/kernsweep/tasks"
)

func TestEveryMissingRowIsHandedOutOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := drill.Plan(t,
			fmt.Sprint("item=1..", rapid.IntRange(1, 4).Draw(t, "items")),
			fmt.Sprint("task=1..", rapid.IntRange(1, 400).Draw(t, "tasks")),
			"spin="+rapid.SampledFrom([]string{"0", "[0, 1e4]", "[1e9, 0]"}).Draw(t, "spin"))
		period, length := rapid.IntRange(1, 50).Draw(t, "period"), rapid.IntRange(0, 50).Draw(t, "length")
		finished := func(row int) bool { return row%period < length }
		todo := Cut(plan, finished)

		var mutex sync.Mutex
		var rows, taskCount int
		handed := make([]int, plan.Rows())
		err := RunLocal(t.Context(), todo.Batches, 3, func(_ context.Context, batch tasks.Batch) ([]tasks.Batch, error) {
			mutex.Lock()
			defer mutex.Unlock()
			wanted := batch.Wanted(plan.Task(batch.First))
			for _, row := range wanted {
				handed[row]++
			}
			rows, taskCount = rows+len(wanted), taskCount+min(1, len(wanted))
			return batch.Rest(batch.First + 1), nil
		})
		if err != nil || rows != todo.Rows || taskCount != todo.Tasks {
			t.Fatalf("%v; %d rows in %d tasks, of %d in %d", err, rows, taskCount, todo.Rows, todo.Tasks)
		}
		for row, times := range handed {
			if times > 1 || (times == 0) != finished(row) {
				t.Fatalf("row %d was handed out %d times", row, times)
			}
		}
	})
}

func TestLongTasksGoFirstAndAlone(t *testing.T) {
	plan := drill.Plan(t, "task=1..3", "spin=[0, 1e8, 1e9]")
	var first []int
	for _, batch := range Cut(plan, nil).Batches[:6] {
		first = append(first, batch.First, batch.End)
	}
	if want := []int{2, 3, 5, 6, 8, 9, 1, 2, 4, 5, 7, 8}; !slices.Equal(first, want) {
		t.Errorf("the first batches are %v, want %v", first, want)
	}
}

func TestAMillionTasksMakeFewBatches(t *testing.T) {
	for _, spin := range []string{"spin=0", "spin=1e9"} {
		if todo := Cut(drill.Plan(t, "task=1..1000000", spin), nil); todo.Tasks != 1e6 || len(todo.Batches) < fewestBatches || len(todo.Batches) > 2*mostBatches {
			t.Errorf("%s: %d tasks in %d batches", spin, todo.Tasks, len(todo.Batches))
		}
	}
}

func TestAnErrorStopsALocalRun(t *testing.T) {
	broken := errors.New("broken")
	var started atomic.Int64
	err := RunLocal(t.Context(), Cut(drill.Plan(t, "task=1..50"), nil).Batches, 4, func(ctx context.Context, batch tasks.Batch) ([]tasks.Batch, error) {
		if started.Add(1) == 4 {
			return []tasks.Batch{batch}, broken
		}
		<-ctx.Done()
		return []tasks.Batch{batch}, ctx.Err()
	})
	if !errors.Is(err, broken) || started.Load() != 4 {
		t.Errorf("got %v after %d batches", err, started.Load())
	}
}
