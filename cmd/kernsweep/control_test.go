//go:build unix

package main

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestFleetControl(t *testing.T) {
	together(t, map[string]func(*testing.T){
		"cancel, retry and delete": testCancelRetryDelete,
		"bad rows":                 testBadRows,
		"longer timeout":           testLongerTimeout,
		"fair shares":              testFairShares,
		"priority":                 testPriority,
		"memory":                   testMemory,
		"widening":                 testWidening,
		"metrics":                  testMetrics,
		"bad input":                testFleetBadInput,
	})
}

func testCancelRetryDelete(t *testing.T) {
	f := newFleet(t)
	id := f.submit(steady)
	contains(t, f.run(0, "status", id).stdout(), "running", "0 of 900", "no worker is running")
	waiter := f.start(drillArgs("submit", steady, "--wait", "--no-report")...)
	waiter.says("waiting: no worker")
	f.worker()
	f.awaitSolves(20)
	contains(t, f.run(0, "cancel", id).stdout(), "is cancelled")
	waiter.exits(exitUnanswered)

	var status map[string]any
	if err := json.Unmarshal([]byte(f.run(0, "status", id, "--json").stdout()), &status); err != nil {
		t.Fatal(err)
	}
	done := status["rows_done"].(float64)
	if status["id"] != id || status["state"] != "cancelled" || status["rows"] != 900.0 || status["tasks"] != 300.0 ||
		done == 0 || done == 900 || status["tasks_done"] != done/3 || status["rows_per_second"] == 0.0 {
		t.Errorf("the status is %v", status)
	}
	f.run(0, "retry", id)
	contains(t, f.run(0, "status", id, "--watch").stdout(), "time left  about", "900 of 900")
	f.finishes(id, steady)
	contains(t, f.run(0, "status").stdout(), id, "done", "900/900", "WORKER")

	f.run(0, "delete", id)
	if keys := f.server.Client().Keys(t.Context(), "*"+id+"*").Val(); len(keys) > 0 {
		t.Errorf("delete left %v", keys)
	}
	contains(t, f.run(exitBadInput, "status", id).stderr(), "no such sweep")
}

func testBadRows(t *testing.T) {
	settings := []string{"task=1..3", "item=1..6", "crash=[5]", "hang=[3]", "hog=[2]", "timeout=3s"}
	f, out := newFleet(t), t.TempDir()
	f.worker("--memory", "256MiB")
	id, _, _ := strings.Cut(f.run(exitUnanswered, drillArgs("submit", settings, "--wait", "--no-report", "--out", out)...).stdout(), "\n")
	lines := strings.Split(string(resultsIn(out)), "\n")
	contains(t, lines[2], ",failed,", "out of memory: the row needs more than 256 MiB")
	contains(t, lines[3], ",timeout,", "no answer within 3s")
	contains(t, lines[5], ",failed,", "panic: the drill crashed")
	if ok := strings.Count(string(resultsIn(out)), ",ok,"); ok != 15 {
		t.Errorf("%d rows are ok, want 15", ok)
	}
	contains(t, f.run(0, "status", id).stdout(), "2 failed, 1 timed out")
}

func testLongerTimeout(t *testing.T) {
	f := newFleet(t)
	f.worker()
	id := f.submit([]string{"task=1..2", "sleep=1500", "timeout=100ms"})
	if status := f.awaitDone(id); status.RowsTimedOut != 2 || len(status.Failures) != 2 {
		t.Fatalf("%+v", status)
	}
	f.run(0, "retry", id, "--timeout", "1m")
	if status := f.awaitDone(id); status.RowsTimedOut != 0 || status.RowsDone != 2 || status.TasksDone != 2 || len(status.Failures) != 0 {
		t.Errorf("%+v", status)
	}
	f.run(0, "report", id)
}

// testFairShares has a sweep of endless tasks, which would take every job in time.
func testFairShares(t *testing.T) {
	f := newFleet(t)
	long := f.submit([]string{"task=1001..1050", "sleep=3600000"})
	short := f.submit([]string{"task=1..50"})
	f.worker("--jobs", "2")
	f.awaitDone(short)
	eventually(t, "the sweep that is left has both jobs", func() bool { return f.status(long).Jobs == 2 })
}

func testPriority(t *testing.T) {
	f := newFleet(t)
	normal := f.submit([]string{"task=1..20"})
	f.submit([]string{"task=101..120"}, "--priority", "high")
	f.worker()
	f.awaitDone(normal)
	if first := slices.IndexFunc(f.solves(), func(s solve) bool { return s.task < 100 }); first != 20 {
		t.Errorf("the order was %v", f.solves())
	}
}

func testMemory(t *testing.T) {
	settings := []string{"task=1..3", "mib=[1, 3000]"}
	f := newFleet(t)
	id := f.submit(settings)
	f.worker("--memory", "1GiB")
	eventually(t, "the small tasks are done", func() bool { return f.status(id).RowsDone == 3 && f.status(id).Stalled != "" })
	contains(t, f.run(0, "status", id).stdout(), "no worker is large enough", "2.9 GiB", "1.0 GiB")
	f.worker("--memory", "4GiB")
	f.finishes(id, settings)
}

func testWidening(t *testing.T) {
	wide := []string{"task=1..5", "item=1..2"}
	f, out := newFleet(t), t.TempDir()
	f.run(0, drillArgs("run", []string{"task=2..4", "item=1..2"}, "--out", out, "--no-report")...)
	submit := f.run(0, drillArgs("submit", wide, "--out", out)...)
	contains(t, submit.stderr(), "reused 6 of 10 rows")
	f.worker()
	if f.finishes(strings.TrimSpace(submit.stdout()), wide); len(f.solves()) != 5 {
		t.Errorf("the solves are %v", f.solves())
	}
}

func get(t *testing.T, url string) (int, string) {
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (p *process) address() string {
	p.says("worker started")
	return "http://" + regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(p.stderr())[1]
}

func testMetrics(t *testing.T) {
	f := newFleet(t)
	address := f.worker("--listen", "127.0.0.1:0").address()
	f.awaitDone(f.submit([]string{"task=2..5"}))
	f.submit([]string{"task=1..3", "hang=[1]"})
	f.awaitSolves(5)
	_, metrics := get(t, address+"/metrics")
	contains(t, metrics, "kernsweep_backlog 3\n", "kernsweep_jobs_busy 1\n", `kernsweep_rows_total{status="ok"} 4`, "kernsweep_task_seconds_count 4\n")

	f.server.Kill()
	eventually(t, "the worker is not ready", func() bool {
		code, _ := get(t, address+"/readyz")
		return code == http.StatusServiceUnavailable
	})
	if code, _ := get(t, address+"/healthz"); code != http.StatusOK {
		t.Errorf("/healthz gives %d while Redis is away", code)
	}
}

func testFleetBadInput(t *testing.T) {
	f := newFleet(t)
	for words, message := range map[string]string{
		"worker --memory lots":                       "such as 512MiB",
		"worker --memory 8":                          "with its unit",
		"worker --exit-when-idle -1s":                "above 0",
		"submit --set study=drill --priority urgent": "use normal or high",
		"retry 0123456789abcdef --timeout 0s":        "above 0",
		"retry 0123456789abcdef":                     "no such sweep",
		"cancel *":                                   "no such sweep",
		"delete *":                                   "no such sweep",
		"cancel":                                     "usage:",
	} {
		contains(t, f.run(exitBadInput, strings.Fields(words)...).stderr(), message)
	}
	if overview := must(f.ledger.Overview(t.Context())); len(overview.Sweeps) != 0 || len(overview.Workers) != 0 {
		t.Errorf("something was started: %+v", overview)
	}
}
