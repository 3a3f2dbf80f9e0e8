package ledger

import (
	"context"
	"embed"
	"fmt"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/kernsweep/kernsweep/tasks"
)

// Layout is the version of the keys below, of what they hold, and of the tickets.
const Layout = 1

// The keys that all sweeps share.
const (
	// layoutKey holds Layout.
	layoutKey = "kernsweep:layout"
	// sweepsKey is the set of all sweeps' IDs.
	sweepsKey = "kernsweep:sweeps"
	// activeKey is the set of the running sweeps' IDs.
	activeKey = "kernsweep:active"
	// backlogKey is the set of the open batches of running sweeps, those in
	// progress included. Autoscalers read its size.
	backlogKey = "kernsweep:backlog"
	// workersKey maps each worker's name to its last heartbeat, in JSON.
	workersKey = "kernsweep:workers"
)

// tenderKey exists while some worker of this build's numerics has just tended their sweeps.
var tenderKey = "kernsweep:tender:" + strconv.Itoa(tasks.NumericsVersion)

// part names one of the keys of a sweep.
type part string

// An open batch is in exactly one of waiting, offered, running and parked.
const (
	// head is a hash of the sweep's description, state and counts: see headFields.
	head part = "head"
	// batches maps each open batch to its JSON. A sweep is done when it is empty.
	batches part = "batches"
	// waiting lists the batches to offer next.
	waiting part = "waiting"
	// offered scores the batches that have a ticket by the time of its issue.
	offered part = "offered"
	// running scores the claimed batches by the end of their lease.
	running part = "running"
	// parked scores the batches that a worker was too small for by their bytes.
	parked part = "parked"
	// deaths counts the leases of each batch that ran out.
	deaths part = "deaths"
	// failures lists what retry would reopen: see failure.
	failures part = "failures"
	// results lists deflated journal records. A later row replaces an earlier one.
	results part = "results"
	// files maps HASH:N to the Nth piece of a data file.
	files part = "files"
)

func (p part) of(sweep string) string { return "kernsweep:sweep:" + sweep + ":" + string(p) }

// staged is where one submit uploads a part. It expires if the submit dies.
func (p part) staged(upload string) string { return "kernsweep:staged:" + upload + ":" + string(p) }

// queueName keeps workers from tickets whose rows they might compute differently.
func queueName(priority Priority) string {
	return fmt.Sprintf("kernsweep-%d.%d-%s", Layout, tasks.NumericsVersion, priority)
}

//go:embed scripts
var scriptFiles embed.FS

// script is one atomic change to a sweep. Its file in scripts/ describes it.
type script func() *redis.Script

func newScript(name string) script {
	return sync.OnceValue(func() *redis.Script {
		prelude, _ := scriptFiles.ReadFile("scripts/prelude.lua") // embedded, so it is there
		body, _ := scriptFiles.ReadFile("scripts/" + name + ".lua")
		return redis.NewScript(string(prelude) + string(body))
	})
}

var (
	submitScript = newScript("submit")
	claimScript  = newScript("claim")
	renewScript  = newScript("renew")
	parkScript   = newScript("park")
	commitScript = newScript("commit")
	tendScript   = newScript("tend")
	cancelScript = newScript("cancel")
	resumeScript = newScript("resume")
	deleteScript = newScript("delete")
)

// scriptKeys are in the order in which scripts/prelude.lua names them.
func scriptKeys(sweep string) []string {
	var keys []string
	for _, p := range []part{head, batches, waiting, offered, running, parked, deaths, failures, results, files} {
		keys = append(keys, p.of(sweep))
	}
	return append(keys, sweepsKey, activeKey, backlogKey)
}

func (l *Ledger) run(ctx context.Context, s script, sweep string, args ...any) *redis.Cmd {
	return s().Run(ctx, l.redis, scriptKeys(sweep), append([]any{sweep}, args...)...)
}
