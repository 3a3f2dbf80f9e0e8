package worker

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/numerics/parallel"
	"github.com/kernsweep/kernsweep/tasks"
)

const (
	// flushDelay is how long events may wait for company before they are sent.
	flushDelay = 10 * time.Millisecond
	// timeSlice is the time after which no further task of a batch is started.
	timeSlice = time.Second
)

// Compute is the whole life of a child process: it solves what its parent sends,
// and ends the process when the parent goes away, however that happens.
func Compute(studies tasks.Registry) {
	// Terminals and service managers signal every process of a group, but it is
	// for the parent to decide what becomes of the work in hand.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	c := &computer{
		studies: studies,
		plans:   map[string]*sweep.Plan{},
		files:   make(chan []byte, 1),
		outbox:  newOutbox(os.Stdout),
		memory:  newMemoryGuard(),
	}
	os.Stdout = os.Stderr
	works := make(chan *work, 1)
	go c.listen(works)
	for w := range works {
		c.perform(w)
	}
}

type computer struct {
	studies tasks.Registry
	plans   map[string]*sweep.Plan
	outbox  *outbox
	memory  *memoryGuard

	fetching sync.Mutex
	files    chan []byte
}

func (c *computer) listen(works chan<- *work) {
	orders := gob.NewDecoder(os.Stdin)
	for {
		var next order
		if orders.Decode(&next) != nil {
			os.Exit(0)
		}
		if next.Cores > 0 {
			runtime.GOMAXPROCS(next.Cores)
		}
		if next.Work != nil {
			works <- next.Work
		}
		if next.HasFile {
			c.files <- next.File
		}
	}
}

func (c *computer) fetch(hash string) ([]byte, error) {
	c.fetching.Lock()
	defer c.fetching.Unlock()
	c.outbox.send(event{Kind: wantsFile, Text: hash}, true)
	return <-c.files, nil
}

func (c *computer) perform(w *work) {
	defer c.memory.watch(w.Memory)()
	delete(c.plans, w.Forget)
	if w.Spec != nil {
		plan, err := sweep.Restore(context.Background(), *w.Spec, c.fetch, c.studies)
		if err != nil {
			c.outbox.send(event{Kind: workRefused, Text: err.Error()}, true)
			return
		}
		c.plans[w.Sweep] = plan
	}
	plan := c.plans[w.Sweep]
	done := event{Kind: workDone, Number: w.Batch.First}
	for start := time.Now(); done.Number < w.Batch.End; done.Number++ {
		rows := w.Batch.Wanted(plan.Task(done.Number))
		if len(rows) == 0 {
			continue
		}
		if done.Number > w.Batch.First && time.Since(start) > timeSlice {
			break
		}
		params := plan.Params(rows)
		if bytes := int64(plan.Study().Cost(params).Bounded().Bytes); bytes > w.Admitted {
			done.Bytes = bytes
			break
		}
		c.solve(w, plan, done.Number, rows, params)
	}
	c.outbox.send(done, true)
}

// solve sends a result for each of the rows, unless the process dies first.
func (c *computer) solve(w *work, plan *sweep.Plan, task int, rows []int, params []tasks.Params) {
	start := time.Now()
	c.outbox.send(event{Kind: taskStarted, Number: task, Rows: rows, Clock: start.UnixNano()}, w.Careful)
	ctx := parallel.WithCores(context.Background(), w.Jobs)
	var recorder phaseRecorder
	if w.Traced {
		ctx = recorder.observe(ctx)
	}
	emit := func(i int, result tasks.Result) {
		c.outbox.send(event{Kind: rowSolved, Number: rows[i], Result: journal.Pack(result)}, w.Careful)
	}
	if w.Verdict == "" {
		plan.Solve(ctx, params, emit)
	} else {
		for i := range rows {
			emit(i, tasks.Result{Status: tasks.Failed, Note: w.Verdict})
		}
	}
	c.outbox.send(event{Kind: taskFinished, Clock: start.Add(time.Since(start)).UnixNano(), Phases: recorder.phases, Bits: recorder.bits}, w.Careful)
}

// outbox gathers events, since a write for each would cost more than a quick row.
type outbox struct {
	mutex   sync.Mutex
	encoder *gob.Encoder
	waiting []event
	timer   *time.Timer
}

func newOutbox(w io.Writer) *outbox {
	o := &outbox{encoder: gob.NewEncoder(w)}
	o.timer = time.AfterFunc(flushDelay, func() {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.flush()
	})
	return o
}

func (o *outbox) send(e event, now bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.waiting = append(o.waiting, e)
	if now {
		o.flush()
	} else if len(o.waiting) == 1 {
		o.timer.Reset(flushDelay)
	}
}

func (o *outbox) flush() {
	if len(o.waiting) == 0 {
		return
	}
	if err := o.encoder.Encode(o.waiting); err != nil {
		fmt.Fprintln(os.Stderr, "the parent process is gone:", err)
		os.Exit(1)
	}
	o.waiting = o.waiting[:0]
}
