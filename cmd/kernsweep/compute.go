package main

import (
	"fmt"
	"runtime"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/build"
	"github.com/kernsweep/kernsweep/internal/telemetry"
	"github.com/kernsweep/kernsweep/worker"
)

// computeCommand is what run and worker start their child processes with.
func computeCommand() *cli.Command {
	return &cli.Command{
		Name:   worker.ChildCommand,
		Hidden: true,
		Action: func(*cli.Context) error {
			worker.Compute(studies)
			return nil
		},
	}
}

const mostJobs = 4096

func jobsFlag() cli.Flag {
	return &cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "use `N` cores", Value: runtime.GOMAXPROCS(0), DefaultText: "all"}
}

// newPool returns a pool of as many jobs as --jobs says.
func newPool(c *cli.Context, memory int64) (*worker.Pool, error) {
	jobs := c.Int("jobs")
	if jobs < 1 || jobs > mostJobs {
		return nil, badInput(fmt.Errorf("--jobs is %d, but it must be from 1 to %d; leave it out to use every core", jobs, mostJobs))
	}
	return worker.NewPool(worker.Options{Jobs: jobs, Memory: memory, Build: build.Version()}), nil
}

// observed runs an action with logs and traces set up.
func observed(action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := telemetry.SetUpLogs(); err != nil {
			return badInput(err)
		}
		flush, err := telemetry.SetUpTraces(c.Context, build.Version())
		if err != nil {
			return badInput(err)
		}
		defer flush()
		return action(c)
	}
}
