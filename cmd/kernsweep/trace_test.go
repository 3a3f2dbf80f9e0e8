//go:build unix

package main

import (
	"context"
	"encoding/hex"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

type span struct {
	name, trace, parent string
	process             int64
	bits                int64
}

// collector receives OTLP, and keeps the spans by their IDs.
type collector struct {
	otlp.UnimplementedTraceServiceServer
	mutex sync.Mutex
	spans map[string]span
}

func (c *collector) Export(_ context.Context, request *otlp.ExportTraceServiceRequest) (*otlp.ExportTraceServiceResponse, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, resource := range request.ResourceSpans {
		var process int64
		for _, attribute := range resource.Resource.Attributes {
			if attribute.Key == "process.pid" {
				process = attribute.Value.GetIntValue()
			}
		}
		for _, s := range resource.ScopeSpans[0].Spans {
			kept := span{name: s.Name, trace: hex.EncodeToString(s.TraceId), parent: string(s.ParentSpanId), process: process}
			for _, attribute := range s.Attributes {
				if attribute.Key == "kernsweep.precision_bits" {
					kept.bits = attribute.Value.GetIntValue()
				}
			}
			c.spans[string(s.SpanId)] = kept
		}
	}
	return &otlp.ExportTraceServiceResponse{}, nil
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request otlp.ExportTraceServiceRequest
	if err := proto.Unmarshal(must(io.ReadAll(r.Body)), &request); err != nil || r.URL.Path != "/v1/traces" {
		http.Error(w, "not OTLP", http.StatusBadRequest)
		return
	}
	must(c.Export(r.Context(), &request))
}

// check wants one trace with just the given paths from its root, and returns its
// ID and the number of tasks from each process.
func (c *collector) check(t *testing.T, want ...string) (trace string, tasks map[int64]int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	paths, traces, tasks := map[string]bool{}, map[string]bool{}, map[int64]int{}
	for _, s := range c.spans {
		path := s.name
		for above := s; above.parent != ""; {
			above = c.spans[above.parent]
			path = above.name + "/" + path
		}
		paths[path], traces[s.trace], trace = true, true, s.trace
		if s.name == "task" && s.bits == 128 {
			tasks[s.process]++
		}
	}
	if got := slices.Sorted(maps.Keys(paths)); len(traces) != 1 || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%d traces with the spans %q, want one with %q", len(traces), got, want)
	}
	return trace, tasks
}

func batchPaths(root string) []string {
	return []string{root, root + "/report", root + "/batch", root + "/batch/queue wait", root + "/batch/task", root + "/batch/task/drill", root + "/batch/commit"}
}

func TestOneTraceFollowsASweep(t *testing.T) {
	t.Parallel()
	c := &collector{spans: map[string]span{}}
	server := httptest.NewServer(c)
	defer server.Close()
	f := newFleet(t)
	f.env = append(f.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL)
	workers := []*process{f.worker(), f.worker()}
	eventually(t, "both workers are there", func() bool { return len(must(f.ledger.Overview(t.Context())).Workers) == 2 })
	submit := f.run(0, drillArgs("submit", []string{"task=1..8", "sleep=300"}, "--wait", "--no-report")...)
	for _, worker := range workers {
		worker.signal(syscall.SIGTERM)
		worker.exits(0)
	}

	trace, tasks := c.check(t, append(batchPaths("submit"), "submit/collect")...)
	first, second := tasks[int64(workers[0].command.Process.Pid)], tasks[int64(workers[1].command.Process.Pid)]
	if first == 0 || second == 0 || first+second != 8 {
		t.Errorf("the workers have %d and %d task spans, of 8", first, second)
	}
	contains(t, submit.stderr(), trace)
	contains(t, f.run(0, "status", strings.Fields(submit.stdout())[0]).stdout(), trace)
}

func TestRunGivesTheSameSpansOverGRPC(t *testing.T) {
	t.Parallel()
	c := &collector{spans: map[string]span{}}
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	otlp.RegisterTraceServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	s := newSite(t)
	s.env = append(s.env, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://"+listener.Addr().String())
	s.run(0, drillArgs("run", tiny, "--no-report")...)
	c.check(t, batchPaths("run")...)
}
