//go:build unix

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cellLimit stops a cell that has gone astray.
const cellLimit = 2 * time.Minute

// timing is one cell through every interface.
type timing struct {
	name string
	run  usage
	api  solved
	// others are seconds of wall time, under otherColumns; a command that does not apply has none.
	others map[string]float64
}

var otherColumns = []string{"fleet", "plan", "report", "inspect", "predict"}

// slowness is the time taken over what the study's model of its arithmetic allows.
func (t timing) slowness() float64 { return t.api.Seconds / t.api.Estimate.Seconds }

// wide times every cell, and then ranks them and judges plan's estimates.
func (b *bench) wide(ctx context.Context) error {
	if b.redis != "" {
		worker := exec.CommandContext(ctx, b.binary, "worker", "--jobs", "1", "--redis", b.redis)
		if err := worker.Start(); err != nil {
			return err
		}
		defer func() { _, _ = worker.Process.Signal(syscall.SIGTERM), worker.Wait() }()
	}
	fmt.Printf("| Cell | run, CPU s | Go API | estimate | MB | estimate | %s |\n|%s\n", strings.Join(otherColumns, " | "), strings.Repeat("---|", 6+len(otherColumns)))
	var timings []timing
	failed := 0
	for _, s := range shapes {
		for _, size := range []int{s.small, s.large} {
			c, err := b.writeCell(s, size)
			if err != nil {
				return err
			}
			if !b.wants(c.name) {
				continue
			}
			t, err := b.timeCell(ctx, c)
			if err != nil {
				failed++
				fmt.Fprintf(os.Stderr, "%s: %v\n", c.name, err)
				continue
			}
			timings = append(timings, t)
			t.print()
		}
	}
	printRanking(timings)
	if failed > 0 {
		return fmt.Errorf("%d cells failed", failed)
	}
	return ctx.Err()
}

func (b *bench) timeCell(ctx context.Context, c cell) (t timing, err error) {
	ctx, cancel := context.WithTimeout(ctx, cellLimit)
	defer cancel()
	t = timing{name: c.name, others: map[string]float64{}}
	if t.run, err = b.runSweep(ctx, c.sweep); err != nil {
		return t, err
	}
	self, err := os.Executable()
	if err != nil {
		return t, err
	}
	inProcess, err := measure(ctx, self, solveCommand, c.sweep)
	if err != nil {
		return t, err
	}
	if err := json.Unmarshal(inProcess.stdout, &t.api); err != nil {
		return t, err
	}

	commands := [][]string{{"plan", c.sweep}, {"report", b.path("out")}, {"inspect", b.path("out"), "1", "--out", b.path("out/row")}}
	if strings.HasPrefix(c.name, "fit/") {
		commands = append(commands, []string{"predict", b.path("out/row/model.json"), c.data})
	}
	for _, command := range commands {
		taken, err := measure(ctx, b.binary, command...)
		if err != nil {
			return t, err
		}
		t.others[command[0]] = taken.wall.Seconds()
	}
	if b.redis != "" {
		t.others["fleet"], err = b.timeFleet(ctx, c)
	}
	return t, err
}

func (b *bench) timeFleet(ctx context.Context, c cell) (float64, error) {
	if err := os.RemoveAll(b.path("out")); err != nil {
		return 0, err
	}
	submit, err := measure(ctx, b.binary, "submit", c.sweep, "--wait", "--no-report", "--out", b.path("out"), "--redis", b.redis)
	if err != nil {
		return 0, err
	}
	id, _, _ := strings.Cut(string(submit.stdout), "\n")
	_, err = measure(ctx, b.binary, "delete", id, "--redis", b.redis)
	return submit.wall.Seconds(), err
}

func (t timing) print() {
	fmt.Printf("| %s | %.3f | %.3f | %.3f | %.0f | %.0f |", t.name, t.run.cpu.Seconds(), t.api.Seconds, t.api.Estimate.Seconds, t.run.peakBytes/1e6, t.api.Estimate.Bytes/1e6)
	for _, column := range otherColumns {
		if seconds, ok := t.others[column]; ok {
			fmt.Printf(" %.2f", seconds)
		}
		fmt.Print(" |")
	}
	fmt.Println()
}

func printRanking(timings []timing) {
	within := func(a, b, factor float64) bool { return a <= factor*b && b <= factor*a }
	timely, sized := 0, 0
	for _, t := range timings {
		if within(t.run.cpu.Seconds(), t.api.Estimate.Seconds, 3) {
			timely++
		}
		if within(t.run.peakBytes, t.api.Estimate.Bytes, 2) {
			sized++
		}
	}
	fmt.Printf("\nOf %d cells, plan's estimate is within 3x in time for %d, and within 2x in memory for %d.\n", len(timings), timely, sized)
	fmt.Println("Slowest against the estimate of their arithmetic:")
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.slowness(), a.slowness()) })
	for _, t := range timings[:min(5, len(timings))] {
		fmt.Printf("  %.1fx  %s\n", t.slowness(), t.name)
	}
}
