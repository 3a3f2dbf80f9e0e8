package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/internal/telemetry"
)

// openResults returns the output folder of a sweep's ID, or of another folder, with
// the rows so far. It is --out, if that is given.
func openResults(c *cli.Context, idOrDir string) (*folder.Folder, error) {
	source, err := os.Stat(idOrDir)
	if isID, _ := regexp.MatchString(`^[0-9a-f]{16}$`, idOrDir); isID && err != nil {
		l, err := openLedger(c)
		if err != nil {
			return nil, err
		}
		defer func() { _ = l.Close() }() // it has only been read from
		return pull(c.Context, l, idOrDir, c.String("out"))
	}
	if err != nil || !source.IsDir() {
		return nil, badInput(fmt.Errorf("%s is neither an output folder nor a sweep's ID; run and submit print those", idOrDir))
	}
	if out, err := os.Stat(cmp.Or(c.String("out"), idOrDir)); err == nil && os.SameFile(source, out) {
		f, err := folder.Open(c.Context, idOrDir, studies)
		return f, folderError(err)
	}
	f, err := folder.Copy(c.Context, idOrDir, c.String("out"), studies)
	return f, folderError(err)
}

// pull writes a sweep of the fleet and its rows so far to dir, or if that is
// empty to the sweep's default folder.
func pull(ctx context.Context, l *ledger.Ledger, id, dir string) (*folder.Folder, error) {
	status, err := l.Status(ctx, id)
	if err != nil {
		return nil, sweepError(err)
	}
	spec, err := l.Spec(ctx, id)
	if err != nil {
		return nil, sweepError(err)
	}
	ctx = telemetry.Under(ctx, status.Trace)
	plan, err := sweep.Restore(ctx, spec, func(hash string) ([]byte, error) { return l.File(ctx, id, hash) }, studies)
	if err != nil {
		return nil, err
	}
	if plan.ID() != id {
		return nil, fmt.Errorf("sweep %s was submitted by a kernsweep with numerics %d; fetch it with that one", id, status.Numerics)
	}
	return collect(ctx, l, plan, cmp.Or(dir, defaultOutput(plan)))
}

// collect brings a plan's folder up to date with the fleet.
func collect(ctx context.Context, l *ledger.Ledger, plan *sweep.Plan, dir string) (*folder.Folder, error) {
	ctx, span := telemetry.Start(ctx, "collect")
	f, err := createFolder(ctx, dir, plan)
	if err != nil {
		return nil, telemetry.End(span, err)
	}
	if err := telemetry.End(span, l.Results(ctx, plan.ID(), f.Append)); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
