//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// usage is what a process took, its children included.
type usage struct {
	cpu, wall time.Duration
	// peakBytes is the resident memory of the largest process.
	peakBytes float64
	stdout    []byte
}

func measure(ctx context.Context, program string, args ...string) (usage, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "PYTHONDONTWRITEBYTECODE=1")
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %v: %w\n%s%s", program, args, err, stdout, stderr.Bytes())
	}
	state := command.ProcessState
	if state == nil {
		return usage{}, err
	}
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return usage{cpu: state.UserTime() + state.SystemTime(), wall: time.Since(start), peakBytes: peak, stdout: stdout}, err
}
