package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/redis/go-redis/v9"

	"github.com/kernsweep/kernsweep/tasks"
)

// State is where a sweep stands.
type State string

// The states of a sweep.
const (
	Running   State = "running"
	Done      State = "done"
	Cancelled State = "cancelled"
)

// shownFailures bounds Status.Failures.
const shownFailures = 5

// Status is a sweep's progress.
type Status struct {
	ID       string   `json:"id"`
	Name     string   `json:"name" redis:"name"`
	Study    string   `json:"study" redis:"study"`
	State    State    `json:"state" redis:"state"`
	Priority Priority `json:"priority" redis:"priority"`
	Numerics int      `json:"numerics" redis:"numerics"`

	Rows int `json:"rows" redis:"rows"`
	// RowsDone counts the reused, imprecise, failed and timed-out rows too.
	RowsDone      int `json:"rows_done" redis:"rows_done"`
	RowsReused    int `json:"rows_reused" redis:"reused"`
	RowsImprecise int `json:"rows_imprecise" redis:"imprecise"`
	RowsFailed    int `json:"rows_failed" redis:"failed"`
	RowsTimedOut  int `json:"rows_timed_out" redis:"timed_out"`
	Tasks         int `json:"tasks" redis:"tasks"`
	TasksDone     int `json:"tasks_done" redis:"tasks_done"`

	Submitted time.Time `json:"submitted"`
	Ended     time.Time `json:"ended,omitzero"`
	// Rate is in rows a second, over the last minute or so of progress.
	Rate float64 `json:"rows_per_second"`
	// SecondsLeft is nil while there is nothing to tell it from.
	SecondsLeft *float64 `json:"seconds_left"`
	// Workers is how many live workers can compute the sweep, and Jobs how many
	// of their jobs are doing so.
	Workers int `json:"workers"`
	Jobs    int `json:"jobs_running"`
	// Stalled says why a running sweep, or part of it, does not move.
	Stalled  string    `json:"stalled,omitempty"`
	Failures []Failure `json:"failures"`

	TraceID string `json:"trace_id"`
	// Trace is the W3C traceparent under which the sweep's spans belong.
	Trace string `json:"-" redis:"trace"`
}

// Failure is an example of a failed or timed-out row.
type Failure struct {
	// Row counts from 1, as in results.csv.
	Row    int          `json:"row"`
	Status tasks.Status `json:"status"`
	Note   string       `json:"note"`
}

// Overview is a whole fleet. Its sweeps are in the order of their submission.
type Overview struct {
	Sweeps  []Status `json:"sweeps"`
	Workers []Worker `json:"workers"`
}

// headFields are the fields of a head that Status does not show as they are. Times
// are in Unix milliseconds, and work in estimated seconds.
type headFields struct {
	Submitted int64   `redis:"submitted"`
	Ended     int64   `redis:"ended"`
	Work      float64 `redis:"work"`
	WorkDone  float64 `redis:"work_done"`
	OlderAt   int64   `redis:"older_at"`
	OlderRows int     `redis:"older_rows"`
	OlderWork float64 `redis:"older_work"`
}

// Status returns one sweep's progress.
func (l *Ledger) Status(ctx context.Context, sweep string) (Status, error) {
	fleet, err := l.census(ctx)
	if err != nil {
		return Status{}, err
	}
	return l.status(ctx, sweep, fleet)
}

// Overview returns every sweep and every live worker.
func (l *Ledger) Overview(ctx context.Context) (Overview, error) {
	fleet, err := l.census(ctx)
	if err != nil {
		return Overview{}, err
	}
	ids, err := l.redis.SMembers(ctx, sweepsKey).Result()
	if err != nil {
		return Overview{}, l.explain(err)
	}
	overview := Overview{Sweeps: []Status{}, Workers: fleet.live}
	for _, id := range ids {
		if status, err := l.status(ctx, id, fleet); err == nil {
			overview.Sweeps = append(overview.Sweeps, status)
		} else if !errors.Is(err, ErrNoSweep) {
			return Overview{}, err
		}
	}
	slices.SortFunc(overview.Sweeps, func(a, b Status) int { return cmp.Or(a.Submitted.Compare(b.Submitted), cmp.Compare(a.ID, b.ID)) })
	return overview, nil
}

func (l *Ledger) status(ctx context.Context, sweep string, fleet census) (Status, error) {
	pipe := l.redis.Pipeline()
	fields := pipe.HGetAll(ctx, head.of(sweep))
	leases := pipe.ZCount(ctx, running.of(sweep), fmt.Sprint(fleet.now.UnixMilli()), "+inf")
	largest := pipe.ZRangeWithScores(ctx, parked.of(sweep), -1, -1)
	failed := pipe.LRange(ctx, failures.of(sweep), 0, shownFailures-1)
	if _, err := pipe.Exec(ctx); err != nil {
		return Status{}, l.explain(err)
	} else if len(fields.Val()) == 0 {
		return Status{}, l.explainSweep(sweep, redis.Nil)
	}

	status := Status{ID: sweep, Jobs: int(leases.Val()), Failures: []Failure{}}
	var more headFields
	err := errors.Join(fields.Scan(&status), fields.Scan(&more))
	for _, text := range failed.Val() {
		var f failure
		err = errors.Join(err, json.Unmarshal([]byte(text), &f))
		status.Failures = append(status.Failures, f.Example)
	}
	if parts := strings.Split(status.Trace, "-"); len(parts) > 1 {
		status.TraceID = parts[1]
	}
	status.Workers = fleet.capacity(status.Numerics).workers
	if status.State == Running {
		status.Stalled = l.stalled(ctx, status, fleet, largest.Val())
	}
	status.setTimes(more, fleet.now)
	return status, err
}

func (s *Status) setTimes(fields headFields, now time.Time) {
	s.Submitted = time.UnixMilli(fields.Submitted).UTC()
	if fields.Ended != 0 {
		s.Ended = time.UnixMilli(fields.Ended).UTC()
		now = s.Ended
	}
	if s.State == Done {
		s.SecondsLeft = new(0.0)
	}
	seconds := now.Sub(time.UnixMilli(fields.OlderAt)).Seconds()
	if fields.OlderAt == 0 || seconds <= 0 {
		return
	}
	s.Rate = max(0, float64(s.RowsDone-fields.OlderRows)/seconds)
	if worked := fields.WorkDone - fields.OlderWork; s.State == Running && s.Stalled == "" && s.Rate > 0 && worked > 0 {
		s.SecondsLeft = new(max(0, fields.Work-fields.WorkDone) * seconds / worked)
	}
}

func (l *Ledger) stalled(ctx context.Context, s Status, fleet census, largestParked []redis.Z) string {
	able := fleet.capacity(s.Numerics)
	if m, _ := l.memory(ctx); m.limit > 0 && m.used >= m.limit { // unknown without the right to INFO
		return l.fullMessage()
	}
	switch {
	case len(fleet.live) == 0:
		return "no worker is running; start one with kernsweep worker"
	case able.workers == 0:
		return fmt.Sprintf("the workers are of another version: the sweep needs numerics %d and %s has %d; start a worker of the build that submitted it",
			s.Numerics, fleet.live[0].Name, fleet.live[0].Numerics)
	case len(largestParked) > 0 && int64(largestParked[0].Score) > able.largestMemory:
		return fmt.Sprintf("no worker is large enough: a task needs about %s of memory and the largest worker has %s; start one with more --memory",
			humanize.IBytes(uint64(largestParked[0].Score)), humanize.IBytes(uint64(able.largestMemory)))
	}
	return ""
}
