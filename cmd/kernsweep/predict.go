package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/internal/sweep"
)

func predictCommand() *cli.Command {
	return &cli.Command{
		Name:      "predict",
		Usage:     "evaluate a saved model at the points of a CSV file",
		ArgsUsage: "MODEL.json POINTS.csv",
		Description: `Prints the points with a column of predictions added, and for a classifier one of
labels. Columns are matched by name. POINTS.csv may be - for the standard input.

Example:
   kernsweep predict results/fit/model.json new.csv > predictions.csv`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "power", Usage: "add the power function, the uncertainty of a Hilbert fit with the square loss"},
		},
		Action: predict,
	}
}

func predict(c *cli.Context) error {
	if err := checkArguments(c, 2, 2); err != nil {
		return err
	}
	predictor, err := loadPredictor(c.Args().Get(0), c.Bool("power"))
	if err != nil {
		return badInput(err)
	}
	path, points := c.Args().Get(1), os.Stdin
	if path != "-" {
		if points, err = os.Open(path); err != nil {
			return badInput(err)
		}
		defer func() { _ = points.Close() }() // it is only read
	}
	tally, err := predictor.Stream(c.Context, c.App.Writer, path, points, c.Bool("power"))
	if _, faulty := errors.AsType[model.PointsError](err); faulty {
		return badInput(err)
	} else if err != nil {
		return err
	}
	if tally.Outside > 0 {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "%d of %d points lie outside the range of the model's data, where it extrapolates\n", tally.Outside, tally.Points)
	}
	if tally.Unknown > 0 {
		return &statusError{exitUnanswered, fmt.Errorf("%d of %d points have an empty cell, because the kernel is undefined there or no digit could be checked", tally.Unknown, tally.Points)}
	}
	return nil
}

func loadPredictor(path string, power bool) (*model.Predictor, error) {
	content, err := sweep.ReadData(path)
	if err != nil {
		return nil, err
	}
	saved, err := model.Decode(path, content)
	if err != nil {
		return nil, err
	}
	predictor, err := model.NewPredictor(saved)
	if err == nil && power && saved.Lambda == nil {
		err = fmt.Errorf("%w; leave out --power", model.ErrNoPower)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return predictor, nil
}
