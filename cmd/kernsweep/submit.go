package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/internal/telemetry"
	"github.com/kernsweep/kernsweep/scheduler"
)

// stallPatience is how long a sweep may stall before submit --wait says why.
const stallPatience = time.Second

func submitCommand() *cli.Command {
	return &cli.Command{
		Name:      "submit",
		Usage:     "hand a sweep to the fleet, and print its ID",
		ArgsUsage: "[SWEEP.yaml]",
		Description: `The fleet computes the rows that the output folder lacks. The same sweep always
gets the same ID, so submitting it again only resumes it.

Example:
   kernsweep submit rates.yaml --wait`,
		Flags: redisFlags(setFlag(), outFlag(),
			&cli.StringFlag{Name: "priority", Usage: "normal, or high to go before every normal sweep", DefaultText: string(ledger.Normal)},
			&cli.BoolFlag{Name: "wait", Usage: "follow the sweep, and write the output folder at its end", DisableDefaultText: true},
			noReportFlag()),
		Action: observed(submitSweep),
	}
}

func submitSweep(c *cli.Context) (err error) {
	priority := ledger.Priority(c.String("priority"))
	if priority != "" && priority != ledger.Normal && priority != ledger.High {
		return badInput(fmt.Errorf("--priority is %q; use %s or %s", priority, ledger.Normal, ledger.High))
	}
	plan, err := loadPlan(c)
	if err != nil {
		return err
	}
	l, err := openLedger(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	dir := outputPath(c, plan)
	if c.Bool("wait") {
		if err := folder.Check(dir); err != nil {
			return folderError(err)
		}
	}
	status, err := scheduler.Submit(c.Context, l, plan, dir, priority)
	if err != nil {
		return folderError(err)
	}
	if _, err := fmt.Fprintln(c.App.Writer, status.ID); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(c.App.ErrWriter, "%d rows in %d tasks, %d rows done; trace %s\n", status.Rows, status.Tasks, status.RowsDone, status.TraceID)
	printReused(c, status.RowsReused, status.Rows, "the output folder")
	if c.Bool("wait") {
		return waitAndWrite(telemetry.Under(c.Context, status.Trace), c, l, plan, dir)
	}
	if status.Stalled != "" {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "waiting:", status.Stalled)
	}
	return nil
}

func waitAndWrite(ctx context.Context, c *cli.Context, l *ledger.Ledger, plan *sweep.Plan, dir string) (err error) {
	status, err := follow(ctx, c, l, plan)
	if ctx.Err() != nil {
		return &statusError{exitUnanswered, fmt.Errorf("stopped waiting, but the fleet goes on; `kernsweep report %s` fetches the rows", plan.ID())}
	} else if err != nil {
		return err
	}
	if status.State == ledger.Cancelled {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "the sweep was cancelled; `kernsweep retry %s` resumes it\n", plan.ID())
	}
	f, err := ledger.Outlast(ctx, func() (*folder.Folder, error) { return collect(ctx, l, plan, dir) })
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	return writeOutput(ctx, f, !c.Bool("no-report"))
}

func follow(ctx context.Context, c *cli.Context, l *ledger.Ledger, plan *sweep.Plan) (ledger.Status, error) {
	bar := newProgress(c.App.ErrWriter, plan.Rows())
	defer bar.clear()
	var done int
	var told string
	moving := time.Now()
	return scheduler.Follow(ctx, l, plan.ID(), func(status ledger.Status) error {
		bar.add(status.RowsDone - done)
		done = status.RowsDone
		if status.Stalled == "" {
			moving, told = time.Now(), ""
		} else if status.Stalled != told && time.Since(moving) > stallPatience {
			told = status.Stalled
			bar.print("waiting: " + told)
		}
		return nil
	})
}
