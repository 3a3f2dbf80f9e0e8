package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/redis/go-redis/v9"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

const (
	// pieceBytes keeps each command short, so that a large file stalls nobody.
	pieceBytes = 1 << 20
	// stagedLife is how long the upload of a submit that died stays in Redis.
	stagedLife = time.Hour
	// replicaPatience is how long a submit waits for replicas. It is below the client's read timeout.
	replicaPatience = 2500 * time.Millisecond
	// blockRows is how many uploaded rows are compressed together.
	blockRows = 4096
)

// Manifest describes a sweep to the fleet.
type Manifest struct {
	ID, Name, Study string
	Spec            sweep.Spec
	Rows, Tasks     int
	Timeout         time.Duration
	Priority        Priority
	// Trace is the W3C traceparent under which the sweep's spans belong.
	Trace string
}

// Upload gathers a sweep's files and finished rows where nobody sees them yet.
type Upload struct {
	ledger         *Ledger
	name           string
	blocks, pieces int
	counts         counts
	// unsent are the records that are not yet in a block.
	unsent     []journal.Record
	unsentRows int
}

// NewUpload starts a submission.
func (l *Ledger) NewUpload() *Upload {
	return &Upload{ledger: l, name: rand.Text(), counts: counts{"rows_done": 0, "work_done": 0}}
}

func (u *Upload) stage(ctx context.Context, p part, write func(pipe redis.Pipeliner, key string)) error {
	_, err := u.ledger.redis.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		write(pipe, p.staged(u.name))
		pipe.Expire(ctx, p.staged(u.name), stagedLife)
		return nil
	})
	return u.ledger.explain(err)
}

func pieceName(hash string, n int) string { return hash + ":" + strconv.Itoa(n) }

// AddFile uploads a data file, once. Its last piece is the first that is not full.
func (u *Upload) AddFile(ctx context.Context, hash string, content []byte) error {
	for n := 0; n*pieceBytes <= len(content); n++ {
		piece := content[n*pieceBytes : min((n+1)*pieceBytes, len(content))]
		if err := u.stage(ctx, files, func(pipe redis.Pipeliner, key string) { pipe.HSet(ctx, key, pieceName(hash, n), piece) }); err != nil {
			return err
		}
		u.pieces++
	}
	return nil
}

// File downloads a data file of a sweep.
func (l *Ledger) File(ctx context.Context, sweep, hash string) ([]byte, error) {
	var content []byte
	for n := 0; len(content) == n*pieceBytes; n++ {
		piece, err := l.redis.HGet(ctx, files.of(sweep), pieceName(hash, n)).Bytes()
		if err != nil {
			return nil, l.explainSweep(sweep, err)
		}
		content = append(content, piece...)
	}
	return content, nil
}

// AddFinished uploads rows that need no computing, each once.
func (u *Upload) AddFinished(ctx context.Context, records []journal.Record) error {
	u.counts.addRows(records)
	for _, record := range records {
		record.Rows = slices.Clone(record.Rows)
		for i, row := range record.Rows {
			record.Rows[i] = journal.Row{Index: row.Index, Result: slices.Clone(row.Result)}
		}
		u.unsent = append(u.unsent, record)
		u.unsentRows += len(record.Rows)
	}
	if u.unsentRows < blockRows {
		return nil
	}
	return u.flush(ctx)
}

func (u *Upload) flush(ctx context.Context) error {
	if len(u.unsent) == 0 {
		return nil
	}
	block := deflate(u.unsent)
	u.unsent, u.unsentRows = nil, 0
	u.blocks++
	return u.stage(ctx, results, func(pipe redis.Pipeliner, key string) { pipe.RPush(ctx, key, block) })
}

// Submit makes the sweep exist with the batches still to do, unless it exists already.
func (u *Upload) Submit(ctx context.Context, m Manifest, todo []tasks.Batch, tasksDone int) error {
	l := u.ledger
	if err := u.flush(ctx); err != nil {
		return err
	}
	if err := l.redis.SetNX(ctx, layoutKey, Layout, 0).Err(); err != nil {
		return l.explain(err)
	}
	u.counts["tasks_done"], u.counts["reused"] = float64(tasksDone), u.counts["rows_done"]
	for _, batch := range todo {
		u.counts["work"] += batch.Seconds
	}
	fields := []any{
		"name", m.Name, "study", m.Study, "spec", mustJSON(m.Spec), "numerics", tasks.NumericsVersion, "rows", m.Rows, "tasks", m.Tasks,
		"timeout", int64(m.Timeout), "priority", string(cmp.Or(m.Priority, Normal)), "trace", m.Trace, "share", 1,
	}
	for field, amount := range u.counts {
		fields = append(fields, field, amount)
	}
	keys := append(scriptKeys(m.ID), results.staged(u.name), files.staged(u.name))
	args := slices.Concat([]any{m.ID, u.blocks, u.pieces, len(fields)}, fields, describe(todo))
	if err := l.enqueue(ctx, m.ID, submitScript().Run(ctx, l.redis, keys, args...)); err != nil {
		return err
	}
	u.awaitReplicas(ctx)
	return nil
}

// awaitReplicas keeps a failover from losing a sweep whose ID its owner has.
// Rows that a failover loses are computed again, but nobody would submit again.
func (u *Upload) awaitReplicas(ctx context.Context) {
	client := u.ledger.redis
	replicas, _ := strconv.Atoi(client.InfoMap(ctx, "replication").Item("Replication", "connected_slaves")) // 0 if it is not told
	if replicas == 0 {
		return
	}
	pipe := client.Pipeline()
	pipe.Set(ctx, head.staged(u.name), 1, replicaPatience) // WAIT looks only at its own connection's writes
	reached := pipe.Do(ctx, "wait", replicas, replicaPatience.Milliseconds())
	_, _ = pipe.Exec(ctx) // a failure shows as a count of 0
	if count, _ := reached.Int(); count < replicas {
		slog.Warn("a replica does not have the sweep yet; if Redis fails over now, submit it again", "redis", u.ledger.place)
	}
}

// Discard frees what is left of an upload that was not submitted.
func (u *Upload) Discard(ctx context.Context) {
	u.ledger.redis.Unlink(ctx, results.staged(u.name), files.staged(u.name)) // or else it expires
}

// batchID follows from the rows that a batch stands for, so that a late commit
// can only close a batch whose rows it has.
func batchID(batch tasks.Batch) string {
	id := fmt.Sprintf("%d-%d", batch.First, batch.End)
	if batch.Only == nil {
		return id
	}
	hash := fnv.New64a()
	hash.Write(mustJSON(batch.Only))
	return fmt.Sprintf("%s-%x", id, hash.Sum64())
}

// describe lists each batch's ID and description, as scripts take them.
func describe(list []tasks.Batch) []any {
	args := make([]any, 0, 2*len(list))
	for _, batch := range list {
		args = append(args, batchID(batch), mustJSON(batch))
	}
	return args
}

// Spec returns the spec with which a sweep was submitted.
func (l *Ledger) Spec(ctx context.Context, id string) (spec sweep.Spec, err error) {
	text, err := l.redis.HGet(ctx, head.of(id), "spec").Bytes()
	if err != nil {
		return spec, l.explainSweep(id, err)
	}
	err = json.Unmarshal(text, &spec)
	return spec, err
}

// CheckRoom refuses a sweep whose estimated bytes would fill Redis.
func (l *Ledger) CheckRoom(ctx context.Context, bytes int64) error {
	if m, _ := l.memory(ctx); m.limit > 0 && m.used+bytes > m.limit { // CheckServer has warned if this is unknown
		return fmt.Errorf("the Redis at %s is too full for this sweep, which needs about %s; %s", l.place, humanize.IBytes(uint64(bytes)), makeRoom)
	}
	return nil
}
