package worker

import (
	"context"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/tasks"
)

const watchInterval = 50 * time.Millisecond

// progress is a task as far as a child has come with it.
type progress struct {
	record journal.Record
	rows   []int
	phases []phase
	bits   int
}

// fault is the end of a child that did not finish its work.
type fault struct {
	// result is what the row to blame gets.
	result tasks.Result
	// open is the task that the child was last known to be in, if any.
	open *progress
}

// attempt is one piece of work in one child.
type attempt struct {
	pool  *Pool
	sweep Sweep
	child *child
	// finished receives the tasks that are whole.
	finished func([]progress) error

	open *progress
	done *event
}

// attempt has a child do the work. It returns either the child's workDone event,
// or the fault that ended the child, or an error.
func (p *Pool) attempt(ctx context.Context, sweep Sweep, w work, finished func([]progress) error) (*event, *fault, error) {
	c, err := p.take(sweep.ID)
	if err != nil {
		return nil, nil, err
	}
	w.Sweep, w.Verdict, w.Jobs, w.Memory = sweep.ID, sweep.Verdict, p.options.Jobs, p.options.Memory
	w.Traced = trace.SpanFromContext(ctx).IsRecording()
	w.Careful = w.Careful || sweep.Timeout < time.Second // or the wait for an event would count against a row
	c.assign(w, &sweep.Spec, p.cores())

	a := &attempt{pool: p, sweep: sweep, child: c, finished: finished}
	status, err := a.follow(ctx)
	if a.done != nil && err == nil {
		p.keep(c)
		return a.done, nil, nil
	}
	cause := c.stop()
	if err != nil {
		return nil, nil, err
	}
	note := "the computation crashed: " + cause
	if status == tasks.Timeout {
		note = fmt.Sprintf("no answer within %s; raise timeout", sweep.Timeout)
	}
	return nil, &fault{tasks.Result{Status: status, Note: note}, a.open}, nil
}

// follow reads events until the work is done, or returns the status of a fault.
func (a *attempt) follow(ctx context.Context) (tasks.Status, error) {
	interval := max(time.Millisecond, min(watchInterval, a.sweep.Timeout/8))
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	// Counting ticks leaves out the time for which this process was suspended.
	var silence time.Duration
	for a.done == nil {
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case events, alive := <-a.child.events:
			if !alive {
				return tasks.Failed, nil
			}
			if err := a.handle(ctx, events); err != nil {
				return "", err
			}
			silence = 0
		case <-ticker.C:
			if silence += interval; a.open != nil && silence > a.sweep.Timeout {
				return tasks.Timeout, nil
			}
			a.child.setCores(a.pool.cores())
		}
	}
	return tasks.OK, nil
}

func (a *attempt) handle(ctx context.Context, events []event) error {
	var whole []progress
	for _, e := range events {
		switch e.Kind {
		case taskStarted:
			a.open = &progress{rows: e.Rows, record: journal.Record{
				Task: e.Number, Worker: a.pool.name, Build: a.pool.options.Build,
				Started: time.Unix(0, e.Clock), Rows: make([]journal.Row, 0, len(e.Rows)),
			}}
		case rowSolved:
			a.open.record.Rows = append(a.open.record.Rows, journal.Row{Index: e.Number, Result: e.Result})
		case taskFinished:
			a.open.record.Elapsed = time.Unix(0, e.Clock).Sub(a.open.record.Started)
			a.open.phases, a.open.bits = e.Phases, e.Bits
			whole, a.open = append(whole, *a.open), nil
		case wantsFile:
			content, err := a.sweep.File(ctx, e.Text)
			if err != nil {
				return err
			}
			a.child.send(order{File: content, HasFile: true})
		case workDone:
			a.done = &e
		case workRefused:
			return fmt.Errorf("this build cannot run sweep %s: %s", a.sweep.ID, e.Text)
		}
	}
	if len(whole) == 0 {
		return nil
	}
	return a.finished(whole)
}
