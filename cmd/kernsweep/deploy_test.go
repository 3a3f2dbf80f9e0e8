//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"go.yaml.in/yaml/v3"

	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/redistest"
)

const deployedPassword = "deployed"

func deployed(name string) []byte { return must(os.ReadFile(filepath.Join("../../deploy", name))) }

// lastDocument decodes the last YAML document of a file in deploy/.
func lastDocument[T any](t *testing.T, name string) (last T) {
	decoder := yaml.NewDecoder(bytes.NewReader(deployed(name)))
	for {
		var next T
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return last
		} else if err != nil {
			t.Fatal(err)
		}
		last = next
	}
}

// onLoopback puts in a line's password, and a free loopback port to listen on.
func onLoopback(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if strings.HasPrefix(word, "$") {
			words[i] = deployedPassword
		} else if strings.HasSuffix(word, ":9090") {
			words[i] = "127.0.0.1:0"
		}
	}
	return words
}

func deployRedis(t *testing.T, command []string) *fleet {
	if command[0] != "redis-server" {
		t.Fatalf("Redis is started with %v", command)
	}
	f := &fleet{site: newSite(t), server: redistest.Start(t, onLoopback(command[1:])...)}
	if err := f.server.Client().Ping(t.Context()).Err(); !redis.IsAuthError(err) {
		t.Errorf("without a password, Redis gives %v", err)
	}
	f.connect(ledger.Address{URL: f.server.URL, Password: deployedPassword})
	f.env = append(f.env, "KERNSWEEP_REDIS_PASSWORD="+deployedPassword)
	return f
}

// serves checks that a worker finishes a sweep, answers its probes, and stops cleanly.
func (f *fleet) serves(t *testing.T, worker *process, probes ...string) {
	f.finishes(f.submit(tiny), tiny)
	for _, path := range probes {
		if code, _ := get(t, worker.address()+path); code != http.StatusOK {
			t.Errorf("%s gives %d", path, code)
		}
	}
	worker.signal(syscall.SIGTERM)
	worker.exits(0)
}

func TestDeployedLinesRun(t *testing.T) {
	together(t, map[string]func(*testing.T){
		"Dockerfile": testDockerfile, "compose": testCompose, "Kubernetes": testKubernetes, "systemd": testSystemd, "Slurm": testSlurm,
	})
}

func testDockerfile(t *testing.T) {
	var args []string
	if err := json.Unmarshal(regexp.MustCompile(`(?m)^CMD (.*)`).FindSubmatch(deployed("Dockerfile"))[1], &args); err != nil {
		t.Fatal(err)
	}
	f := newFleet(t)
	f.serves(t, f.start(onLoopback(args)...), "/healthz")
}

func testCompose(t *testing.T) {
	services := lastDocument[struct {
		Services map[string]struct{ Command, Ports []string }
	}](t, "compose.yaml").Services
	for name, service := range services {
		if slices.ContainsFunc(service.Ports, func(port string) bool { return !strings.HasPrefix(port, "127.0.0.1:") }) {
			t.Errorf("%s has the ports %v", name, service.Ports)
		}
	}
	f := deployRedis(t, services["redis"].Command)
	f.serves(t, f.start(onLoopback(services["worker"].Command)...), "/metrics")
}

func testKubernetes(t *testing.T) {
	type probe struct {
		Get struct{ Path string } `yaml:"httpGet"`
	}
	type container struct {
		Command, Args []string
		Live          probe `yaml:"livenessProbe"`
		Ready         probe `yaml:"readinessProbe"`
	}
	type manifest struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
			Triggers []struct{ Metadata map[string]string }
		}
	}
	f := deployRedis(t, lastDocument[manifest](t, "kubernetes/redis.yaml").Spec.Template.Spec.Containers[0].Command)
	key := lastDocument[manifest](t, "kubernetes/autoscaler.yaml").Spec.Triggers[0].Metadata["listName"]
	scaler := redis.NewClient(&redis.Options{Addr: f.server.Addr, Password: deployedPassword})
	defer func() { _ = scaler.Close() }()
	backlog := func() int64 { return must(scaler.SCard(t.Context(), key).Result()) }

	endless := f.submit([]string{"hang=[1]"})
	withoutWorker := backlog()
	pod := lastDocument[manifest](t, "kubernetes/worker.yaml").Spec.Template.Spec.Containers[0]
	worker := f.start(onLoopback(pod.Args)...)
	f.awaitSolves(1)
	whileRunning := backlog()
	f.run(0, "cancel", endless)
	f.serves(t, worker, pod.Live.Get.Path, pod.Ready.Get.Path)
	if withoutWorker != 1 || whileRunning != 1 || backlog() != 0 {
		t.Errorf("the autoscaler sees %d, then %d, then %d; want 1, 1 and 0", withoutWorker, whileRunning, backlog())
	}
}

func testSystemd(t *testing.T) {
	line := regexp.MustCompile(`(?m)^ExecStart=\S*/kernsweep (.*)`).FindSubmatch(deployed("kernsweep-worker.service"))[1]
	f := newFleet(t)
	f.serves(t, f.start(onLoopback(strings.Fields(string(line)))...), "/healthz")
}

func testSlurm(t *testing.T) {
	f := newFleet(t)
	f.env = append(f.env, "SLURM_CPUS_PER_TASK=3", "SLURM_MEM_PER_NODE=1000")
	worker := f.startProgram("bash", "-c", strings.Replace(string(deployed("slurm.sh")), "exec kernsweep", "exec "+drillProgram, 1))
	f.serves(t, worker)
	contains(t, worker.stderr(), `jobs=3 memory="900 MiB"`)
}
