//go:build unix

// Bench times kernsweep. Run it from the root of the checkout, on an idle machine:
//
//	go run ./bench peers [-seed N] [NAME...]   against the Python baselines
//	go run ./bench wide [-redis URL] [NAME...] every study and interface, small and large
//	go run ./bench float64                     the baselines' wrong answers on the reference cases
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

// bench is one invocation, with its scratch folder and a fresh build.
type bench struct {
	folder, binary string
	redis          string
	seed           uint64
	filters        []string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 2 && args[0] == solveCommand {
		return solveInProcess(ctx, args[1])
	}
	suites := map[string]func(*bench, context.Context) error{"peers": (*bench).peers, "wide": (*bench).wide, "float64": (*bench).float64Faults}
	if len(args) == 0 || suites[args[0]] == nil {
		return errors.New("usage: go run ./bench peers|wide|float64 [-seed N] [NAME...]")
	}
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	seed := flags.Uint64("seed", 1, "seed of the generated inputs")
	redis := flags.String("redis", "", "`URL` of a Redis with no other workers, to time the fleet too")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "kernsweep-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	b := &bench{folder: folder, binary: filepath.Join(folder, "kernsweep"), redis: *redis, seed: *seed, filters: flags.Args()}
	if _, err := measure(ctx, "env", "CGO_ENABLED=0", "go", "build", "-o", b.binary, "./cmd/kernsweep"); err != nil {
		return err
	}
	return suites[args[0]](b, ctx)
}

func (b *bench) path(name string) string { return filepath.Join(b.folder, name) }

// wants reports whether the command line selects a benchmark.
func (b *bench) wants(name string) bool {
	return len(b.filters) == 0 || slices.ContainsFunc(b.filters, func(filter string) bool { return strings.Contains(name, filter) })
}

// runSweep times the whole process on one core, in a fresh output folder.
func (b *bench) runSweep(ctx context.Context, sweep string) (usage, error) {
	if err := os.RemoveAll(b.path("out")); err != nil {
		return usage{}, err
	}
	return measure(ctx, b.binary, "run", sweep, "--out", b.path("out"), "--jobs", "1", "--no-report")
}
