package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/internal/telemetry"
	"github.com/kernsweep/kernsweep/tasks"
)

const (
	// mostDeaths is how many workers may die holding one task before it takes the
	// blame. It is high because a crash normally ends only a child, and because
	// machines die for reasons of their own.
	mostDeaths = 10
	// partingTime is how long a worker that was told to stop tries to commit.
	partingTime = 5 * time.Second
	retryPause  = 500 * time.Millisecond
	// keptSpecs bounds the sweeps that a member remembers.
	keptSpecs = 32
)

var errUnwanted = errors.New("the batch was finished elsewhere, or its sweep was cancelled")

// claim returns nil if there is nothing to do. Tending offers the batch again after an error.
func (m *Member) claim(ctx context.Context, ticket ledger.Ticket) *ledger.Lease {
	lease, err := m.ledger.Claim(context.WithoutCancel(ctx), ticket)
	if err == nil && lease != nil && lease.Work.Bytes > m.pool.options.Memory {
		lease, err = nil, m.ledger.Park(context.WithoutCancel(ctx), lease)
	}
	if err != nil {
		slog.Debug("claiming a batch", "sweep", ticket.Sweep, "error", err)
		return nil
	}
	return lease
}

// work computes a leased batch, and commits it. If ctx ends first, it commits the
// tasks that are whole and hands back the others.
func (m *Member) work(ctx context.Context, lease *ledger.Lease) {
	if lease == nil {
		return
	}
	m.busy.Add(1)
	defer m.busy.Add(-1)
	defer func() { m.lastNeeded.Store(new(time.Now())) }()
	m.metrics.queueWait.Observe(lease.Waited.Seconds())
	ctx, span := m.pool.startBatch(telemetry.Under(ctx, lease.Trace), lease.Sweep, lease.Waited)

	ctx, abandon := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { m.keep(ctx, lease, abandon) })
	defer renewing.Wait()
	defer abandon(nil)

	records, rest, err := m.compute(ctx, lease)
	if errors.Is(err, errUnwanted) || errors.Is(err, ledger.ErrNoSweep) {
		span.End()
		return
	}
	if err != nil && ctx.Err() == nil {
		slog.Error("handing a batch back", "sweep", lease.Sweep, "error", err)
		pause(ctx, ledger.LeaseTime) // it may well come straight back
	}
	_ = telemetry.End(span, errors.Join(err, m.commit(ctx, lease, records, rest)))
}

func (m *Member) keep(ctx context.Context, lease *ledger.Lease, abandon context.CancelCauseFunc) {
	for pause(ctx, ledger.Pulse) {
		if wanted, err := m.ledger.Renew(ctx, lease); err == nil && !wanted {
			abandon(errUnwanted)
		}
	}
}

func (m *Member) compute(ctx context.Context, lease *ledger.Lease) (records []journal.Record, rest []tasks.Batch, err error) {
	batch := lease.Work
	s := Sweep{ID: lease.Sweep, Timeout: lease.Timeout, File: func(ctx context.Context, hash string) ([]byte, error) {
		return ledger.Outlast(ctx, func() ([]byte, error) { return m.ledger.File(ctx, lease.Sweep, hash) })
	}}
	if lease.Deaths >= mostDeaths {
		if batch.End-batch.First > 1 {
			lease.Deaths = mostDeaths - 2 // the half that holds the culprit soon shows itself
			return nil, batch.Rest(batch.First), nil
		}
		s.Verdict = fmt.Sprintf("%d workers died while computing this row's task", mostDeaths)
	}
	if s.Spec, err = m.specs.get(ctx, m.ledger, lease.Sweep); err != nil {
		return nil, []tasks.Batch{batch}, err
	}
	rest, err = m.pool.Run(ctx, s, batch, func(whole []journal.Record) error {
		records = append(records, whole...)
		return nil
	})
	if len(records) > 0 {
		lease.Deaths = 0
	}
	return records, rest, err
}

// commit tries for as long as it takes, unless the worker is told to stop.
func (m *Member) commit(ctx context.Context, lease *ledger.Lease, records []journal.Record, rest []tasks.Batch) error {
	_, span := telemetry.Start(ctx, "commit")
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(partingTime, giveUp) })()
	for tries := 1; ; tries++ {
		err := m.ledger.Commit(patient, lease, records, rest)
		if err == nil {
			m.rowsDone.Add(int64(journal.CountRows(records)))
			m.metrics.count(records)
			return telemetry.End(span, nil)
		}
		if tries == 1 {
			slog.Warn("cannot commit yet", "sweep", lease.Sweep, "rows", journal.CountRows(records), "error", err)
		}
		if !pause(patient, retryPause) {
			return telemetry.End(span, err)
		}
	}
}

// specCache saves fetching a sweep's spec for each of its batches.
type specCache struct {
	mutex sync.Mutex
	specs map[string]sweep.Spec
}

func (c *specCache) get(ctx context.Context, l *ledger.Ledger, id string) (sweep.Spec, error) {
	c.mutex.Lock()
	spec, known := c.specs[id]
	c.mutex.Unlock()
	if known {
		return spec, nil
	}
	spec, err := ledger.Outlast(ctx, func() (sweep.Spec, error) { return l.Spec(ctx, id) })
	if err != nil {
		return spec, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.specs == nil || len(c.specs) == keptSpecs {
		c.specs = map[string]sweep.Spec{}
	}
	c.specs[id] = spec
	return spec, nil
}
