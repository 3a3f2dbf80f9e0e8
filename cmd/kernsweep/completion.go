package main

import (
	"fmt"

	"github.com/urfave/cli/v2"
)

// bashCompletion asks the program for its commands and options, and leaves file names to the shell.
const bashCompletion = `_kernsweep() {
  local current=${COMP_WORDS[COMP_CWORD]} words
  if [ "$COMP_CWORD" -eq 1 ]; then
    words=$(SHELL=bash kernsweep --generate-bash-completion)
  elif [[ $current == -* ]]; then
    words=$(SHELL=bash kernsweep "${COMP_WORDS[1]}" - --generate-bash-completion 2>/dev/null)
  fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _kernsweep kernsweep
`

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and options in your shell",
		ArgsUsage: "bash | zsh | fish",
		Description: `Example:
   source <(kernsweep completion bash)`,
		Action: printCompletion,
	}
}

func printCompletion(c *cli.Context) (err error) {
	script := bashCompletion
	switch c.Args().First() {
	case "bash":
	case "zsh":
		script = "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" + script
	case "fish":
		script, err = c.App.ToFishCompletion()
	default:
		err = badInput(fmt.Errorf("name a shell: kernsweep completion %s", c.Command.ArgsUsage))
	}
	if err == nil {
		_, err = fmt.Fprint(c.App.Writer, script)
	}
	return err
}
