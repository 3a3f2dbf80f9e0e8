package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/suggest"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks/fit"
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
		Flags:  []cli.Flag{&cli.StringFlag{Name: "response", Usage: "the `COLUMN` of DATA.csv to predict"}},
		Action: printStarter,
	}
}

func printStarter(c *cli.Context) error {
	if err := checkArguments(c, 1, 1); err != nil {
		return err
	}
	name := c.Args().First()
	if c.IsSet("response") {
		return printSuggestion(c, name)
	}
	study, ok := studies.Find(strings.ToLower(name))
	if file, err := os.Stat(name); !ok && err == nil && !file.IsDir() {
		return badInput(fmt.Errorf("name the column of %s to predict, as in: kernsweep init %[1]s --response y", name))
	}
	if !ok {
		return badInput(fmt.Errorf("unknown study %q; %s (for a data file, add --response COLUMN)", name, suggest.Instead(name, studies.Names())))
	}
	_, err := fmt.Fprint(c.App.Writer, study.Schema().Starter)
	return err
}

func printSuggestion(c *cli.Context, path string) error {
	content, err := sweep.ReadData(path)
	if err != nil {
		return badInput(err)
	}
	starter, err := fit.Suggest(path, content, c.String("response"))
	if err != nil {
		return badInput(err)
	}
	_, err = fmt.Fprint(c.App.Writer, starter)
	return err
}
