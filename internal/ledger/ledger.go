// Package ledger is the fleet's shared state in Redis: every key, script and enqueue.
//
// asynq delivers and the ledger decides. A sweep is a set of open batches of
// tasks. A few at a time get a ticket in asynq's queue; the worker that receives
// one claims a short lease on the batch, renews it while computing, and commits
// rows and counts in one script. Tending replaces lost tickets and takes back
// expired leases, so nothing that the queue drops or repeats changes a result.
package ledger

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

// Permissions are the ACL rules that a fleet's Redis user needs.
const Permissions = "~kernsweep:* ~asynq:* &asynq:* +@all -@dangerous +info"

// ErrNoSweep is returned for an ID that Redis does not hold.
var ErrNoSweep = errors.New("no such sweep")

// ErrUnreachable marks an error that may pass if Redis comes back.
var ErrUnreachable = errors.New("cannot reach Redis")

// Ledger is a connection to a fleet's Redis. Its methods may be called concurrently.
type Ledger struct {
	dialer
	redis *redis.Client
	queue *asynq.Client
}

var quietenRedis = sync.OnceFunc(func() { redis.SetLogger(libraryLog{}) })

// Open connects to Redis, and refuses one that a newer kernsweep has laid out.
func Open(ctx context.Context, address Address) (*Ledger, error) {
	quietenRedis()
	d, err := address.dialer()
	if err != nil {
		return nil, AddressError{err}
	}
	client := d.dial()
	l := &Ledger{dialer: d, redis: client, queue: asynq.NewClientFromRedisClient(client)}
	layout, err := client.Get(ctx, layoutKey).Int()
	if errors.Is(err, redis.Nil) {
		return l, nil
	}
	if err = l.explain(err); err == nil && layout > Layout {
		err = fmt.Errorf("a newer kernsweep uses the Redis at %s (layout %d; this one reads %d); upgrade kernsweep, or use another database", l.place, layout, Layout)
	}
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return l, nil
}

// Close ends the connection.
func (l *Ledger) Close() error { return l.redis.Close() }

// Place names the server, without any password.
func (l *Ledger) Place() string { return l.place }

// Outlast repeats a request for as long as Redis is unreachable, and ctx lasts.
func Outlast[T any](ctx context.Context, request func() (T, error)) (T, error) {
	for warned := false; ; warned = true {
		result, err := request()
		if !errors.Is(err, ErrUnreachable) {
			return result, err
		}
		if !warned {
			slog.Warn("waiting for Redis", "error", err)
		}
		select {
		case <-ctx.Done():
			return result, context.Cause(ctx)
		case <-time.After(errorPause):
		}
	}
}

// explain adds the way out to an error from Redis.
func (l *Ledger) explain(err error) error {
	var certificate *tls.CertificateVerificationError
	var reply redis.Error
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case strings.Contains(err.Error(), "OOM command not allowed"): // asynq and scripts pass on only the text
		return errors.New(l.fullMessage())
	case redis.IsAuthError(err):
		return fmt.Errorf("the Redis at %s refused the login: %w; put the user and password in the URL, or set KERNSWEEP_REDIS_PASSWORD", l.place, err)
	case redis.IsPermissionError(err):
		return fmt.Errorf("the Redis at %s refused: %w; the user needs %s", l.place, err, Permissions)
	case errors.As(err, &certificate):
		return fmt.Errorf("the Redis at %s is not trusted: %w; name its authority's certificate with --redis-ca", l.place, err)
	case errors.As(err, &reply) && !redis.IsLoadingError(err) && !redis.IsReadOnlyError(err):
		return fmt.Errorf("the Redis at %s: %w", l.place, err)
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%w at %s: %w", ErrUnreachable, l.place, err)
}

const makeRoom = "raise its maxmemory, or remove finished sweeps with kernsweep delete"

func (l *Ledger) fullMessage() string {
	return fmt.Sprintf("the Redis at %s is full; %s", l.place, makeRoom)
}

// explainSweep is explain for a command whose nil reply means that the sweep does not exist.
func (l *Ledger) explainSweep(sweep string, err error) error {
	if errors.Is(err, redis.Nil) {
		return fmt.Errorf("%w: %q is not in the Redis at %s; kernsweep status lists those that are", ErrNoSweep, sweep, l.place)
	}
	return l.explain(err)
}

// memory is what Redis says of its memory. A limit of 0 is none.
type memory struct {
	used, limit int64
	policy      string
}

func (l *Ledger) memory(ctx context.Context) (memory, error) {
	info := l.redis.InfoMap(ctx, "memory")
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(info.Item("Memory", name), 10, 64) // 0 if it is not told
		return n
	}
	return memory{number("used_memory"), number("maxmemory"), info.Item("Memory", "maxmemory_policy")}, info.Err()
}

// CheckServer refuses a Redis that may evict keys, since that would lose rows in silence.
func (l *Ledger) CheckServer(ctx context.Context) error {
	m, err := l.memory(ctx)
	switch {
	case errors.Is(l.explain(err), ErrUnreachable):
		return l.explain(err)
	case m.policy == "":
		slog.Warn("cannot read Redis's maxmemory-policy; rows can be lost unless it is noeviction", "redis", l.place)
	case m.policy != "noeviction":
		return fmt.Errorf("the Redis at %s has maxmemory-policy %s, which drops keys when it is full and would lose rows; "+
			"run redis-cli config set maxmemory-policy noeviction, and put the same in its redis.conf", l.place, m.policy)
	}
	return nil
}

// libraryLog sends go-redis's and asynq's own messages to the debug log: what
// matters in them also comes back as an error, which we explain.
type libraryLog struct{}

func (libraryLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
func (libraryLog) Debug(args ...any)   { slog.Debug(fmt.Sprint(args...)) }
func (l libraryLog) Info(args ...any)  { l.Debug(args...) }
func (l libraryLog) Warn(args ...any)  { l.Debug(args...) }
func (l libraryLog) Error(args ...any) { l.Debug(args...) }
func (libraryLog) Fatal(args ...any)   { slog.Error(fmt.Sprint(args...)) }
