package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/parallel"
)

func withCores(t *testing.T, cores int) context.Context {
	previous := runtime.GOMAXPROCS(8)
	t.Cleanup(func() { runtime.GOMAXPROCS(previous) })
	return parallel.WithCores(t.Context(), cores)
}

func ExampleFor() {
	squares := make([]int, 5)
	err := parallel.For(parallel.WithCores(context.Background(), 4), len(squares), func(_, i int) error {
		squares[i] = i * i
		return nil
	})
	fmt.Println(squares, err)
	// Output: [0 1 4 9 16] <nil>
}

func TestEveryCoreIsUsed(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(3)
	var seen [3]bool
	err := parallel.For(withCores(t, 3), 3, func(worker, _ int) error {
		seen[worker] = true
		arrived.Done()
		arrived.Wait()
		return nil
	})
	if err != nil || seen != [3]bool{true, true, true} {
		t.Fatal(seen, err)
	}
}

func TestNestedLoopsShareOneBudget(t *testing.T) {
	for cores, ctx := range map[int64]context.Context{1: t.Context(), 3: withCores(t, 3)} {
		var running, calls atomic.Int64
		err := parallel.For(ctx, 2, func(int, int) error {
			return parallel.For(ctx, 500, func(int, int) error {
				defer running.Add(-1)
				if now := running.Add(1); now > cores {
					return fmt.Errorf("%d calls at once on %d cores", now, cores)
				}
				calls.Add(1)
				runtime.Gosched()
				return nil
			})
		})
		if err != nil || calls.Load() != 1000 {
			t.Error(calls.Load(), err)
		}
	}
}

func TestLowestFailureWins(t *testing.T) {
	ctx := withCores(t, 4)
	for range 200 {
		err := parallel.For(ctx, 100, func(_, i int) error {
			if runtime.Gosched(); i >= 17 {
				return fmt.Errorf("index %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "index 17" {
			t.Fatal(err)
		}
	}
}

func TestCancellationStopsTheLoop(t *testing.T) {
	for _, cores := range []int{1, 4} {
		ctx, cancel := context.WithCancel(withCores(t, cores))
		if err := parallel.For(ctx, 1<<50, func(int, int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	t.Error(parallel.For(withCores(t, 4), 100, func(int, int) error { panic("broken") }))
}
