//go:build unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/approximation"
	"github.com/kernsweep/kernsweep/tasks/density"
	"github.com/kernsweep/kernsweep/tasks/fit"
	"github.com/kernsweep/kernsweep/tasks/interpolation"
	"github.com/kernsweep/kernsweep/tasks/sequence"
)

// solveCommand is how bench starts itself to call the studies from Go, in a
// process whose caches are cold.
const solveCommand = "solve"

var studies = tasks.Registry{
	approximation.Study{},
	interpolation.Study{},
	density.Study{},
	sequence.Study{},
	fit.Study{},
}

// solved is the time spent in Study.Solve, beside the plan's estimate.
type solved struct {
	Seconds  float64
	Estimate tasks.Cost
}

func solveInProcess(ctx context.Context, path string) error {
	plan, err := sweep.Load(ctx, path, nil, studies)
	if err != nil {
		return err
	}
	start := time.Now()
	for task := range plan.Tasks() {
		if err := plan.Study().Solve(ctx, plan.Params(plan.Task(task)), func(int, tasks.Answer) {}); err != nil {
			return err
		}
	}
	return json.NewEncoder(os.Stdout).Encode(solved{Seconds: time.Since(start).Seconds(), Estimate: plan.Estimate()})
}
