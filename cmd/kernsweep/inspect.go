package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/report"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "solve one row again, and write its model, its curves and a page",
		ArgsUsage: "DIR ROW",
		Description: `ROW is a number from the row column of results.csv, or best for a fit.

Examples:
   kernsweep inspect results/rates 12
   kernsweep inspect results/fit best --out winner`,
		Flags:  []cli.Flag{&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "the output `DIR`", DefaultText: "row-NUMBER in the sweep's folder"}},
		Action: inspectRow,
	}
}

func inspectRow(c *cli.Context) (err error) {
	if err := checkArguments(c, 2, 2); err != nil {
		return err
	}
	output, err := folder.Open(c.Context, c.Args().First(), studies)
	if err != nil {
		return folderError(err)
	}
	defer func() { err = errors.Join(err, output.Close()) }()
	return conclude(report.Inspect(c.Context, output, c.Args().Get(1), c.String("out")))
}
