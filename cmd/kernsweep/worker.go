package main

import (
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/machine"
	"github.com/kernsweep/kernsweep/worker"
)

const jobsPerThread = 8

func workerCommand() *cli.Command {
	return &cli.Command{
		Name:  "worker",
		Usage: "compute the fleet's tasks, until stopped",
		Description: `A worker needs Redis and nothing else: no files, and no disk shared with others.
SIGTERM or Ctrl-C hands its work back at once.

Example:
   kernsweep worker --redis redis://queue.example.org:6379 --exit-when-idle 5m`,
		Flags: redisFlags(jobsFlag(),
			&cli.StringFlag{Name: "memory", Usage: "let running tasks use this `SIZE` together, such as 8GiB", DefaultText: "90% of the machine's or container's"},
			&cli.StringFlag{Name: "listen", Usage: "serve /healthz, /readyz and /metrics at `HOST:PORT`"},
			&cli.DurationFlag{Name: "exit-when-idle", Usage: "stop after this `TIME` without work, such as 5m", DefaultText: "never"}),
		Action: observed(serveTasks),
	}
}

func workerMemory(c *cli.Context) (int64, error) {
	const least = 1 << 20
	if !c.IsSet("memory") {
		total, err := machine.Memory()
		return total / 10 * 9, err
	}
	bytes, err := humanize.ParseBytes(c.String("memory"))
	if err != nil || bytes < least || bytes > math.MaxInt64/2 {
		return 0, badInput(fmt.Errorf("--memory is %q; give a size of at least 1MiB with its unit, such as 512MiB or 8GiB", c.String("memory")))
	}
	return int64(bytes), nil
}

func serveTasks(c *cli.Context) error {
	maxIdle := c.Duration("exit-when-idle")
	if c.IsSet("exit-when-idle") && maxIdle <= 0 {
		return badInput(fmt.Errorf("--exit-when-idle is %s; give a time above 0, such as 5m", maxIdle))
	}
	memory, err := workerMemory(c)
	if err != nil {
		return err
	}
	pool, err := newPool(c, memory)
	if err != nil {
		return err
	}
	defer pool.Close()
	// The children compute. This process passes messages on, and more threads would only wake each other.
	runtime.GOMAXPROCS(1 + c.Int("jobs")/jobsPerThread)
	return connected(0, 0, func(c *cli.Context, l *ledger.Ledger) error {
		member := worker.NewMember(pool, l)
		if c.IsSet("listen") {
			listener, err := net.Listen("tcp", c.String("listen"))
			if err != nil {
				return fmt.Errorf("--listen: %w; give a free HOST:PORT, such as 127.0.0.1:9090", err)
			}
			slog.Info("listening", "address", listener.Addr().String())
			server := &http.Server{Handler: member.Handler(), ReadHeaderTimeout: 10 * time.Second}
			go func() { _ = server.Serve(listener) }() // it ends with Close
			defer func() { _ = server.Close() }()
		}
		return member.Serve(c.Context, maxIdle)
	})(c)
}
