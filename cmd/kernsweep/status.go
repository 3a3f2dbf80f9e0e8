package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/ledger"
)

const clearScreen = "\x1b[H\x1b[2J"

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "show a sweep's progress, or all sweeps and workers",
		ArgsUsage: "[ID]",
		Description: `Example:
   kernsweep status 3f9a1c07d2b84e65 --watch`,
		Flags: redisFlags(
			&cli.BoolFlag{Name: "watch", Usage: "show it every second, until the sweep stops", DisableDefaultText: true},
			&cli.BoolFlag{Name: "json", Usage: "print JSON, one object a line", DisableDefaultText: true}),
		Action: observed(connected(0, 1, watchStatus)),
	}
}

func watchStatus(c *cli.Context, l *ledger.Ledger) error {
	var screen bytes.Buffer
	look := func() (bool, error) { return writeStatus(&screen, c, l) }
	for moving, err := look(); c.Err() == nil; moving, err = ledger.Outlast(c.Context, look) {
		if err != nil {
			return err
		}
		if _, err := screen.WriteTo(c.App.Writer); err != nil || !moving || !c.Bool("watch") {
			return err
		}
		select {
		case <-c.Done():
		case <-time.After(ledger.Pulse):
		}
		if !c.Bool("json") && isTerminal(c.App.Writer) {
			screen.WriteString(clearScreen)
		} else if !c.Bool("json") {
			screen.WriteString("\n")
		}
	}
	return nil
}

// writeStatus reports whether what it wrote may yet change.
func writeStatus(w io.Writer, c *cli.Context, l *ledger.Ledger) (moving bool, err error) {
	if !c.Args().Present() {
		overview, err := l.Overview(c.Context)
		if err != nil {
			return false, err
		}
		return true, writeAs(w, c, overview, overviewLines)
	}
	status, err := l.Status(c.Context, c.Args().First())
	if err != nil {
		return false, err
	}
	return status.State == ledger.Running, writeAs(w, c, status, statusLines)
}

// writeAs writes a value as JSON, or as lines with their tabs aligned.
func writeAs[T any](w io.Writer, c *cli.Context, value T, lines func(T) []string) error {
	if c.Bool("json") {
		return json.NewEncoder(w).Encode(value)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(lines(value), "\n")); err != nil {
		return err
	}
	return table.Flush()
}

// printable keeps a user's text from steering the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

func statusLines(s ledger.Status) []string {
	lines := []string{
		fmt.Sprintf("sweep\t%s  %s (%s)", s.ID, printable(s.Name), s.Study),
		fmt.Sprintf("state\t%s, %s priority", s.State, s.Priority),
		fmt.Sprintf("rows\t%d of %d (%d%%)%s", s.RowsDone, s.Rows, 100*s.RowsDone/s.Rows, remarks(s)),
		fmt.Sprintf("tasks\t%d of %d", s.TasksDone, s.Tasks),
		"rate\t" + rate(s) + " rows/s",
	}
	if s.State == ledger.Running {
		lines = append(lines, "time left\t"+timeLeft(s), fmt.Sprintf("workers\t%d, with %d jobs on this sweep", s.Workers, s.Jobs))
	}
	if s.Stalled != "" {
		lines = append(lines, "waiting\t"+s.Stalled)
	}
	for _, failure := range s.Failures {
		lines = append(lines, fmt.Sprintf("%s\trow %d: %s", failure.Status, failure.Row, printable(failure.Note)))
	}
	return append(lines, "trace\t"+s.TraceID)
}

func remarks(s ledger.Status) (text string) {
	for _, kind := range []struct {
		rows int
		name string
	}{{s.RowsReused, "reused"}, {s.RowsImprecise, "imprecise"}, {s.RowsFailed, "failed"}, {s.RowsTimedOut, "timed out"}} {
		if kind.rows > 0 {
			text += fmt.Sprintf(", %d %s", kind.rows, kind.name)
		}
	}
	return text
}

func rate(s ledger.Status) string {
	if s.Rate < 100 {
		return strconv.FormatFloat(s.Rate, 'g', 3, 64)
	}
	return strconv.Itoa(int(s.Rate))
}

func timeLeft(s ledger.Status) string {
	switch {
	case s.State != ledger.Running:
		return "-"
	case s.SecondsLeft == nil:
		return "unknown"
	}
	return "about " + formatSeconds(*s.SecondsLeft)
}

func overviewLines(o ledger.Overview) []string {
	lines := []string{"no sweeps"}
	if len(o.Sweeps) > 0 {
		lines[0] = "SWEEP\tNAME\tSTATE\tROWS\tFAILED\tROWS/S\tTIME LEFT"
	}
	var stalls []string
	for _, s := range o.Sweeps {
		lines = append(lines, fmt.Sprintf("%s\t%s\t%s\t%d/%d\t%d\t%s\t%s",
			s.ID, printable(s.Name), s.State, s.RowsDone, s.Rows, s.RowsFailed+s.RowsTimedOut, rate(s), timeLeft(s)))
		if s.Stalled != "" {
			stalls = append(stalls, s.ID+" is waiting: "+s.Stalled)
		}
	}
	lines = append(append(lines, stalls...), "")
	if len(o.Workers) == 0 {
		return append(lines, "no workers")
	}
	lines = append(lines, "WORKER\tBUSY\tMEMORY\tROWS\tBUILD")
	for _, w := range o.Workers {
		lines = append(lines, fmt.Sprintf("%s\t%d/%d\t%s\t%d\t%s", printable(w.Name), w.Busy, w.Jobs, humanize.IBytes(uint64(w.Memory)), w.RowsDone, printable(w.Build)))
	}
	return lines
}
