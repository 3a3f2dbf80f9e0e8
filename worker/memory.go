package worker

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kernsweep/kernsweep/internal/machine"
)

const (
	memoryCheckInterval = 20 * time.Millisecond
	// ballastBytes are never touched, so they cost nothing, but they spare a solver
	// with a small heap a collection after every few megabytes.
	ballastBytes = 8 << 20
)

// memoryGuard ends a child that outgrows its worker's memory, before the
// operating system picks a victim of its own.
type memoryGuard struct{ ballast []byte }

func newMemoryGuard() *memoryGuard {
	machine.VolunteerForOOM()
	return &memoryGuard{ballast: make([]byte, ballastBytes)}
}

// watch enforces a limit until the function it returns is called.
func (g *memoryGuard) watch(limit int64) (stop func()) {
	debug.SetMemoryLimit(limit/10*9 + ballastBytes)
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(memoryCheckInterval)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				enforce(limit)
			}
		}
	}()
	return func() {
		close(done)
		// What a large task leaves behind is not in the pool's accounts.
		if heapBytes() > limit/int64(4*runtime.NumCPU())+ballastBytes {
			debug.FreeOSMemory()
		}
	}
}

func enforce(limit int64) {
	if heapBytes() <= limit {
		return
	}
	if runtime.GC(); heapBytes() > limit {
		fmt.Fprintf(os.Stderr, "%sout of memory: the row needs more than %s\n", fatalPrefix, humanize.IBytes(uint64(limit)))
		os.Exit(1)
	}
}

func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64()) - ballastBytes
}
