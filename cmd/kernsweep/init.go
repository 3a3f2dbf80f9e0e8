package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/suggest"
)

func initCommand() *cli.Command {
	var list strings.Builder
	for _, study := range studies {
		fmt.Fprintf(&list, "   %-14s %s\n", study.Schema().Name, study.Schema().Summary)
	}
	return &cli.Command{
		Name:      "init",
		Usage:     "print a commented starter sweep, for a study or for your data",
		ArgsUsage: "STUDY | DATA.csv --response COLUMN",
		Description: "Studies:\n" + list.String() + `
Examples:
   kernsweep init approximation > rates.yaml
   kernsweep init runs.csv --response y > fit.yaml`,
		Action: printStarter,
	}
}

func printStarter(c *cli.Context) error {
	if err := checkArguments(c, 1, 1); err != nil {
		return err
	}
	name := c.Args().First()
	study, ok := studies.Find(strings.ToLower(name))
	if !ok {
		return badInput(fmt.Errorf("unknown study %q; %s (for a data file, add --response COLUMN)", name, suggest.Instead(name, studies.Names())))
	}
	_, err := fmt.Fprint(c.App.Writer, study.Schema().Starter)
	return err
}
