//go:build unix

package main

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/redistest"
)

// steady has batches of several tasks, and takes one job about five seconds.
var steady = []string{"task=1..300", "item=1..3", "sleep=5"}

// slow has tasks long enough to be caught in.
var slow = []string{"task=1..3", "item=1..3", "sleep=700"}

func TestFleetOutlastsFaults(t *testing.T) {
	together(t, map[string]func(*testing.T){
		"one worker killed":      testOneWorkerKilled,
		"all workers killed":     testAllWorkersKilled,
		"child killed":           testChildKilled,
		"stopped and continued":  testStoppedAndContinued,
		"terminated":             testTerminated,
		"Redis restarted":        testRedisRestarted,
		"Sentinel failover":      testSentinelFailover,
		"commits cut":            testCommitsCut,
		"queue deleted":          testQueueDeleted,
		"submitted twice":        testSubmittedTwice,
		"submit killed half-way": testSubmitKilled,
		"soak":                   testSoak,
	})
}

func testOneWorkerKilled(t *testing.T) {
	f := newFleet(t)
	id, victim := f.submit(slow), f.worker()
	f.awaitSolves(1)
	f.worker()
	victim.kill()
	f.finishes(id, slow)
}

func testAllWorkersKilled(t *testing.T) {
	f := newFleet(t)
	id, first, second := f.submit(steady), f.worker(), f.worker()
	f.awaitSolves(60)
	first.kill()
	second.kill()
	f.worker("--exit-when-idle", "1s").exits(0) // not before the dead workers' batches are done
	f.finishes(id, steady)
}

func testChildKilled(t *testing.T) {
	f := newFleet(t)
	id, worker := f.submit(slow), f.worker()
	f.awaitSolves(1)
	time.Sleep(time.Second) // into its second row
	if child := f.solves()[0].process; syscall.Kill(child, syscall.SIGKILL) != nil || child == worker.command.Process.Pid {
		t.Fatal("no child to kill")
	}
	f.finishes(id, slow)
}

func testStoppedAndContinued(t *testing.T) {
	lone := []string{"item=1..3", "sleep=1000", "timeout=4s"}
	f := newFleet(t)
	id, sleeper := f.submit(lone), f.worker()
	f.awaitSolves(1)
	sleeper.signal(syscall.SIGSTOP)
	f.worker()
	f.awaitSolves(2)
	sleeper.signal(syscall.SIGCONT)
	f.finishes(id, lone)
}

func testTerminated(t *testing.T) {
	f := newFleet(t)
	endless := f.submit([]string{"hang=[1]"})
	worker := f.worker()
	f.awaitSolves(1)
	worker.signal(syscall.SIGTERM)
	worker.exits(0)
	if status := f.status(endless); status.Jobs != 0 || status.Workers != 0 || status.RowsDone != 0 {
		t.Errorf("the work was not handed back: %+v", status)
	}
	f.run(0, "delete", endless)

	id, worker := f.submit(steady), f.worker()
	f.awaitSolves(50)
	worker.signal(syscall.SIGTERM)
	worker.exits(0)
	f.worker()
	f.finishes(id, steady)
}

func testRedisRestarted(t *testing.T) {
	f := newFleet(t, "--appendonly", "yes")
	out := t.TempDir()
	waiter := f.start(drillArgs("submit", slow, "--wait", "--no-report", "--out", out)...)
	worker := f.worker()
	f.awaitSolves(1)
	waiter.says("rows done")
	f.server.Kill()
	worker.says("cannot commit yet")
	time.Sleep(ledger.LeaseTime)
	f.server.Restart()
	waiter.exits(0)
	matchesRun(t, out, slow)
	if solves := f.solves(); len(solves) != 3 {
		t.Errorf("rows finished during the outage were computed again: %v", solves)
	}
}

func testSentinelFailover(t *testing.T) {
	f := newFleet(t, "--repl-diskless-sync-delay", "0")
	replica := redistest.Start(t, "--replicaof", "127.0.0.1", f.server.Port).Client()
	eventually(t, "the replica follows", func() bool { return strings.Contains(replica.Info(t.Context()).Val(), "master_link_status:up") })
	sentinel := redistest.StartSentinel(t, "sentinel monitor main 127.0.0.1 "+f.server.Port+" 1",
		"sentinel down-after-milliseconds main 2000", "sentinel failover-timeout main 5000")
	watcher := redis.NewSentinelClient(&redis.Options{Addr: sentinel.Addr})
	defer func() { _ = watcher.Close() }()
	eventually(t, "the Sentinel knows the replica", func() bool {
		replicas := watcher.Replicas(t.Context(), "main").Val()
		return len(replicas) == 1 && replicas[0]["master-link-status"] == "ok"
	})

	f.connect(ledger.Address{URL: sentinel.URL + "?master_name=main"})
	id := f.submit(steady)
	f.worker()
	f.worker()
	f.awaitSolves(60)
	f.server.Kill()
	f.finishes(id, steady)
}

// relay passes connections on to a Redis. For each piece that a client sends, cut
// says whether to pass it on, and whether to close the connection before the reply.
func relay(t *testing.T, server *redistest.Server, cut func(sent []byte) (pass, hangUp bool)) (url string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		upstream, err := net.Dial("tcp", server.Addr)
		if err != nil {
			return
		}
		defer func() { _ = upstream.Close() }()
		go func() { _, _ = io.Copy(client, upstream) }()
		for buffer := make([]byte, 1<<16); err == nil; {
			var n int
			n, err = client.Read(buffer)
			pass, hangUp := cut(buffer[:n])
			if hangUp {
				_ = client.Close()
			}
			if pass && err == nil {
				_, err = upstream.Write(buffer[:n])
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return "redis://" + listener.Addr().String()
}

func testCommitsCut(t *testing.T) {
	f := newFleet(t)
	var commits atomic.Int64
	url := relay(t, f.server, func(sent []byte) (pass, hangUp bool) {
		if !bytes.Contains(sent, []byte(`"tasks_done":`)) {
			return true, false
		}
		turn := commits.Add(1) % 16
		return turn != 3, turn == 3 || turn == 9 // lose a request, or a reply
	})
	id := f.submit(steady)
	f.worker("--redis", url, "--jobs", "4")
	f.finishes(id, steady)
	if commits.Load() < 16 || len(f.solves()) != 300 {
		t.Errorf("%d commits and %d solves of 300 tasks", commits.Load(), len(f.solves()))
	}
}

func deleteQueue(ctx context.Context, client *redis.Client) (deleted int64) {
	return client.Del(ctx, append(client.Keys(ctx, "asynq:*").Val(), "asynq:none")...).Val()
}

func testQueueDeleted(t *testing.T) {
	f := newFleet(t)
	id, client := f.submit(steady), f.server.Client()
	if deleteQueue(t.Context(), client) == 0 {
		t.Fatal("there was no queue")
	}
	f.worker()
	f.worker()
	for _, solves := range []int{30, 90, 150} {
		f.awaitSolves(solves)
		deleteQueue(t.Context(), client)
	}
	f.finishes(id, steady)
}

func testSubmittedTwice(t *testing.T) {
	f := newFleet(t)
	first, second := f.start(drillArgs("submit", steady)...), f.start(drillArgs("submit", steady)...)
	f.worker("--jobs", "2")
	f.awaitSolves(30)
	id := f.submit(steady)
	if first.exits(0).stdout() != id+"\n" || second.exits(0).stdout() != id+"\n" {
		t.Errorf("the IDs are %q, %q and %q", first.stdout(), second.stdout(), id)
	}
	if f.finishes(id, steady); len(f.solves()) != 300 {
		t.Errorf("%d solves of 300 tasks", len(f.solves()))
	}
}

func testSubmitKilled(t *testing.T) {
	data := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(data, bytes.Repeat([]byte("0123456789abcdef"), 1<<17), 0o600); err != nil {
		t.Fatal(err)
	}
	settings := []string{"task=1..3", "data=" + data}
	f := newFleet(t)
	killAt := func(text string) {
		var reached atomic.Bool
		url := relay(t, f.server, func(sent []byte) (pass, hangUp bool) {
			reached.CompareAndSwap(false, bytes.Contains(sent, []byte(text)))
			return !reached.Load(), false
		})
		submit := f.start(drillArgs("submit", settings, "--redis", url)...)
		eventually(t, "submit sends "+text, reached.Load)
		submit.kill()
	}
	killAt("kernsweep:backlog") // with the data uploaded
	if sweeps := must(f.ledger.Overview(t.Context())).Sweeps; len(sweeps) != 0 {
		t.Fatalf("half a sweep exists: %+v", sweeps)
	}
	killAt("asynq:") // with the sweep stored, but no ticket issued
	f.worker()
	f.finishes(must(f.ledger.Overview(t.Context())).Sweeps[0].ID, settings)
}

func testSoak(t *testing.T) {
	settings := []string{"task=1..1500", "item=1..2", "sleep=8"}
	random := rand.New(rand.NewPCG(1, 2))
	f := newFleet(t, "--appendonly", "yes")
	id, client := f.submit(settings), f.server.Client()
	workers := []*process{f.worker(), f.worker(), f.worker()}
	replace := func(signal syscall.Signal) func(int) {
		return func(i int) {
			workers[i].signal(signal)
			workers[i] = f.worker()
			workers[i].says("worker started")
		}
	}
	faults := []func(worker int){
		replace(syscall.SIGKILL),
		replace(syscall.SIGTERM),
		func(i int) {
			stopped := workers[i]
			stopped.signal(syscall.SIGSTOP)
			time.AfterFunc(time.Duration(random.IntN(8000))*time.Millisecond, func() { stopped.signal(syscall.SIGCONT) })
		},
		func(int) { f.server.Kill(); f.server.Restart() },
		func(int) { client.ClientKillByFilter(t.Context(), "TYPE", "normal") },
		func(int) { deleteQueue(t.Context(), client) },
		func(int) { f.submit(settings) },
		func(int) { f.run(0, "cancel", id); f.run(0, "retry", id) },
	}
	for _, worker := range workers {
		worker.says("worker started")
	}
	for step, fault := range random.Perm(3 * len(faults)) {
		f.awaitSolves(55 * (step + 1))
		faults[fault%len(faults)](random.IntN(len(workers)))
	}
	f.finishes(id, settings)
}
