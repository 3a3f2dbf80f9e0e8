package worker

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kernsweep/kernsweep/internal/drill"
	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/redistest"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/scheduler"
	"github.com/kernsweep/kernsweep/tasks"
)

func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{ChildCommand}) {
		Compute(drill.Studies)
	}
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTestPool(t testing.TB, jobs int) *Pool {
	pool := NewPool(Options{Jobs: jobs, Memory: 256 << 20})
	t.Cleanup(pool.Close)
	return pool
}

// outcome gathers the results of a plan.
type outcome struct {
	mutex   sync.Mutex
	results []tasks.Result
}

func (o *outcome) add(records []journal.Record) (err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, record := range records {
		for _, row := range record.Rows {
			if o.results[row.Index].Status != "" {
				return fmt.Errorf("row %d came twice", row.Index)
			}
			if o.results[row.Index], err = row.Result.Unpack(); err != nil {
				return err
			}
		}
	}
	return nil
}

// initials has the first letter of each row's status.
func (o *outcome) initials() (letters string) {
	for _, result := range o.results {
		letters += string(result.Status + "?")[:1]
	}
	return letters
}

func runLocally(t testing.TB, plan *sweep.Plan) *outcome {
	o := &outcome{results: make([]tasks.Result, plan.Rows())}
	check(t, scheduler.RunLocal(t.Context(), []tasks.Batch{{End: plan.Tasks()}}, 2, newTestPool(t, 2).Local(plan, o.add)))
	return o
}

func newLedger(t testing.TB) (*ledger.Ledger, *redistest.Server) {
	server := redistest.Start(t)
	l, err := ledger.Open(t.Context(), ledger.Address{URL: server.URL})
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	return l, server
}

// finishOnFleet has two members finish a sweep that has been submitted.
func finishOnFleet(t testing.TB, l *ledger.Ledger, plan *sweep.Plan) *outcome {
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	var members sync.WaitGroup
	defer members.Wait()
	defer stop()
	for i := range 2 {
		pool := newTestPool(t, 1)
		pool.name += fmt.Sprint("-", i)
		members.Go(func() {
			if err := NewMember(pool, l).Serve(ctx, 0); err != nil && ctx.Err() == nil {
				t.Error(err)
			}
		})
	}
	_, err := scheduler.Follow(ctx, l, plan.ID(), func(ledger.Status) error { return nil })
	check(t, err)
	o := &outcome{results: make([]tasks.Result, plan.Rows())}
	check(t, l.Results(ctx, plan.ID(), o.add))
	return o
}

func runOnFleet(t testing.TB, plan *sweep.Plan) *outcome {
	l, _ := newLedger(t)
	_, err := scheduler.Submit(t.Context(), l, plan, t.TempDir(), ledger.Normal)
	check(t, err)
	return finishOnFleet(t, l, plan)
}

func TestABadRowCostsItselfAlone(t *testing.T) {
	for _, c := range []struct{ settings, want, note string }{
		{"crash=[3]", "oofooo", "the computation crashed: panic: the drill crashed"},
		{"crash=[1]", "fooooo", "panic: the drill crashed"},
		{"crash=[1,2,6]", "ffooof", "panic: the drill crashed"},
		{"hog=[6]", "ooooof", "out of memory: the row needs more than 256 MiB"},
		{"hang=[4] timeout=2s", "oootoo", "no answer within 2s"},
		{"crash=[1,2,3,4,5,6]", "ffffff", "every row of this task that was tried alone ended so"},
		{"error=[2]", "ffoooo", "the drill gave up"},
	} {
		for name, run := range map[string]func(testing.TB, *sweep.Plan) *outcome{"local": runLocally, "fleet": runOnFleet} {
			t.Run(name+" "+c.settings, func(t *testing.T) {
				t.Parallel()
				o := run(t, drill.Plan(t, append([]string{"task=0..2", "item=1..6"}, strings.Fields(c.settings)...)...))
				if got := o.initials(); got != "oooooo"+c.want+"oooooo" || !strings.Contains(fmt.Sprint(o.results), c.note) {
					t.Errorf("got %s, want %s in the middle and the note %q: %v", got, c.want, c.note, o.results)
				}
			})
		}
	}
}

func TestTimeoutRunsFromRowToRow(t *testing.T) {
	t.Parallel()
	o := runLocally(t, drill.Plan(t, "item=1..25", "sleep=100", "timeout=2s"))
	if o.initials() != strings.Repeat("o", 25) || o.results[0].Cells[1] != "25" {
		t.Error(o.results)
	}
}

func TestRunHandsBackWhatItShouldNotKeep(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		"task=1..5 sleep=1100": "[{1 3 0 0 []} {3 5 0 0 []}]",
		"mib=[1,200,2]":        "[{2 3 0 0 []} {1 2 0 209715200 []}]",
	} {
		plan := drill.Plan(t, strings.Fields(settings)...)
		o := &outcome{results: make([]tasks.Result, plan.Rows())}
		rest, err := newTestPool(t, 2).Local(plan, o.add)(t.Context(), tasks.Batch{End: plan.Tasks()})
		if check(t, err); fmt.Sprint(rest) != want || strings.Trim(o.initials(), "?") != "o" {
			t.Errorf("%s: computed %s and left %v, want %s", settings, o.initials(), rest, want)
		}
	}
}

func TestTasksThatDoNotFitTogetherTakeTurns(t *testing.T) {
	t.Parallel()
	plan := drill.Plan(t, "task=1..3", "mib=200", "sleep=100")
	pool := newTestPool(t, 3)
	check(t, scheduler.RunLocal(t.Context(), scheduler.Cut(plan, nil).Batches, 3, pool.Local(plan, func([]journal.Record) error {
		if running := pool.running.Load(); running != 1 || pool.cores() != 3 {
			return fmt.Errorf("%d tasks run, on %d cores each", running, pool.cores())
		}
		return nil
	})))
}

func TestATaskThatKillsWorkersFailsAlone(t *testing.T) {
	t.Parallel()
	l, server := newLedger(t)
	plan := drill.Plan(t, "task=1..5")
	manifest := ledger.Manifest{ID: plan.ID(), Spec: plan.Spec(), Rows: 5, Tasks: 5, Timeout: time.Minute}
	check(t, l.NewUpload().Submit(t.Context(), manifest, []tasks.Batch{{End: 1}, {First: 1, End: 5}}, 0))
	check(t, server.Client().HSet(t.Context(), "kernsweep:sweep:"+plan.ID()+":deaths", "0-1", mostDeaths, "1-5", mostDeaths).Err())
	if o := finishOnFleet(t, l, plan); o.initials() != "foooo" || !strings.Contains(o.results[0].Note, "10 workers died") {
		t.Error(o.results)
	}
}
