//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestRunOutlastsFaults(t *testing.T) {
	together(t, map[string]func(*testing.T){
		"killed":         func(t *testing.T) { testRunEnded(t, syscall.SIGKILL, -1) },
		"interrupted":    func(t *testing.T) { testRunEnded(t, syscall.SIGINT, exitUnanswered) },
		"suspended":      testRunSuspended,
		"disk full":      testDiskFull,
		"folder in use":  testFolderInUse,
		"orphaned child": testChildDiesWithParent,
	})
}

// savedTasks returns the drill's tasks that a folder has, as a report shows them.
func savedTasks(s *site, dir string) (saved []string) {
	copied := s.t.TempDir()
	s.run(exitUnanswered, "report", dir, "--out", copied)
	for line := range strings.Lines(string(resultsIn(copied))) {
		if strings.Contains(line, ",ok,") {
			saved = append(saved, strings.Split(line, ",")[1])
		}
	}
	return slices.Compact(saved)
}

// resumes checks that a run computes just the tasks of steady that dir lacks.
func resumes(t *testing.T, dir string) {
	s := newSite(t)
	saved := len(savedTasks(s, dir))
	s.run(0, drillArgs("run", steady, "--out", dir, "--no-report", "--jobs", "4")...)
	if saved == 0 || saved+len(s.solves()) != 300 {
		t.Errorf("%d tasks were saved and %d computed, of 300", saved, len(s.solves()))
	}
	matchesRun(t, dir, steady)
}

func testRunEnded(t *testing.T, signal syscall.Signal, status int) {
	s, out := newSite(t), t.TempDir()
	run := s.start(drillArgs("run", steady, "--out", out, "--jobs", "1")...)
	s.awaitSolves(100)
	run.signal(signal)
	run.exits(status)
	resumes(t, out)
}

func testRunSuspended(t *testing.T) {
	settings := []string{"item=1..2", "sleep=1000", "timeout=3s"}
	s, out := newSite(t), t.TempDir()
	run := s.start(drillArgs("run", settings, "--out", out, "--no-report")...)
	s.awaitSolves(1)
	child := must(os.FindProcess(s.solves()[0].process))
	run.signal(syscall.SIGSTOP)
	_ = child.Signal(syscall.SIGSTOP)
	time.Sleep(4 * time.Second)
	run.signal(syscall.SIGCONT)
	time.Sleep(200 * time.Millisecond)
	_ = child.Signal(syscall.SIGCONT)
	if run.exits(0); len(s.solves()) != 1 {
		t.Errorf("the time spent suspended counted against the task: %v", s.solves())
	}
}

func testDiskFull(t *testing.T) {
	s, out := newSite(t), t.TempDir()
	limited := append([]string{"-c", `ulimit -f 20 && exec "$0" "$@"`, drillProgram}, drillArgs("run", steady, "--out", out)...)
	contains(t, s.startProgram("sh", limited...).exits(exitRunTime).stderr(), "journal.bin", "the rows saved before are safe")
	resumes(t, out)
}

func testFolderInUse(t *testing.T) {
	s, out := newSite(t), t.TempDir()
	s.start(drillArgs("run", []string{"hang=[1]"}, "--out", out)...)
	s.awaitSolves(1)
	before := must(os.ReadFile(filepath.Join(out, "sweep.json")))
	contains(t, s.run(exitBadInput, drillArgs("run", steady, "--out", out)...).stderr(), "in use by another kernsweep")
	if !slices.Equal(before, must(os.ReadFile(filepath.Join(out, "sweep.json")))) {
		t.Error("the second run changed the folder")
	}
}

func testChildDiesWithParent(t *testing.T) {
	s := newSite(t)
	// Every process that inherits the FIFO keeps it from ending.
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	reader := s.startProgram("cat", fifo)
	run := s.startProgram("sh", append([]string{"-c", `exec "$@" 9>"$0"`, fifo, drillProgram}, drillArgs("run", []string{"hang=[1]"})...)...)
	s.awaitSolves(1)
	run.kill()
	reader.exits(0)
}
