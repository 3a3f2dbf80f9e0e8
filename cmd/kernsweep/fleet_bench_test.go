//go:build linux

package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// quietFleet has workers that are up, and that do not log their solves.
func quietFleet(b *testing.B, workers int) (*fleet, []*process) {
	f := newFleet(b, "--appendonly", "yes")
	f.env = append(f.env, "DRILL_LOG=")
	var started []*process
	for range workers {
		started = append(started, f.worker())
	}
	eventually(b, "the workers are there", func() bool { return len(must(f.ledger.Overview(b.Context())).Workers) == workers })
	return f, started
}

func (f *fleet) redisNumber(section, name string) float64 {
	return must(strconv.ParseFloat(f.server.Client().InfoMap(f.t.Context()).Item(section, name), 64))
}

func (f *fleet) redisSeconds() float64 {
	return f.redisNumber("CPU", "used_cpu_sys") + f.redisNumber("CPU", "used_cpu_user")
}

// cpuSeconds is that of a process that has ended, and of its children.
func (p *process) cpuSeconds() float64 {
	return (p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()).Seconds()
}

func (p *process) megabytes(field string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid)))
	return must(strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)) * 1024 / 1e6
}

func secondsOf(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// BenchmarkFleetRecovery times the way from kill -9 to the task running again.
func BenchmarkFleetRecovery(b *testing.B) {
	for b.Loop() {
		f := newFleet(b)
		f.submit([]string{"hang=[1]"})
		victim := f.worker()
		f.awaitSolves(1)
		victim.kill()
		b.ReportMetric(secondsOf(func() { f.worker(); f.awaitSolves(2) }), "s-to-recover")
	}
}

// BenchmarkFleetQueue counts the CPU time of all processes for tasks that do nothing.
func BenchmarkFleetQueue(b *testing.B) {
	for _, c := range []struct {
		name    string
		tasks   float64
		seconds string
	}{{"batched", 20000, "seconds=0"}, {"one-by-one", 4096, "seconds=1"}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				f, workers := quietFleet(b, 2)
				before := f.redisSeconds()
				submit := f.run(0, drillArgs("submit", []string{fmt.Sprint("task=1..", c.tasks), c.seconds})...)
				for must(f.ledger.Backlog(b.Context())) > 0 {
					time.Sleep(200 * time.Millisecond)
				}
				redis := f.redisSeconds() - before
				total := redis + submit.cpuSeconds()
				for _, worker := range workers {
					worker.signal(syscall.SIGTERM)
					total += worker.exits(0).cpuSeconds()
				}
				b.ReportMetric(1e6*total/c.tasks, "cpu-µs/task")
				b.ReportMetric(1e6*redis/c.tasks, "redis-µs/task")
			}
		})
	}
}

func BenchmarkFleetIdleWorker(b *testing.B) {
	for b.Loop() {
		f, workers := quietFleet(b, 1)
		f.awaitDone(f.submit([]string{"task=1..20000"}))
		before := f.redisSeconds()
		seconds := secondsOf(func() { time.Sleep(10 * time.Second) })
		b.ReportMetric(1e6*(f.redisSeconds()-before)/seconds, "redis-µs/s")
		b.ReportMetric(workers[0].megabytes("VmRSS"), "resident-MB")
		b.ReportMetric(workers[0].megabytes("RssAnon"), "private-MB")
	}
}

// BenchmarkFleetMillionRows has a task for each row, and seven results in each.
func BenchmarkFleetMillionRows(b *testing.B) {
	million := []string{"submit", "--set", "study=interpolation", "--set", "N=2", "--set", "sigma=geomspace(0.5, 2, 1000000)", "--set", "target=x"}
	for b.Loop() {
		f, _ := quietFleet(b, 2)
		var id string
		b.ReportMetric(secondsOf(func() { id = strings.TrimSpace(f.run(0, million...).stdout()) }), "s-to-submit")
		eventually(b, "it is under way", func() bool { return f.status(id).RowsDone > 0 })
		b.ReportMetric(secondsOf(func() { f.run(0, drillArgs("submit", tiny, "--wait", "--no-report")...) }), "s-for-small-sweep")
		<-f.start("status", id, "--watch").ended
		b.ReportMetric(f.redisNumber("Memory", "used_memory")/1e6, "redis-MB")
		report := f.run(0, "report", id)
		b.ReportMetric(float64(report.command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "report-MB")
		b.ReportMetric(report.cpuSeconds(), "report-cpu-s")
	}
}

// BenchmarkFleetScaling needs two idle cores.
func BenchmarkFleetScaling(b *testing.B) {
	seconds := func(workers int) float64 {
		f, _ := quietFleet(b, workers)
		return secondsOf(func() { f.run(0, drillArgs("submit", []string{"task=1..200", "spin=5e5"}, "--wait", "--no-report")...) })
	}
	for b.Loop() {
		b.ReportMetric(seconds(1)/seconds(2), "times-sooner")
	}
}

func BenchmarkRunOneRow(b *testing.B) {
	s := newSite(b)
	for b.Loop() {
		s.run(0, drillArgs("run", nil, "--no-report")...)
	}
}
