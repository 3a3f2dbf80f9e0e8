package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kernsweep/kernsweep/tasks"
)

// ticketDoubt is the age at which a ticket that nobody has claimed may be lost.
const ticketDoubt = 2 * Pulse

// Worker is a live worker, as its last heartbeat describes it.
type Worker struct {
	Name  string `json:"name"`
	Build string `json:"build"`
	// Numerics must equal a sweep's for the worker to compute it.
	Numerics int   `json:"numerics"`
	Jobs     int   `json:"jobs"`
	Memory   int64 `json:"memory_bytes"`
	// Busy is the number of jobs in use.
	Busy     int   `json:"busy"`
	RowsDone int64 `json:"rows_done"`
	// Seen is by Redis's clock, so that the workers' own need not agree.
	Seen time.Time `json:"seen"`
}

// Beat tells that a worker lives.
func (l *Ledger) Beat(ctx context.Context, worker Worker) (err error) {
	if worker.Seen, err = l.redis.Time(ctx).Result(); err == nil {
		err = l.redis.HSet(ctx, workersKey, worker.Name, mustJSON(worker)).Err()
	}
	return l.explain(err)
}

// Leave takes a worker off the list.
func (l *Ledger) Leave(ctx context.Context, name string) error {
	return l.explain(l.redis.HDel(ctx, workersKey, name).Err())
}

// census is the fleet at one time on Redis's clock.
type census struct {
	now  time.Time
	live []Worker
	dead []string
}

func (l *Ledger) census(ctx context.Context) (census, error) {
	pipe := l.redis.Pipeline()
	clock, beats := pipe.Time(ctx), pipe.HGetAll(ctx, workersKey)
	if _, err := pipe.Exec(ctx); err != nil {
		return census{}, l.explain(err)
	}
	c := census{now: clock.Val(), live: []Worker{}}
	for name, beat := range beats.Val() {
		var worker Worker
		if json.Unmarshal([]byte(beat), &worker) == nil && c.now.Sub(worker.Seen) < LeaseTime {
			c.live = append(c.live, worker)
		} else {
			c.dead = append(c.dead, name)
		}
	}
	slices.SortFunc(c.live, func(a, b Worker) int { return cmp.Compare(a.Name, b.Name) })
	return c, nil
}

// capacity is what the workers of one numerics version have between them.
type capacity struct {
	workers, jobs, busy int
	largestMemory       int64
}

func (c census) capacity(numerics int) capacity {
	var total capacity
	for _, worker := range c.live {
		if worker.Numerics == numerics {
			total = capacity{total.workers + 1, total.jobs + worker.Jobs, total.busy + worker.Busy, max(total.largestMemory, worker.Memory)}
		}
	}
	return total
}

// activeSweep is a running sweep that this build can compute.
type activeSweep struct {
	id       string
	priority Priority
	// hungry says that the sweep has batches for any worker that comes free.
	hungry bool
	// out counts the batches that are offered or running.
	out, parked int64
}

func (l *Ledger) activeSweeps(ctx context.Context) ([]activeSweep, error) {
	ids, err := l.redis.SMembers(ctx, activeKey).Result()
	if err != nil || len(ids) == 0 {
		return nil, l.explain(err)
	}
	pipe := l.redis.Pipeline()
	type replies struct {
		settings                          *redis.SliceCmd
		waiting, offered, running, parked *redis.IntCmd
	}
	all := make([]replies, len(ids))
	for i, id := range ids {
		all[i] = replies{
			pipe.HMGet(ctx, head.of(id), "numerics", "priority"), pipe.LLen(ctx, waiting.of(id)),
			pipe.ZCard(ctx, offered.of(id)), pipe.ZCard(ctx, running.of(id)), pipe.ZCard(ctx, parked.of(id)),
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, l.explain(err)
	}
	var sweeps []activeSweep
	for i, r := range all {
		if values := r.settings.Val(); values[0] == strconv.Itoa(tasks.NumericsVersion) {
			priority, _ := values[1].(string)
			sweeps = append(sweeps, activeSweep{
				id: ids[i], priority: Priority(priority), hungry: r.waiting.Val()+r.offered.Val() > 0,
				out: r.offered.Val() + r.running.Val(), parked: r.parked.Val(),
			})
		}
	}
	return sweeps, nil
}

// TendInTurn is Tend, unless another worker has just done it.
func (l *Ledger) TendInTurn(ctx context.Context, reap bool) error {
	turn, err := l.redis.SetNX(ctx, tenderKey, 1, Pulse*3/4).Result()
	if err != nil || !turn {
		return l.explain(err)
	}
	return l.Tend(ctx, reap)
}

// Tend shares the fleet's jobs equally among the sweeps of each priority, and
// replaces lost tickets. With reap it also takes back the batches of dead workers,
// which cannot be told from live ones just after Redis has been away.
func (l *Ledger) Tend(ctx context.Context, reap bool) error {
	fleet, err := l.census(ctx)
	if err != nil {
		return err
	}
	if reap && len(fleet.dead) > 0 {
		if err := l.redis.HDel(ctx, workersKey, fleet.dead...).Err(); err != nil {
			return l.explain(err)
		}
	}
	sweeps, err := l.activeSweeps(ctx)
	hungry := map[Priority]int{}
	for _, sweep := range sweeps {
		if sweep.hungry {
			hungry[sweep.priority]++
		}
	}
	total := fleet.capacity(tasks.NumericsVersion)
	for _, sweep := range sweeps {
		rivals := max(1, hungry[sweep.priority])
		share := max(1, (total.jobs+rivals-1)/rivals)
		reply := l.run(ctx, tendScript, sweep.id, share, reap, ticketDoubt.Milliseconds(), total.busy < total.jobs)
		err = errors.Join(err, l.enqueue(ctx, sweep.id, reply))
	}
	return err
}

// Unattended reports whether more batches are out than workers have just said they
// are busy with: an idle worker that left now might strand them.
func (l *Ledger) Unattended(ctx context.Context) (bool, error) {
	fleet, err := l.census(ctx)
	if err != nil {
		return false, err
	}
	fleet.live = slices.DeleteFunc(fleet.live, func(w Worker) bool { return fleet.now.Sub(w.Seen) > Pulse*3/2 })
	sweeps, err := l.activeSweeps(ctx)
	var out int64
	for _, sweep := range sweeps {
		out += sweep.out
	}
	return out > int64(fleet.capacity(tasks.NumericsVersion).busy), err
}

// Backlog returns the number of open batches of running sweeps, those in progress included.
func (l *Ledger) Backlog(ctx context.Context) (int64, error) {
	count, err := l.redis.SCard(ctx, backlogKey).Result()
	return count, l.explain(err)
}
