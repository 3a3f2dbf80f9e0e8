package worker

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/kernsweep/kernsweep/internal/sweep"
)

const (
	// fatalPrefix and panicPrefix start the line in which a Go program says why it dies.
	fatalPrefix = "fatal error: "
	panicPrefix = "panic: "
	// keptPlans is how many sweeps a child holds, with their parsed data files.
	keptPlans = 4
)

// child is a pool's handle on one of its processes.
type child struct {
	command *exec.Cmd
	orders  *gob.Encoder
	// events is closed when the process has ended.
	events chan []event
	// lastWords receives the reason that the process gave for dying, if any.
	lastWords chan string
	// plans are the sweeps that the process holds, the latest used last.
	plans     []string
	cores     int
	idleSince time.Time
}

func startChild() (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(program, ChildCommand)
	command.Env = append(os.Environ(), "GOMAXPROCS=1")
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	stderr, err := command.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("starting a process to compute in: %w", err)
	}
	c := &child{command: command, orders: gob.NewEncoder(stdin), events: make(chan []event, 4), lastWords: make(chan string, 1), cores: 1}
	go c.readEvents(stdout)
	go c.readLastWords(stderr)
	return c, nil
}

func (c *child) readEvents(stdout io.Reader) {
	defer close(c.events)
	decoder := gob.NewDecoder(bufio.NewReaderSize(stdout, 1<<16))
	for {
		var events []event
		if decoder.Decode(&events) != nil {
			return
		}
		c.events <- events
	}
}

func (c *child) readLastWords(stderr io.Reader) {
	var cause string
	reader := bufio.NewReader(stderr)
	for {
		line, _, err := reader.ReadLine()
		if err != nil {
			c.lastWords <- cause
			return
		}
		text := string(line)
		slog.Debug(text, "child", c.command.Process.Pid)
		if cause == "" && (strings.HasPrefix(text, fatalPrefix) || strings.HasPrefix(text, panicPrefix)) {
			cause = strings.TrimPrefix(text, fatalPrefix)
		}
	}
}

// send passes an order on. If the process is dead, its events say so.
func (c *child) send(o order) { _ = c.orders.Encode(o) }

// assign sends work, with the sweep's spec unless the process holds it.
func (c *child) assign(w work, spec *sweep.Spec, cores int) {
	if i := slices.Index(c.plans, w.Sweep); i >= 0 {
		c.plans = slices.Delete(c.plans, i, i+1)
	} else {
		w.Spec = spec
	}
	if len(c.plans) == keptPlans {
		w.Forget, c.plans = c.plans[0], c.plans[1:]
	}
	c.plans = append(c.plans, w.Sweep)
	c.cores = cores
	c.send(order{Work: &w, Cores: cores})
}

func (c *child) setCores(cores int) {
	if cores != c.cores {
		c.cores = cores
		c.send(order{Cores: cores})
	}
}

// stop ends the process, and returns the cause of its death if it was dead already.
func (c *child) stop() (cause string) {
	_ = c.command.Process.Kill() // it may have ended by itself
	for range c.events {
		continue
	}
	cause = <-c.lastWords
	if err := c.command.Wait(); cause == "" && err != nil {
		return err.Error()
	}
	return cause
}
