package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/tasks"
)

const (
	// Pulse is how often a worker renews its leases, and tells that it lives.
	Pulse = time.Second
	// LeaseTime is the silence after which a worker counts as dead.
	LeaseTime = 5 * Pulse
)

// Lease is a worker's hold on a batch.
type Lease struct {
	Ticket
	Work    tasks.Batch
	Timeout time.Duration
	// Deaths is how many workers fell silent while they held the batch.
	Deaths int
	// Waited is the time from the ticket's issue to the claim.
	Waited time.Duration
	// Trace is the sweep's W3C traceparent.
	Trace string
}

// Claim leases a ticket's batch. It returns nil if the ticket is stale.
func (l *Ledger) Claim(ctx context.Context, ticket Ticket) (*Lease, error) {
	reply, err := l.run(ctx, claimScript, ticket.Sweep, ticket.Batch, LeaseTime.Milliseconds()).Text()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	} else if err != nil {
		return nil, l.explain(err)
	}
	lease := &Lease{Ticket: ticket}
	return lease, json.Unmarshal([]byte(reply), lease)
}

// Renew extends a lease, and reports whether its batch is still wanted.
func (l *Ledger) Renew(ctx context.Context, lease *Lease) (bool, error) {
	wanted, err := l.run(ctx, renewScript, lease.Sweep, lease.Batch, LeaseTime.Milliseconds()).Bool()
	return wanted, l.explain(err)
}

// Park gives up a lease on a batch that needs a larger worker.
func (l *Ledger) Park(ctx context.Context, lease *Lease) error {
	return l.enqueue(ctx, lease.Sweep, l.run(ctx, parkScript, lease.Sweep, lease.Batch, lease.Work.Bytes))
}

// Parked returns a ticket for the largest parked batch of each running sweep that
// fits in the given bytes, those of high priority first.
func (l *Ledger) Parked(ctx context.Context, bytes int64) ([]Ticket, error) {
	sweeps, err := l.activeSweeps(ctx)
	var tickets []Ticket
	for _, sweep := range sweeps {
		if sweep.parked == 0 {
			continue
		}
		fitting, err := l.redis.ZRangeArgs(ctx, redis.ZRangeArgs{Key: parked.of(sweep.id), ByScore: true, Rev: true, Start: bytes, Stop: 0, Count: 1}).Result()
		switch {
		case err != nil:
			return nil, l.explain(err)
		case len(fitting) > 0 && sweep.priority == High:
			tickets = slices.Insert(tickets, 0, Ticket{sweep.id, fitting[0]})
		case len(fitting) > 0:
			tickets = append(tickets, Ticket{sweep.id, fitting[0]})
		}
	}
	return tickets, err
}

// Commit ends a lease with the records of whole tasks, and opens the batches that
// hold its other tasks. These inherit the lease's Deaths. Only a batch's first
// commit counts, whoever makes it, so Commit may be repeated after any error.
func (l *Ledger) Commit(ctx context.Context, lease *Lease, records []journal.Record, rest []tasks.Batch) error {
	added := counts{"tasks_done": float64(len(records)), "work_done": lease.Work.Seconds}
	added.addRows(records)
	for _, batch := range rest {
		added["work_done"] -= batch.Seconds
	}
	args := append([]any{lease.Batch, deflate(records), failureOf(lease.Work, records), lease.Deaths, mustJSON(added)}, describe(rest)...)
	return l.enqueue(ctx, lease.Sweep, l.run(ctx, commitScript, lease.Sweep, args...))
}

// failure is the failed and timed-out rows of one commit, as a batch for retry to open.
type failure struct {
	ID      string  `json:"id"`
	Batch   string  `json:"batch"`
	Tasks   int     `json:"tasks"`
	Rows    int     `json:"rows"`
	Work    float64 `json:"work"`
	Example Failure `json:"example"`
}

func failureOf(work tasks.Batch, records []journal.Record) []byte {
	var f failure
	var only, failedTasks []int
	for _, record := range records {
		for _, row := range record.Rows {
			if row.Result.Status().Final() {
				continue
			}
			if only == nil {
				result, _ := row.Result.Unpack() // it was packed a moment ago
				f.Example = Failure{Row: row.Index + 1, Status: result.Status, Note: result.Note}
			}
			only, failedTasks = append(only, row.Index), append(failedTasks, record.Task)
		}
	}
	if only == nil {
		return nil
	}
	failedTasks = slices.Compact(failedTasks)
	batch := work.Part(failedTasks[0], failedTasks[len(failedTasks)-1]+1)
	batch.Only = slices.Sorted(slices.Values(only))
	f.ID, f.Batch, f.Tasks, f.Rows, f.Work = batchID(batch), string(mustJSON(batch)), len(failedTasks), len(only), batch.Seconds
	return mustJSON(f)
}
