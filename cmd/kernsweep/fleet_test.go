//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/kernsweep/kernsweep/internal/drill"
	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/redistest"
)

// patience only keeps a broken test from hanging: no test judges speed.
const patience = 3 * time.Minute

// together runs subtests all at once, however few the cores: they mostly wait.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	t.Parallel()
	var group sync.WaitGroup
	for name, test := range tests {
		group.Go(func() { t.Run(name, test) })
	}
	group.Wait()
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// drillArgs is a command on the drill with the given settings.
func drillArgs(command string, settings []string, flags ...string) []string {
	args := []string{command, "--set", "study=drill"}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	return append(args, flags...)
}

// site starts real processes, each in an empty folder of its own.
type site struct {
	t   testing.TB
	env []string
	log string
}

func newSite(t testing.TB) *site {
	s := &site{t: t, log: filepath.Join(t.TempDir(), "solves")}
	// The socket does not exist, so no command finds a Redis that is not the test's.
	s.env = []string{"PATH=" + os.Getenv("PATH"), drill.LogVariable + "=" + s.log, "KERNSWEEP_REDIS=unix://" + s.log + ".sock"}
	return s
}

type process struct {
	t       testing.TB
	command *exec.Cmd
	ended   chan struct{}
	outputs [2]string
}

func (s *site) start(args ...string) *process { return s.startProgram(drillProgram, args...) }

func (s *site) startProgram(program string, args ...string) *process {
	s.t.Helper()
	p := &process{t: s.t, command: exec.Command(program, args...), ended: make(chan struct{})}
	logs := s.t.TempDir()
	stdout, stderr := must(os.Create(filepath.Join(logs, "stdout"))), must(os.Create(filepath.Join(logs, "stderr")))
	p.outputs = [2]string{stdout.Name(), stderr.Name()}
	p.command.Dir, p.command.Env, p.command.Stdout, p.command.Stderr = s.t.TempDir(), s.env, stdout, stderr
	if err := errors.Join(p.command.Start(), stdout.Close(), stderr.Close()); err != nil {
		s.t.Fatal(err)
	}
	go func() {
		_ = p.command.Wait() // its status is read later
		close(p.ended)
	}()
	s.t.Cleanup(func() {
		if p.kill(); s.t.Failed() {
			s.t.Logf("%v wrote:\n%s", args, p.stderr())
		}
	})
	return p
}

// run runs a command that must end with the given status.
func (s *site) run(status int, args ...string) *process {
	s.t.Helper()
	return s.start(args...).exits(status)
}

func (p *process) exits(status int) *process {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("%v does not end", p.command.Args)
	}
	if got := p.command.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%v ended with status %d, want %d", p.command.Args, got, status)
	}
	return p
}

func (p *process) stdout() string { return string(must(os.ReadFile(p.outputs[0]))) }
func (p *process) stderr() string { return string(must(os.ReadFile(p.outputs[1]))) }

func (p *process) says(text string) {
	p.t.Helper()
	eventually(p.t, "it says "+text, func() bool { return strings.Contains(p.stderr(), text) })
}

func (p *process) signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) } // it may have ended

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.ended
}

// solve is a line of the drill's log.
type solve struct{ task, process int }

func (s *site) solves() (solves []solve) {
	text, _ := os.ReadFile(s.log) // there is none before the first solve
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); strings.HasSuffix(line, "\n") {
			solves = append(solves, solve{must(strconv.Atoi(words[0])), must(strconv.Atoi(words[1]))})
		}
	}
	return solves
}

func (s *site) awaitSolves(count int) {
	s.t.Helper()
	eventually(s.t, "tasks are started", func() bool { return len(s.solves()) >= count })
}

func resultsIn(dir string) []byte { return must(os.ReadFile(filepath.Join(dir, "results.csv"))) }

// matchesRun checks a folder against that of an undisturbed run.
func matchesRun(t testing.TB, dir string, settings []string) {
	t.Helper()
	calm := t.TempDir()
	newSite(t).run(0, drillArgs("run", settings, "--out", calm, "--no-report", "--jobs", "6")...)
	if got, want := resultsIn(dir), resultsIn(calm); !bytes.Equal(got, want) {
		t.Errorf("results.csv differs from an undisturbed run's:\n%.2000s\nwant\n%.2000s", got, want)
	}
}

// fleet is a site with a Redis of its own.
type fleet struct {
	*site
	server *redistest.Server
	ledger *ledger.Ledger
}

func newFleet(t testing.TB, redisArgs ...string) *fleet {
	f := &fleet{site: newSite(t), server: redistest.Start(t, redisArgs...)}
	f.connect(ledger.Address{URL: f.server.URL})
	return f
}

// connect points the fleet's later commands, and the test itself, at an address.
func (f *fleet) connect(address ledger.Address) {
	f.env = append(slices.Clip(f.env), "KERNSWEEP_REDIS="+address.URL, "KERNSWEEP_REDIS_CA="+address.CA)
	l := must(ledger.Open(f.t.Context(), address))
	f.t.Cleanup(func() { _ = l.Close() })
	f.ledger = l
}

func (f *fleet) worker(flags ...string) *process {
	return f.start(append([]string{"worker", "--jobs", "1"}, flags...)...)
}

func (f *fleet) submit(settings []string, flags ...string) (id string) {
	f.t.Helper()
	return strings.TrimSuffix(f.run(0, drillArgs("submit", settings, flags...)...).stdout(), "\n")
}

func (f *fleet) status(id string) ledger.Status {
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	return must(ledger.Outlast(ctx, func() (ledger.Status, error) { return f.ledger.Status(ctx, id) }))
}

func (f *fleet) awaitDone(id string) ledger.Status {
	f.t.Helper()
	eventually(f.t, "the sweep is done", func() bool { return f.status(id).State == ledger.Done })
	return f.status(id)
}

// finishes checks that a sweep ends with every row, counted once, as a run has it.
func (f *fleet) finishes(id string, settings []string) {
	f.t.Helper()
	if status := f.awaitDone(id); status.RowsDone != status.Rows || status.TasksDone != status.Tasks {
		f.t.Errorf("the counts are off: %+v", status)
	}
	out := f.t.TempDir()
	f.run(0, drillArgs("submit", settings, "--wait", "--no-report", "--out", out)...)
	matchesRun(f.t, out, settings)
}
