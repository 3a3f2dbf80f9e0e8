package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/ledger"
)

func cancelCommand() *cli.Command {
	return &cli.Command{
		Name:      "cancel",
		Usage:     "stop a sweep of the fleet, and keep its rows",
		ArgsUsage: "ID",
		Description: `Example:
   kernsweep cancel 3f9a1c07d2b84e65`,
		Flags: redisFlags(),
		Action: observed(connected(1, 1, func(c *cli.Context, l *ledger.Ledger) error {
			if err := l.Cancel(c.Context, c.Args().First()); err != nil {
				return err
			}
			return printState(c, l)
		})),
	}
}

func retryCommand() *cli.Command {
	return &cli.Command{
		Name:      "retry",
		Usage:     "compute a sweep's missing, failed and timed-out rows",
		ArgsUsage: "ID",
		Description: `Example:
   kernsweep retry 3f9a1c07d2b84e65 --timeout 2h`,
		Flags: redisFlags(&cli.DurationFlag{Name: "timeout", Usage: "wait this `TIME` for a task's next row", DefaultText: "as before"}),
		Action: observed(connected(1, 1, func(c *cli.Context, l *ledger.Ledger) error {
			timeout := c.Duration("timeout")
			if c.IsSet("timeout") && timeout <= 0 {
				return badInput(fmt.Errorf("--timeout is %s; give a time above 0, such as 2h", timeout))
			}
			if err := l.Retry(c.Context, c.Args().First(), timeout); err != nil {
				return err
			}
			return printState(c, l)
		})),
	}
}

func deleteCommand() *cli.Command {
	return &cli.Command{
		Name:      "delete",
		Usage:     "remove a sweep, its rows and its data from Redis",
		ArgsUsage: "ID",
		Description: `Nothing expires by itself. Output folders are not touched.

Example:
   kernsweep report 3f9a1c07d2b84e65 && kernsweep delete 3f9a1c07d2b84e65`,
		Flags: redisFlags(),
		Action: observed(connected(1, 1, func(c *cli.Context, l *ledger.Ledger) error {
			if err := l.Delete(c.Context, c.Args().First()); err != nil {
				return err
			}
			_, err := fmt.Fprintln(c.App.Writer, c.Args().First(), "is deleted")
			return err
		})),
	}
}

func printState(c *cli.Context, l *ledger.Ledger) error {
	status, err := l.Status(c.Context, c.Args().First())
	if err == nil {
		_, err = fmt.Fprintf(c.App.Writer, "%s is %s, with %d of %d rows\n", status.ID, status.State, status.RowsDone, status.Rows)
	}
	return err
}
