package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kernsweep/kernsweep/internal/suggest"
)

// flagsFirst moves a command's flags before its arguments, because cli stops
// reading flags at the first argument.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 3 || app.Command(args[1]) == nil || args[len(args)-1] == "--generate-bash-completion" {
		return args
	}
	ordered, positional := slices.Clone(args[:2]), []string{"--"}
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		switch word := rest[0]; {
		case word == "--":
			return slices.Concat(ordered, positional, rest[1:])
		case len(word) < 2 || word[0] != '-':
			positional = append(positional, word)
		case !takesValue(app.Command(args[1]), strings.TrimLeft(word, "-")):
			ordered = append(ordered, word)
		case len(rest) == 1:
			return append(ordered, word) // cli says that its value is missing
		default:
			ordered, rest = append(ordered, word, rest[1]), rest[1:]
		}
	}
	if slices.Contains(ordered, "--help") || slices.Contains(ordered, "-h") {
		return []string{args[0], args[1], "--help"}
	}
	return append(ordered, positional...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		described, ok := flag.(cli.DocGenerationFlag)
		return ok && described.TakesValue() && slices.Contains(flag.Names(), name)
	})
}

func usageError(c *cli.Context, err error, _ bool) error {
	unknown, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !ok {
		return badInput(fmt.Errorf("%w; see `%s --help`", err, c.Command.HelpName))
	}
	var names []string
	for _, flag := range c.Command.VisibleFlags() {
		names = append(names, "--"+flag.Names()[0])
	}
	return badInput(fmt.Errorf("`%s` has no option --%s; %s", c.Command.HelpName, unknown, suggest.Instead("--"+unknown, names)))
}

// checkArguments refuses too few or too many arguments.
func checkArguments(c *cli.Context, least, most int) error {
	if c.NArg() >= least && c.NArg() <= most {
		return nil
	}
	return badInput(fmt.Errorf("usage: %s %s; see `%[1]s --help`", c.Command.HelpName, c.Command.ArgsUsage))
}
