package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// quietProgressInterval is the time between lines of progress in a log file.
const quietProgressInterval = 30 * time.Second

// progress shows finished rows on stderr: as a bar on a terminal, and otherwise
// as a line now and then. Its methods may be called concurrently.
type progress struct {
	out io.Writer
	bar *progressbar.ProgressBar

	mutex       sync.Mutex
	done, total int
	shown       time.Time
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func newProgress(out io.Writer, total int) *progress {
	p := &progress{out: out, total: total, shown: time.Now()}
	if isTerminal(out) && total > 0 {
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(out), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString("rows"),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	}
	return p
}

func (p *progress) add(rows int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done += rows
	if p.bar != nil {
		_ = p.bar.Set(p.done) // a terminal that is gone must not stop the sweep
	} else if time.Since(p.shown) >= quietProgressInterval {
		p.shown = time.Now()
		p.print(fmt.Sprintf("%d of %d rows", p.done, p.total))
	}
}

// print writes a line in place of the bar, which comes back with the next row.
func (p *progress) print(line string) {
	p.clear()
	_, _ = fmt.Fprintln(p.out, line)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
