package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/sweep"
)

func planCommand() *cli.Command {
	return &cli.Command{
		Name:      "plan",
		Usage:     "check a sweep, and print its rows, tasks, time and memory",
		ArgsUsage: "[SWEEP.yaml]",
		Description: `Example:
   kernsweep plan rates.yaml --set 'N=[16, 64, inf]'`,
		Flags:  []cli.Flag{setFlag()},
		Action: printPlan,
	}
}

func setFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "set", Usage: "add or replace a `KEY=VALUE` of the sweep, the value written as in the file"}
}

// loadPlan reads the sweep that a command's argument and its --set flags give.
func loadPlan(c *cli.Context) (*sweep.Plan, error) {
	least := 1
	if c.IsSet("set") {
		least = 0
	}
	if err := checkArguments(c, least, 1); err != nil {
		return nil, err
	}
	plan, err := sweep.Load(c.Context, c.Args().First(), c.StringSlice("set"), studies)
	if err != nil {
		return nil, badInput(err)
	}
	return plan, badInput(plan.CheckMemory(sweep.MaxTaskBytes, "the most that any worker is asked for"))
}

func printPlan(c *cli.Context) error {
	plan, err := loadPlan(c)
	if err != nil {
		return err
	}
	var swept []string
	for _, column := range plan.Columns() {
		if column.Values > 1 && !column.Rule {
			swept = append(swept, fmt.Sprintf("%s (%d)", column.Name, column.Values))
		}
	}
	if swept == nil {
		swept = []string{"nothing"}
	}
	cost := plan.Estimate()
	_, err = fmt.Fprintf(c.App.Writer, `study   %s
swept   %s
rows    %d
tasks   %d
time    about %s on one core
memory  about %s for the largest task
`, plan.Schema().Name, strings.Join(swept, ", "), plan.Rows(), plan.Tasks(), formatSeconds(cost.Seconds), sweep.FormatBytes(cost.Bytes))
	return err
}

// formatSeconds prints an estimate to the two digits that it may have.
func formatSeconds(seconds float64) string {
	amount, name := seconds*1000, "ms"
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{time.Second, "s"}, {time.Minute, "min"}, {time.Hour, "h"}, {24 * time.Hour, "days"}} {
		if seconds >= 2*unit.length.Seconds() {
			amount, name = seconds/unit.length.Seconds(), unit.name
		}
	}
	if amount < 10 {
		return humanize.FtoaWithDigits(max(amount, 0.1), 1) + " " + name
	}
	return fmt.Sprintf("%.0f %s", amount, name)
}
