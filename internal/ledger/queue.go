package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

// Priority orders sweeps: workers take no normal batch while a high one is queued.
type Priority string

// The priorities.
const (
	Normal Priority = "normal"
	High   Priority = "high"
)

const (
	ticketType = "kernsweep:batch"
	// ticketTimeout stands for none, which asynq cannot express. Rows have their own.
	ticketTimeout = 10 * 365 * 24 * time.Hour
	pollInterval  = 50 * time.Millisecond
	errorPause    = 500 * time.Millisecond
)

// Ticket invites a worker to claim a batch. It may be stale, or arrive twice.
type Ticket struct {
	Sweep string `json:"sweep"`
	Batch string `json:"batch"`
}

// offer is a script's list of tickets: see offer in scripts/prelude.lua.
type offer struct {
	queue, trace string
	tickets      []Ticket
	names        []string
}

func readOffer(sweep string, reply *redis.Cmd) (offer, error) {
	items, err := reply.Slice()
	if err != nil {
		return offer{}, err
	}
	text := func(i int) string {
		word, _ := items[i].(string) // nil, if the sweep is gone
		return word
	}
	o := offer{queue: queueName(Priority(text(0))), trace: text(1)}
	for i := 2; i+1 < len(items); i += 2 {
		o.tickets = append(o.tickets, Ticket{sweep, text(i)})
		o.names = append(o.names, sweep+":"+text(i)+":"+text(i+1))
	}
	return o, nil
}

// enqueue issues the tickets that a script returned. Tend makes up for any that fail.
func (l *Ledger) enqueue(ctx context.Context, sweep string, reply *redis.Cmd) error {
	o, err := readOffer(sweep, reply)
	if err != nil {
		return l.explainSweep(sweep, err)
	}
	for i, ticket := range o.tickets {
		task := asynq.NewTask(ticketType, mustJSON(ticket))
		_, err := l.queue.EnqueueContext(ctx, task, asynq.Queue(o.queue), asynq.TaskID(o.names[i]), asynq.Timeout(ticketTimeout))
		if err != nil && !errors.Is(err, asynq.ErrTaskIDConflict) {
			return l.explain(err)
		}
	}
	return nil
}

// withdraw takes tickets out of the queue, where they would lie until a worker came.
func (l *Ledger) withdraw(o offer) {
	inspector := asynq.NewInspectorFromRedisClient(l.redis)
	for _, name := range o.names {
		_ = inspector.DeleteTask(o.queue, name) // one that a worker holds is harmless
	}
}

// Receive calls handle with tickets from the queue, up to jobs at a time, until ctx
// ends. Then it takes no more, and only after that ends the context of the calls in
// progress, so that what they hand back goes to other workers.
func (l *Ledger) Receive(ctx context.Context, jobs int, handle func(context.Context, Ticket)) error {
	client := l.dial()
	client.AddHook(pauseOnError{})
	server := asynq.NewServerFromRedisClient(client, asynq.Config{
		Concurrency:       jobs,
		Queues:            map[string]int{queueName(High): 2, queueName(Normal): 1},
		StrictPriority:    true,
		TaskCheckInterval: pollInterval,
		Logger:            libraryLog{},
	})
	// asynq's own context for a handler ends with asynq's lease, which says nothing about ours.
	handling, endHandling := context.WithCancel(context.WithoutCancel(ctx))
	defer endHandling()
	err := server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
		var ticket Ticket
		if err := json.Unmarshal(task.Payload(), &ticket); err != nil {
			return errors.Join(err, asynq.SkipRetry)
		}
		handle(handling, ticket)
		return nil
	}))
	if err == nil {
		<-ctx.Done()
		server.Stop()
		endHandling()
		server.Shutdown()
	}
	return errors.Join(err, client.Close())
}

// pauseOnError keeps asynq from spinning when Redis is full or away: it asks again at once.
type pauseOnError struct{}

func (pauseOnError) DialHook(next redis.DialHook) redis.DialHook { return next }

func (pauseOnError) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (pauseOnError) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		err := next(ctx, command)
		isScript := command.Name() == "evalsha" || command.Name() == "eval"
		if isScript && err != nil && !errors.Is(err, redis.Nil) && !redis.HasErrorPrefix(err, "NOSCRIPT") {
			time.Sleep(errorPause)
		}
		return err
	}
}

// mustJSON encodes one of this package's own plain types.
func mustJSON[T any](value T) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
