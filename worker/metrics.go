package worker

import (
	"context"
	"fmt"
	"math"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/tasks"
)

type workerMetrics struct {
	registry            *prometheus.Registry
	rows                *prometheus.CounterVec
	taskTime, queueWait prometheus.Histogram
}

func newWorkerMetrics(m *Member) *workerMetrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	gauge := func(name, help string, value func() float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	gauge("kernsweep_jobs", "Batches that this worker can run at once.", func() float64 { return float64(m.pool.options.Jobs) })
	gauge("kernsweep_jobs_busy", "Batches that this worker holds.", func() float64 { return float64(m.busy.Load()) })
	gauge("kernsweep_backlog", "Unfinished batches of the whole fleet, running ones included. NaN if Redis is away.", func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), ledger.Pulse)
		defer cancel()
		backlog, err := m.ledger.Backlog(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(backlog)
	})
	seconds := prometheus.ExponentialBuckets(1e-4, 10, 9)
	metrics := &workerMetrics{
		registry:  registry,
		rows:      factory.NewCounterVec(prometheus.CounterOpts{Name: "kernsweep_rows_total", Help: "Rows that this worker has committed."}, []string{"status"}),
		taskTime:  factory.NewHistogram(prometheus.HistogramOpts{Name: "kernsweep_task_seconds", Help: "Time of each task.", Buckets: seconds}),
		queueWait: factory.NewHistogram(prometheus.HistogramOpts{Name: "kernsweep_queue_wait_seconds", Help: "Time of each batch in the queue.", Buckets: seconds}),
	}
	for _, status := range []tasks.Status{tasks.OK, tasks.Failed, tasks.Timeout} {
		metrics.rows.WithLabelValues(string(status)) // so that the first is seen as a rise
	}
	return metrics
}

func (w *workerMetrics) count(records []journal.Record) {
	rows := map[tasks.Status]float64{}
	for _, record := range records {
		w.taskTime.Observe(record.Elapsed.Seconds())
		for _, row := range record.Rows {
			rows[row.Result.Status()]++
		}
	}
	for status, count := range rows {
		w.rows.WithLabelValues(string(status)).Add(count)
	}
}

// Handler serves /metrics, /healthz and /readyz. Only /readyz fails while Redis
// is away, because restarting the worker then would lose the rows that it holds.
func (m *Member) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.metrics.registry, promhttp.HandlerOpts{}))
	healthy := func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") }
	mux.HandleFunc("GET /healthz", healthy)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := m.trouble.Load(); err != nil {
			http.Error(w, (*err).Error(), http.StatusServiceUnavailable)
			return
		}
		healthy(w, r)
	})
	return mux
}
