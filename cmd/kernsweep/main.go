// Kernsweep runs sweeps of kernel approximation problems, on one machine or on
// a Redis fleet, and checks every digit that it prints.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/build"
	"github.com/kernsweep/kernsweep/internal/suggest"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	app := newApp()
	err := app.RunContext(ctx, flagsFirst(app, os.Args))
	if err != nil && err.Error() != "" {
		fmt.Fprintln(os.Stderr, "kernsweep:", err)
	}
	os.Exit(exitStatus(err))
}

func newApp() *cli.App {
	app := &cli.App{
		Name:      "kernsweep",
		Usage:     "sweeps of kernel approximation problems, with every printed digit checked",
		UsageText: "kernsweep COMMAND [ARGUMENTS] [OPTIONS]",
		Description: `To begin:
   kernsweep init approximation > rates.yaml
   kernsweep run rates.yaml

Exit status: 0 every row is answered, 1 a run-time error, 2 bad input (nothing
started), 3 some row is imprecise, timed out, failed or pending.`,
		Version: build.Description(),
		Commands: []*cli.Command{
			initCommand(),
			planCommand(),
			runCommand(),
			reportCommand(),
			inspectCommand(),
			predictCommand(),
			submitCommand(),
			workerCommand(),
			statusCommand(),
			serveCommand(),
			cancelCommand(),
			retryCommand(),
			deleteCommand(),
			computeCommand(),
			completionCommand(),
		},
		Before:                    func(*cli.Context) error { return badInput(build.Check()) },
		Action:                    unknownCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true
	}
	return app
}

func unknownCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowAppHelp(c)
	}
	var names []string
	for _, command := range c.App.VisibleCommands() {
		names = append(names, command.Name)
	}
	return badInput(fmt.Errorf("unknown command %q; %s", c.Args().First(), suggest.Instead(c.Args().First(), names)))
}
