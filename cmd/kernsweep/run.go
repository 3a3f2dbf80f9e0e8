package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/build"
	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/machine"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/internal/telemetry"
	"github.com/kernsweep/kernsweep/scheduler"
	"github.com/kernsweep/kernsweep/worker"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "compute a sweep on this machine, and write its results and report",
		ArgsUsage: "[SWEEP.yaml]",
		Description: `Run again, it computes only the rows that the output folder lacks: after an
interruption, after failures, or for a wider sweep.

Example:
   kernsweep run rates.yaml --out results/rates`,
		Flags:  []cli.Flag{setFlag(), outFlag(), jobsFlag(), noReportFlag()},
		Action: observed(runSweep),
	}
}

func outFlag() cli.Flag {
	return &cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "the output `DIR`", DefaultText: "results/NAME"}
}

func noReportFlag() cli.Flag {
	return &cli.BoolFlag{Name: "no-report", Usage: "leave out the page and its figures", DisableDefaultText: true}
}

// outputPath is --out, or else the plan's default folder.
func outputPath(c *cli.Context, plan *sweep.Plan) string {
	return cmp.Or(c.String("out"), defaultOutput(plan))
}

func defaultOutput(plan *sweep.Plan) string { return filepath.Join("results", plan.FolderName()) }

// createFolder makes dir the folder of a plan, under ctx's trace.
func createFolder(ctx context.Context, dir string, plan *sweep.Plan) (*folder.Folder, error) {
	provenance := folder.Provenance{Build: build.Description(), Created: time.Now().UTC().Truncate(time.Second), Trace: telemetry.TraceID(ctx)}
	f, err := folder.Create(dir, plan, provenance)
	return f, folderError(err)
}

// folderError marks a folder that cannot be used as bad input.
func folderError(err error) error {
	if _, refused := errors.AsType[folder.RefusedError](err); refused {
		return badInput(err)
	}
	return err
}

func runSweep(c *cli.Context) (err error) {
	memory, err := machine.Memory()
	if err != nil {
		return err
	}
	pool, err := newPool(c, memory)
	if err != nil {
		return err
	}
	defer pool.Close()
	pool.Warm()

	ctx, span := telemetry.Start(c.Context, "run")
	defer func() { err = telemetry.End(span, err) }()
	plan, err := loadPlan(c)
	if err != nil {
		return err
	}
	if err := plan.CheckMemory(float64(memory), "this machine's (a fleet may have a larger one)"); err != nil {
		return badInput(err)
	}
	f, err := createFolder(ctx, outputPath(c, plan), plan)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()

	err = computeMissing(ctx, c, pool, f)
	pool.Close()
	if ctx.Err() != nil {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "interrupted; the finished rows are saved, and the same command resumes from them")
		return writeOutput(context.WithoutCancel(ctx), f, false)
	} else if err != nil {
		return err
	}
	return writeOutput(ctx, f, !c.Bool("no-report"))
}

func computeMissing(ctx context.Context, c *cli.Context, pool *worker.Pool, f *folder.Folder) error {
	plan := f.Plan()
	todo := scheduler.Cut(plan, func(row int) bool { return f.Status(row).Final() })
	printReused(c, plan.Rows()-todo.Rows, plan.Rows(), f.Path())
	bar := newProgress(c.App.ErrWriter, todo.Rows)
	defer bar.clear()
	return scheduler.RunLocal(ctx, todo.Batches, c.Int("jobs"), pool.Local(plan, func(records []journal.Record) error {
		if err := f.Append(records); err != nil {
			return err
		}
		bar.add(journal.CountRows(records))
		return nil
	}))
}

func printReused(c *cli.Context, reused, rows int, source string) {
	if reused > 0 {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "reused %d of %d rows from %s; %d to compute\n", reused, rows, source, rows-reused)
	}
}
