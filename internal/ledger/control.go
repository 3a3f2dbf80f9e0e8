package ledger

import (
	"context"
	"time"
)

// Resume sets a cancelled sweep running again. A priority, if given, replaces its own.
func (l *Ledger) Resume(ctx context.Context, sweep string, priority Priority) error {
	return l.enqueue(ctx, sweep, l.run(ctx, resumeScript, sweep, string(priority), 0, false))
}

// Retry resumes a sweep, and reopens its failed and timed-out rows. A timeout,
// if given, replaces its own.
func (l *Ledger) Retry(ctx context.Context, sweep string, timeout time.Duration) error {
	return l.enqueue(ctx, sweep, l.run(ctx, resumeScript, sweep, "", int64(timeout), true))
}

// Cancel stops a sweep and keeps its rows.
func (l *Ledger) Cancel(ctx context.Context, sweep string) error {
	return l.explainSweep(sweep, l.run(ctx, cancelScript, sweep).Err())
}

// Delete removes a sweep with its rows and files.
func (l *Ledger) Delete(ctx context.Context, sweep string) error {
	o, err := readOffer(sweep, l.run(ctx, deleteScript, sweep))
	l.withdraw(o)
	return l.explainSweep(sweep, err)
}
