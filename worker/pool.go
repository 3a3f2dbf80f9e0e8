// Package worker runs tasks, for a local run and for a fleet alike.
//
// A Pool computes in child processes of the same program, so that a row that
// crashes, exhausts memory or never ends costs that row alone. A Member feeds a
// Pool from Redis.
package worker

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

// idleLife is how long a child is kept without work.
const idleLife = 5 * time.Second

// Options size a Pool.
type Options struct {
	// Jobs is the number of cores to use, and of batches to run at once.
	Jobs int
	// Memory is the number of bytes that running tasks may need together.
	Memory int64
	// Build names this program in the records.
	Build string
}

// Sweep is what a Pool needs to know of a sweep.
type Sweep struct {
	ID   string
	Spec sweep.Spec
	// Timeout is the longest wait for a task's next row.
	Timeout time.Duration
	// File returns the content of a data file.
	File func(ctx context.Context, hash string) ([]byte, error)
	// Verdict, if set, is the note with which every row fails without being computed.
	Verdict string
}

// Pool runs batches. Its methods may be called concurrently.
type Pool struct {
	options Options
	name    string
	slots   *semaphore.Weighted
	memory  *semaphore.Weighted
	running atomic.Int64

	mutex   sync.Mutex
	idle    []*child
	retirer *time.Timer
}

// NewPool returns a Pool, which starts children as it needs them.
func NewPool(options Options) *Pool {
	host, _ := os.Hostname() // the process ID alone will do
	p := &Pool{
		options: options,
		name:    fmt.Sprintf("%s:%d", host, os.Getpid()),
		slots:   semaphore.NewWeighted(int64(options.Jobs)),
		memory:  semaphore.NewWeighted(options.Memory),
	}
	p.retirer = time.AfterFunc(idleLife, func() {
		if p.retire(idleLife); p.running.Load() == 0 {
			debug.FreeOSMemory()
		}
	})
	return p
}

// Warm starts a child ahead of need, so that it starts up while the caller plans.
// If it cannot, Run says why.
func (p *Pool) Warm() {
	if c, err := startChild(); err == nil {
		p.keep(c)
	}
}

// Close ends the children. No Run may be in progress.
func (p *Pool) Close() {
	p.retire(0)
	p.retirer.Stop()
}

// Run computes a batch's tasks in order, and passes on each task's record once
// it is whole. After about a second it starts no further task. It returns the
// batches that hold the tasks not delivered, with an error too.
func (p *Pool) Run(ctx context.Context, sweep Sweep, batch tasks.Batch, deliver func([]journal.Record) error) (rest []tasks.Batch, err error) {
	bytes := min(batch.Bytes, p.options.Memory)
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return []tasks.Batch{batch}, err
	}
	defer p.slots.Release(1)
	if err := p.memory.Acquire(ctx, bytes); err != nil {
		return []tasks.Batch{batch}, err
	}
	defer p.memory.Release(bytes)
	p.running.Add(1)
	defer p.running.Add(-1)

	job := &job{pool: p, sweep: sweep, batch: batch, next: batch.First, deliver: deliver}
	err = job.run(ctx)
	return job.rest(), err
}

// cores is a running batch's share of the pool's cores.
func (p *Pool) cores() int { return max(1, p.options.Jobs/int(p.running.Load())) }

// take returns a child, if possible one that has parsed the sweep's files.
func (p *Pool) take(sweep string) (*child, error) {
	p.mutex.Lock()
	if len(p.idle) == 0 {
		p.mutex.Unlock()
		return startChild()
	}
	defer p.mutex.Unlock()
	i := max(0, slices.IndexFunc(p.idle, func(c *child) bool { return slices.Contains(c.plans, sweep) }))
	c := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return c, nil
}

func (p *Pool) keep(c *child) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	c.idleSince = time.Now()
	if p.idle = slices.Insert(p.idle, 0, c); len(p.idle) == 1 {
		p.retirer.Reset(idleLife)
	}
}

// retire ends the children that have been idle for the given time.
func (p *Pool) retire(age time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(c *child) bool {
		old := time.Since(c.idleSince) >= age
		if old {
			c.stop()
		}
		return old
	})
	if len(p.idle) > 0 {
		p.retirer.Reset(idleLife - time.Since(p.idle[len(p.idle)-1].idleSince))
	}
}
