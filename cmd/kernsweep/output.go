package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/report"
	"github.com/kernsweep/kernsweep/internal/telemetry"
)

const largeTable = 250_000

// writeOutput ends a run: it writes the folder's results and prints their summary.
func writeOutput(ctx context.Context, output *folder.Folder, page bool) error {
	return writeView(ctx, output, report.Options{NoPage: !page})
}

func writeView(ctx context.Context, output *folder.Folder, options report.Options) error {
	// A large table is most of the heap and has few pointers, so collecting often is cheap.
	if output.Plan().Rows() > largeTable {
		debug.SetGCPercent(25)
	}
	ctx, span := telemetry.Start(ctx, "report")
	summary, err := report.Write(ctx, output, options)
	return conclude(summary, telemetry.End(span, err))
}

// conclude prints the summary of what was written, and gives the exit status.
func conclude(summary report.Summary, err error) error {
	if _, unsuited := errors.AsType[report.InputError](err); unsuited {
		return badInput(err)
	}
	if len(summary.Files) > 0 {
		err = errors.Join(err, summary.Print(os.Stdout))
	}
	if rows, unanswered := summary.Count(); err == nil && unanswered > 0 {
		return &statusError{exitUnanswered, fmt.Errorf("unanswered rows: %d of %d; the status and note columns say why", unanswered, rows)}
	}
	return folderError(err)
}
