package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/redistest"
	"github.com/kernsweep/kernsweep/tasks"
)

const id = "0123456789abcdef"

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) (*Ledger, *redistest.Server) {
	server := redistest.Start(t)
	l, err := Open(t.Context(), Address{URL: server.URL})
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	return l, server
}

// oneRow is the record of a task in a sweep whose tasks have one row each.
func oneRow(task int, status tasks.Status) journal.Record {
	return journal.Record{Task: task, Rows: []journal.Row{{Index: task, Result: journal.Pack(tasks.Result{Status: status, Note: "why"})}}}
}

// model plays workers that may stall, repeat themselves and die, beside a user
// who cancels and retries.
type model struct {
	ledger *Ledger
	tasks  int
	// leases are all that were ever granted, in force or not.
	leases []*Lease
}

func (m *model) claim(t *rapid.T) (claimed []*Lease) {
	for _, batch := range m.ledger.redis.ZRange(t.Context(), offered.of(id), 0, -1).Val() {
		lease, err := m.ledger.Claim(t.Context(), Ticket{id, batch})
		check(t, err)
		if again, _ := m.ledger.Claim(t.Context(), Ticket{id, batch}); lease == nil || again != nil {
			t.Fatalf("batch %s gave the leases %v and %v", batch, lease, again)
		}
		claimed = append(claimed, lease)
	}
	m.leases = append(m.leases, claimed...)
	return claimed
}

func (m *model) anyLease(t *rapid.T) *Lease {
	m.claim(t)
	return rapid.SampledFrom(m.leases).Draw(t, "lease")
}

func (m *model) commit(t *rapid.T, lease *Lease, next int, status func() tasks.Status) {
	var records []journal.Record
	for task := lease.Work.First; task < next; task++ {
		if len(lease.Work.Wanted([]int{task})) > 0 {
			records = append(records, oneRow(task, status()))
		}
	}
	check(t, m.ledger.Commit(t.Context(), lease, records, lease.Work.Rest(next)))
}

func (m *model) expireLeases(t *rapid.T) {
	for _, batch := range m.ledger.redis.ZRange(t.Context(), running.of(id), 0, -1).Val() {
		m.ledger.redis.ZAdd(t.Context(), running.of(id), redis.Z{Member: batch})
	}
	check(t, m.ledger.Tend(t.Context(), true))
}

func (m *model) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"commit": func(t *rapid.T) {
			lease := m.anyLease(t)
			m.commit(t, lease, rapid.IntRange(lease.Work.First, lease.Work.End).Draw(t, "next"), func() tasks.Status {
				return rapid.SampledFrom([]tasks.Status{tasks.OK, tasks.Failed, tasks.Timeout}).Draw(t, "status")
			})
		},
		"renew": func(t *rapid.T) {
			_, err := m.ledger.Renew(t.Context(), m.anyLease(t))
			check(t, err)
		},
		"park":   func(t *rapid.T) { check(t, m.ledger.Park(t.Context(), m.anyLease(t))) },
		"expire": m.expireLeases,
		"cancel": func(t *rapid.T) { check(t, m.ledger.Cancel(t.Context(), id)) },
		"retry":  func(t *rapid.T) { check(t, m.ledger.Retry(t.Context(), id, 0)) },
		"": func(t *rapid.T) {
			status, err := m.ledger.Status(t.Context(), id)
			check(t, err)
			backlog, err := m.ledger.Backlog(t.Context())
			check(t, err)
			if status.RowsDone != status.TasksDone || status.RowsDone > m.tasks || (backlog > 0) != (status.State == Running) ||
				status.State == Done && status.RowsDone != m.tasks {
				t.Fatalf("%+v, with a backlog of %d", status, backlog)
			}
		},
	}
}

// finish has a sound worker compute all that is left.
func (m *model) finish(t *rapid.T) {
	check(t, m.ledger.Retry(t.Context(), id, 0))
	m.expireLeases(t)
	for {
		leases := m.claim(t)
		tickets, err := m.ledger.Parked(t.Context(), 1)
		check(t, err)
		for _, ticket := range tickets {
			lease, err := m.ledger.Claim(t.Context(), ticket)
			check(t, err)
			leases = append(leases, lease)
		}
		if len(leases) == 0 {
			return
		}
		for _, lease := range leases {
			m.commit(t, lease, lease.Work.End, func() tasks.Status { return tasks.OK })
		}
	}
}

func TestEveryRowIsAnsweredOnceWhateverHappens(t *testing.T) {
	l, _ := open(t)
	rapid.Check(t, func(t *rapid.T) {
		check(t, l.redis.FlushAll(t.Context()).Err())
		m := &model{ledger: l, tasks: rapid.IntRange(2, 12).Draw(t, "tasks")}
		check(t, l.Beat(t.Context(), Worker{Name: "w", Numerics: tasks.NumericsVersion, Jobs: 3}))
		todo := tasks.Batch{End: m.tasks, Seconds: 0.1}.Rest(0)
		check(t, l.NewUpload().Submit(t.Context(), Manifest{ID: id, Rows: m.tasks, Tasks: m.tasks}, todo, 0))
		m.claim(t)
		t.Repeat(m.actions())
		m.finish(t)

		answers := make([]int, m.tasks)
		check(t, l.Results(t.Context(), id, func(records []journal.Record) error {
			for _, record := range records {
				if answers[record.Task] > 0 || record.Rows[0].Result.Status() == tasks.OK {
					answers[record.Task]++
				}
			}
			return nil
		}))
		status, err := l.Status(t.Context(), id)
		if err != nil || status.State != Done || status.RowsDone != m.tasks || status.RowsFailed+status.RowsTimedOut > 0 ||
			!slices.Equal(answers, slices.Repeat([]int{1}, m.tasks)) {
			t.Fatalf("the answers are %v, and the status %+v, %v", answers, status, err)
		}
	})
}

func TestFilesOfAnySizeComeBack(t *testing.T) {
	l, _ := open(t)
	sizes := []int{0, 1, pieceBytes - 1, pieceBytes, 2*pieceBytes + 1}
	content := bytes.Repeat([]byte("abcdefg"), pieceBytes)
	upload := l.NewUpload()
	for _, size := range sizes {
		check(t, upload.AddFile(t.Context(), fmt.Sprint(size), content[:size]))
	}
	check(t, upload.Submit(t.Context(), Manifest{ID: id}, nil, 0))
	for _, size := range sizes {
		if got, err := l.File(t.Context(), id, fmt.Sprint(size)); err != nil || !bytes.Equal(got, content[:size]) {
			t.Errorf("%d bytes come back as %d, %v", size, len(got), err)
		}
	}
	if life := l.redis.TTL(t.Context(), files.of(id)).Val(); life != -1 {
		t.Errorf("the files expire in %s", life)
	}
}

func TestAnUploadWithAHoleIsRefused(t *testing.T) {
	l, _ := open(t)
	upload := l.NewUpload()
	check(t, errors.Join(upload.AddFile(t.Context(), "a", nil), l.redis.FlushAll(t.Context()).Err()))
	if err := upload.Submit(t.Context(), Manifest{ID: id}, nil, 0); err == nil || !strings.Contains(err.Error(), "submit again") {
		t.Error(err)
	}
}

func TestStatusExplainsAnotherVersion(t *testing.T) {
	l, _ := open(t)
	check(t, l.NewUpload().Submit(t.Context(), Manifest{ID: id}, []tasks.Batch{{End: 1}}, 0))
	check(t, l.Beat(t.Context(), Worker{Name: "old:1", Numerics: tasks.NumericsVersion + 1, Jobs: 1}))
	if status, err := l.Status(t.Context(), id); err != nil || status.Workers != 0 || !strings.Contains(status.Stalled, "another version") {
		t.Errorf("%+v, %v", status, err)
	}
}

func TestANewerLayoutIsRefused(t *testing.T) {
	l, server := open(t)
	check(t, l.redis.Set(t.Context(), layoutKey, Layout+1, 0).Err())
	if _, err := Open(t.Context(), Address{URL: server.URL}); err == nil || !strings.Contains(err.Error(), "upgrade kernsweep") {
		t.Error(err)
	}
}

// load runs a file of Redis commands, whose words are quoted as in Go.
func load(t *testing.T, l *Ledger, path string) {
	text, err := os.ReadFile(path)
	check(t, err)
	for line := range strings.Lines(string(text)) {
		var command []any
		for line = strings.TrimSpace(line); line != ""; {
			quoted, err := strconv.QuotedPrefix(line)
			check(t, err)
			word, _ := strconv.Unquote(quoted)
			command, line = append(command, word), strings.TrimSpace(line[len(quoted):])
		}
		check(t, l.redis.Do(t.Context(), command...).Err())
	}
}

func TestStoredSampleOpensWhole(t *testing.T) {
	l, _ := open(t)
	load(t, l, "testdata/layout-1.txt")
	ctx := t.Context()
	overview, err := l.Overview(ctx)
	check(t, err)
	s := overview.Sweeps[0]
	got := fmt.Sprintln(s.ID, s.Name, s.Study, s.State, s.Priority, s.Rows, s.RowsDone, s.RowsReused, s.RowsTimedOut, s.TasksDone, s.Failures, s.TraceID)
	if want := id + " sample drill running high 6 2 1 1 2 [{2 timeout why}] 0af7651916cd43dd8448eb211c80319c\n"; got != want {
		t.Errorf("the status is %s", got)
	}
	spec, err := l.Spec(ctx, id)
	check(t, err)
	data, err := l.File(ctx, id, "hash")
	check(t, err)
	var rows int
	check(t, l.Results(ctx, id, func(records []journal.Record) error { rows += journal.CountRows(records); return nil }))
	if spec.Entries[0].Key != "study" || string(data) != "some data" || rows != 2 {
		t.Errorf("it has %v, %q and %d rows", spec, data, rows)
	}

	// One batch is failed, and one each is parked, running, offered and waiting.
	check(t, errors.Join(l.Retry(ctx, id, 0), l.run(ctx, tendScript, id, 9, true, 0, false).Err()))
	var leases []string
	for _, batch := range slices.Sorted(slices.Values(l.redis.HKeys(ctx, batches.of(id)).Val())) {
		lease, err := l.Claim(ctx, Ticket{id, batch})
		if check(t, err); lease == nil || lease.Timeout != time.Minute {
			t.Fatalf("%s gives %v", batch, lease)
		}
		leases = append(leases, fmt.Sprint(lease.Work, lease.Deaths))
	}
	if got := strings.Join(leases, ", "); got != "{1 2 1 8 [1]} 0, {2 3 1 8 []} 0, {3 4 1 8 []} 1, {4 5 1 8 []} 0, {5 6 1 8 []} 0" {
		t.Errorf("the leases are %s", got)
	}
}
