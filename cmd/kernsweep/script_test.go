package main

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kernsweep/kernsweep/internal/drill"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kernsweep": main, drillProgram: mainWithDrill})
}

// drillProgram is kernsweep with a study whose rows misbehave on request.
const drillProgram = "kernsweep-drill"

func mainWithDrill() {
	studies = append(studies, drill.Study{})
	main()
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a program that must end with the given status: `exits 2 kernsweep plan bad.yaml`.
func exits(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		script.Fatalf("usage: exits STATUS PROGRAM [ARGUMENTS]")
	}
	err, status := script.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}
