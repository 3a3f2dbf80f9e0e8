package worker

import (
	"time"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

// ChildCommand is the argument with which a pool starts its own program as a
// child. The program must then call Compute.
const ChildCommand = "compute"

// order is a message from a pool to a child, in gob on its standard input.
type order struct {
	Work *work
	// File answers a wantsFile event, if HasFile is set.
	File    []byte
	HasFile bool
	// Cores, if set, is how many cores the child may use from now on.
	Cores int
}

// work asks a child for the tasks of a batch.
type work struct {
	Sweep string
	// Spec is left out if the child has been sent it before.
	Spec *sweep.Spec
	// Forget names a sweep whose plan the child can drop.
	Forget string
	Batch  tasks.Batch
	// Careful sends each event at once, so that a crash takes none with it.
	Careful bool
	Traced  bool
	// Verdict is Sweep.Verdict.
	Verdict string
	// Jobs is the most cores that the child will be given.
	Jobs int
	// Admitted is the memory that a task may be estimated to need. The child stops
	// before a larger one, which the batch's own estimate has missed.
	Admitted int64
	// Memory is the number of bytes at which the child gives up.
	Memory int64
}

type eventKind int

const (
	taskStarted eventKind = iota
	rowSolved
	taskFinished
	wantsFile
	workDone
	workRefused
)

// event is a message from a child, which sends slices of them on its standard output.
type event struct {
	Kind eventKind
	// Number is the task started, the row solved, or the first task that the work left undone.
	Number int
	// Rows are those of the task started.
	Rows   []int
	Result journal.Packed
	// Clock is the time of a task's start or finish, in Unix nanoseconds.
	Clock int64
	// Phases and Bits, the highest precision, are those of the task finished.
	Phases []phase
	Bits   int
	// Bytes is the estimate of the task left undone, if that is why it was.
	Bytes int64
	// Text is a file's hash, or the reason for a refusal.
	Text string
}

// phase is a stretch of a solver's work, for the trace.
type phase struct {
	Name       string
	Bits       int
	Start, End time.Time
}
