// Package drill is a study for tests of how tasks are run: its rows sleep, crash,
// hang or eat memory on request. The product never registers it.
package drill

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/tasks"
)

// LogVariable names a file to which each solve appends its task key and process ID.
const LogVariable = "DRILL_LOG"

// Study has a task for each value of task, with a row for each item.
type Study struct{}

// Studies is a registry of the drill alone.
var Studies = tasks.Registry{Study{}}

// T is what tests and property tests have in common.
type T interface {
	Context() context.Context
	Fatalf(format string, args ...any)
}

// Plan returns the drill with the given settings, each key=value.
func Plan(t T, settings ...string) *sweep.Plan {
	plan, err := sweep.Load(t.Context(), "", append([]string{"study=drill"}, settings...), Studies)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return plan
}

// Schema implements tasks.Study.
func (Study) Schema() tasks.Schema {
	keys := []tasks.Key{
		{Name: "task", Kind: tasks.Count, Default: "1"},
		{Name: "item", Kind: tasks.Count, Default: "1", Shared: true},
		{Name: "data", Kind: tasks.Path},
		// In task 1, the rows with these items misbehave.
		{Name: "crash", Kind: tasks.Count, List: true},
		{Name: "hang", Kind: tasks.Count, List: true},
		{Name: "hog", Kind: tasks.Count, List: true},
		{Name: "error", Kind: tasks.Count, List: true},
		// Each row sleeps for so many milliseconds, and hashes so many times.
		{Name: "sleep", Kind: tasks.Count},
		{Name: "spin", Kind: tasks.Count},
		// A task claims to need so many seconds more than it does, and so many MiB.
		{Name: "seconds", Kind: tasks.Count},
		{Name: "mib", Kind: tasks.Count},
	}
	return tasks.Schema{Name: "drill", Keys: keys, Columns: []string{"value", "together"}, Digits: 8}
}

// Check implements tasks.Study.
func (Study) Check(context.Context, tasks.Params) error { return nil }

// Cost implements tasks.Study. It ignores sleep, like an estimate that is far too low.
func (Study) Cost(rows []tasks.Params) tasks.Cost {
	return tasks.Cost{
		Seconds: 1e-7*float64(len(rows)*rows[0].Count("spin")) + float64(rows[0].Count("seconds")),
		Bytes:   float64(rows[0].Count("mib")) * (1 << 20),
	}
}

// Inspect implements tasks.Study.
func (Study) Inspect(context.Context, tasks.Params) (tasks.Inspection, error) {
	return tasks.Inspection{}, errors.New("a drill has nothing to inspect")
}

// Solve implements tasks.Study. It takes the rows backwards, and says how many it
// was given, so that a task that was computed in parts has other bytes.
func (Study) Solve(ctx context.Context, rows []tasks.Params, emit tasks.Emit) error {
	defer arith.Phase(ctx, "drill", 128)()
	var data []byte
	if file := rows[0].File("data"); file != nil {
		var err error
		if data, err = file.Read(); err != nil {
			return err
		}
	}
	if err := logSolve(rows[0].Count("task")); err != nil {
		return err
	}
	for i, row := range slices.Backward(rows) {
		if err := misbehave(row); err != nil {
			return err
		}
		time.Sleep(time.Duration(row.Count("sleep")) * time.Millisecond)
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", row.Count("task"), row.Count("item"), data))
		for range row.Count("spin") {
			sum = sha256.Sum256(sum[:])
		}
		var answer tasks.Answer
		answer.Word("value", fmt.Sprintf("v%x", sum[:4]))
		answer.Word("together", strconv.Itoa(len(rows)))
		emit(i, answer)
	}
	return nil
}

func misbehave(row tasks.Params) error {
	asked := func(key string) bool {
		return row.Count("task") == 1 && slices.ContainsFunc(row.List(key), func(v tasks.Value) bool { return v.Number.Cmp(row.Number("item")) == 0 })
	}
	switch {
	case asked("crash"):
		panic("the drill crashed")
	case asked("hang"):
		time.Sleep(time.Hour)
	case asked("hog"):
		untouched := make([]byte, 1<<30) // so the machine gives no memory for it
		time.Sleep(time.Hour)
		runtime.KeepAlive(untouched)
	case asked("error"):
		return errors.New("the drill gave up")
	}
	return nil
}

func logSolve(task int) error {
	path := os.Getenv(LogVariable)
	if path == "" {
		return nil
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(log, task, os.Getpid())
	return errors.Join(err, log.Close())
}
