package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"

	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/tasks"
)

// Member is a worker of a fleet: it feeds a Pool from Redis, and takes its turn at
// repairing what other members dropped.
type Member struct {
	pool    *Pool
	ledger  *ledger.Ledger
	metrics *workerMetrics
	specs   specCache
	// turns has a unit for each job. A batch is claimed only when it can start.
	turns *semaphore.Weighted

	busy, rowsDone atomic.Int64
	// lastNeeded is when the member last had work, or could not know whether it had.
	lastNeeded atomic.Pointer[time.Time]
	// trouble is what Redis last answered to a heartbeat, if that was an error.
	trouble atomic.Pointer[error]
}

// NewMember returns a member that has not joined its fleet yet.
func NewMember(pool *Pool, l *ledger.Ledger) *Member {
	m := &Member{pool: pool, ledger: l, turns: semaphore.NewWeighted(int64(pool.options.Jobs))}
	m.metrics = newWorkerMetrics(m)
	return m
}

// Serve works until ctx ends, and then hands its work back at once. If maxIdle is
// set, it also returns after so long without work. It outlasts any outage of Redis.
func (m *Member) Serve(ctx context.Context, maxIdle time.Duration) error {
	if err := m.ledger.CheckServer(ctx); err != nil {
		return err
	}
	options := m.pool.options
	slog.Info("worker started", "name", m.pool.name, "jobs", options.Jobs, "memory", humanize.IBytes(uint64(options.Memory)), "redis", m.ledger.Place())
	m.lastNeeded.Store(new(time.Now()))

	ctx, leave := context.WithCancel(ctx)
	defer leave()
	var loops sync.WaitGroup
	loops.Go(func() { m.pulse(ctx) })
	loops.Go(func() { m.takeParked(ctx) })
	if maxIdle > 0 {
		loops.Go(func() {
			defer leave()
			m.waitUntilIdle(ctx, maxIdle)
		})
	}
	err := m.ledger.Receive(ctx, options.Jobs, func(ctx context.Context, ticket ledger.Ticket) {
		if m.turns.Acquire(ctx, 1) == nil {
			defer m.turns.Release(1)
			m.work(ctx, m.claim(ctx, ticket))
		}
	})
	leave()
	loops.Wait()

	last := context.WithoutCancel(ctx)
	err = errors.Join(err, m.turns.Acquire(last, int64(options.Jobs)))
	_ = m.ledger.Leave(last, m.pool.name) // or else its heartbeat runs out
	slog.Info("worker stopped", "name", m.pool.name, "rows", m.rowsDone.Load())
	return err
}

// pause waits, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// pulse sends heartbeats, and tends the fleet's sweeps.
func (m *Member) pulse(ctx context.Context) {
	var lastTrouble time.Time
	tend := m.ledger.Tend // out of turn at first, so that the shares count this worker
	for first := true; first || pause(ctx, ledger.Pulse); first = false {
		options := m.pool.options
		err := m.ledger.Beat(ctx, ledger.Worker{
			Name: m.pool.name, Build: options.Build, Numerics: tasks.NumericsVersion,
			Jobs: options.Jobs, Memory: options.Memory, Busy: int(m.busy.Load()), RowsDone: m.rowsDone.Load(),
		})
		if err == nil {
			err = tend(ctx, time.Since(lastTrouble) > ledger.LeaseTime)
			tend = m.ledger.TendInTurn
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			lastTrouble = time.Now()
			m.lastNeeded.Store(new(lastTrouble))
			if m.trouble.Swap(&err) == nil {
				slog.Warn("waiting for Redis; finished rows are kept until it takes them", "error", err)
			}
		case m.trouble.Swap(nil) != nil:
			slog.Info("Redis is back")
		}
	}
}

// takeParked claims batches that smaller workers have set aside. They have no
// tickets, since the queue would hand those to any worker.
func (m *Member) takeParked(ctx context.Context) {
	for ctx.Err() == nil {
		tickets, _ := m.ledger.Parked(ctx, m.pool.options.Memory) // pulse reports trouble
		claimed := false
		for _, ticket := range tickets {
			if m.turns.Acquire(ctx, 1) != nil {
				return
			}
			lease := m.claim(ctx, ticket)
			claimed = claimed || lease != nil
			go func() {
				defer m.turns.Release(1)
				m.work(ctx, lease)
			}()
		}
		if !claimed {
			pause(ctx, ledger.Pulse)
		}
	}
}

func (m *Member) waitUntilIdle(ctx context.Context, maxIdle time.Duration) {
	for pause(ctx, min(maxIdle, ledger.Pulse/4)) {
		if m.busy.Load() > 0 || time.Since(*m.lastNeeded.Load()) < maxIdle {
			continue
		}
		if unattended, err := m.ledger.Unattended(ctx); err == nil && !unattended && m.busy.Load() == 0 {
			slog.Info("no work", "for", maxIdle)
			return
		}
	}
}
