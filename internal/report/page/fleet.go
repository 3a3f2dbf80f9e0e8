package page

import (
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kernsweep/kernsweep/internal/ledger"
)

// Fleet is the live page. It fetches itself again every second.
type Fleet struct {
	ledger.Overview
	// Place names the Redis server.
	Place string
	// Problem says why Redis could not be read.
	Problem string
}

// Write renders the page.
func (f Fleet) Write(w io.Writer) error { return templates().ExecuteTemplate(w, "fleet.html", f) }

// Newest returns the sweeps, the running ones first and otherwise the newest.
func (f Fleet) Newest() []ledger.Status {
	var running, others []ledger.Status
	for _, sweep := range slices.Backward(f.Sweeps) {
		if sweep.State == ledger.Running {
			running = append(running, sweep)
		} else {
			others = append(others, sweep)
		}
	}
	return append(running, others...)
}

// Duration prints a number of seconds.
func (Fleet) Duration(seconds *float64) string {
	return (time.Duration(min(*seconds, 1e9)+0.5) * time.Second).String()
}

// Rate prints rows a second.
func (Fleet) Rate(rate float64) string {
	switch {
	case rate >= 100:
		return humanize.Comma(int64(rate)) + " rows/s"
	case rate >= 0.5:
		return humanize.FtoaWithDigits(rate, 1) + " rows/s"
	}
	return humanize.FtoaWithDigits(60*rate, 2) + " rows/min"
}

// Bytes prints an amount of memory.
func (Fleet) Bytes(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
