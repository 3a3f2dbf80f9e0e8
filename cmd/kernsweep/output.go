package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/report"
)

// writeOutput ends a run: it writes the folder's results and prints their summary.
func writeOutput(ctx context.Context, output *folder.Folder, page bool) error {
	return conclude(report.Write(ctx, output, report.Options{NoPage: !page}))
}

// conclude prints the summary of what was written, and gives the exit status.
func conclude(summary report.Summary, err error) error {
	_, unsuited := errors.AsType[report.InputError](err)
	if _, refused := errors.AsType[folder.RefusedError](err); refused || unsuited {
		return badInput(err)
	}
	if len(summary.Files) > 0 {
		err = errors.Join(err, summary.Print(os.Stdout))
	}
	if rows, unanswered := summary.Count(); err == nil && unanswered > 0 {
		return &statusError{exitUnanswered, fmt.Errorf("unanswered rows: %d of %d; the status and note columns say why", unanswered, rows)}
	}
	return err
}
