package main

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/report"
	"github.com/kernsweep/kernsweep/tasks/view"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "write the results, figures and page of the rows so far",
		ArgsUsage: "ID | DIR",
		Description: `It computes no row. A view changes the page and its figures; results.csv keeps every row.

Examples:
   kernsweep report results/rates
   kernsweep report results/rates --x N --y error --by sigma --where 'R == 1e10'`,
		Flags: redisFlags(
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "the output `DIR`", DefaultText: "the folder itself, or results/NAME"},
			&cli.StringFlag{Name: "x", Usage: "add a figure against this `COLUMN`"},
			&cli.StringSliceFlag{Name: "y", Usage: "add a figure of these `COLUMNS`, separated by commas"},
			&cli.StringSliceFlag{Name: "by", Usage: "draw a curve for each value of one or two `KEYS`"},
			&cli.StringFlag{Name: "where", Usage: "show only the rows that meet a `CONDITION` on any of their columns"},
			&cli.BoolFlag{Name: "log10", Usage: "add log10 columns, for tools that read 1e-400 as 0", DisableDefaultText: true},
		),
		Action: observed(writeReport),
	}
}

func writeReport(c *cli.Context) (err error) {
	if err := checkArguments(c, 1, 1); err != nil {
		return err
	}
	output, err := openResults(c, c.Args().First())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, output.Close()) }()
	names := func(flag string) []string {
		return strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice(flag), " "), ",", " "))
	}
	return writeView(c.Context, output, report.Options{
		Log10: c.Bool("log10"),
		Where: c.String("where"),
		View:  view.Choice{X: c.String("x"), Y: names("y"), By: names("by")},
	})
}
