package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/report"
	"github.com/kernsweep/kernsweep/internal/telemetry"
)

// writeOutput ends a run: it writes the folder's results and prints their summary.
func writeOutput(ctx context.Context, output *folder.Folder, page bool) error {
	return writeView(ctx, output, report.Options{NoPage: !page})
}

func writeView(ctx context.Context, output *folder.Folder, options report.Options) error {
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
