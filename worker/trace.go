package worker

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/kernsweep/kernsweep/internal/telemetry"
	"github.com/kernsweep/kernsweep/numerics/arith"
)

// mostPhases bounds the spans of one task, whose solver may iterate for hours.
const mostPhases = 128

// phaseRecorder notes a solver's phases in a child, which exports nothing itself.
type phaseRecorder struct {
	mutex  sync.Mutex
	phases []phase
	// bits is the highest precision of any phase, noted or not.
	bits int
}

func (r *phaseRecorder) observe(ctx context.Context) context.Context {
	return arith.WithObserver(ctx, func(_ context.Context, name string, bits int) func() {
		start := time.Now()
		return func() {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			if r.bits = max(r.bits, bits); len(r.phases) < mostPhases {
				r.phases = append(r.phases, phase{name, bits, start, time.Now()})
			}
		}
	})
}

// traceTask turns what a child reported of a task into spans.
func traceTask(ctx context.Context, task progress) {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return
	}
	record := task.record
	ctx, span := telemetry.Start(ctx, "task", trace.WithTimestamp(record.Started), trace.WithAttributes(
		attribute.Int("kernsweep.task", record.Task+1),
		attribute.Int("kernsweep.rows", len(record.Rows)),
		attribute.Int("kernsweep.precision_bits", task.bits),
	))
	for _, p := range task.phases {
		_, child := telemetry.Start(ctx, p.Name, trace.WithTimestamp(p.Start), trace.WithAttributes(attribute.Int("kernsweep.precision_bits", p.Bits)))
		child.End(trace.WithTimestamp(p.End))
	}
	for _, row := range record.Rows {
		if status := row.Result.Status(); !status.Final() {
			span.SetStatus(codes.Error, string(status))
		}
	}
	span.End(trace.WithTimestamp(record.Started.Add(record.Elapsed)))
}

// startBatch starts the span of a batch that has been ready for the given time.
func (p *Pool) startBatch(ctx context.Context, sweep string, waited time.Duration) (context.Context, trace.Span) {
	ready := trace.WithTimestamp(time.Now().Add(-waited))
	ctx, span := telemetry.Start(ctx, "batch", ready, trace.WithAttributes(
		attribute.String("kernsweep.sweep", sweep), attribute.String("kernsweep.worker", p.name)))
	_, wait := telemetry.Start(ctx, "queue wait", ready)
	wait.End()
	return ctx, span
}
