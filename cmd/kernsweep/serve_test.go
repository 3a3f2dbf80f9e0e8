package main

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/kernsweep/kernsweep/internal/browsertest"
	"github.com/kernsweep/kernsweep/internal/redistest"
)

// startServe returns the address of a live page, which ends with the test.
func startServe(t *testing.T, redisURL string) string {
	t.Helper()
	command := exec.Command("kernsweep", "serve", "--listen", "127.0.0.1:0", "--redis", redisURL)
	command.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait() // it was killed
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(address)
}

func TestServeFollowsASweep(t *testing.T) {
	const name = `=<script>alert("x")</script>../a`
	redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
	kernsweep := func(args ...string) string {
		t.Helper()
		output, err := exec.CommandContext(t.Context(), "kernsweep", append(args, "--redis", redis.URL)...).Output()
		if err != nil {
			t.Fatalf("kernsweep %s: %v", args[0], err)
		}
		return strings.TrimSpace(string(output))
	}
	redis.Kill()
	address := startServe(t, redis.URL)
	browser := browsertest.Start(t)
	browser.Open(address)
	browser.Await("#away", "cannot reach Redis")
	redis.Restart()
	browser.Await("main", "No sweep yet")

	id := kernsweep("submit", "--out", t.TempDir(), "--set", "study=interpolation", "--set", "sigma=[0.5, 1]", "--set", "N=4..9", "--set", "name='"+name+"'")
	browser.Await(".sweep h3", name)
	browser.Await(".sweep .rows", "0 of 12")
	browser.Await(".sweep .notice", "no worker is running")
	browser.FitsPhone()
	browser.Run(chromedp.Click(chromedp.CSS(".sweep a")), chromedp.WaitReady(chromedp.CSS("#provenance")))
	browser.Await(".notice", "This report is partial: 12 of 12 rows")

	browser.Open(address)
	redis.Kill()
	browser.Await("#away", "Redis is away")
	redis.Restart()
	browser.Await(".sweep .state", "running")
	kernsweep("worker", "--jobs", "1", "--exit-when-idle", "1s")
	browser.Await(".sweep .state", "done")
	browser.Await(".sweep .rows", "12 of 12")
	browser.Run(chromedp.Click(chromedp.CSS(".sweep a")), chromedp.WaitReady(chromedp.CSS("#provenance")))
	browser.Await("header", "12 rows, all ok")

	for _, request := range []struct {
		method, path, host string
		want               int
	}{
		{"GET", "", "localhost:1", http.StatusOK},
		{"GET", "", "elsewhere.example", http.StatusForbidden},
		{"GET", "sweeps/" + id + "/results.csv", "127.0.0.1.example", http.StatusForbidden},
		{"POST", "", "", http.StatusMethodNotAllowed},
		{"GET", "sweeps/" + id + "/results.csv", "", http.StatusOK},
		{"GET", "sweeps/" + id + "/figures/power.pdf", "", http.StatusOK},
		{"GET", "sweeps/" + id + "/journal.bin", "", http.StatusNotFound},
		{"GET", "sweeps/" + id + "/figures/..%2Fsweep.json", "", http.StatusNotFound},
		{"GET", "sweeps/0123456789abcdef/report.html", "", http.StatusNotFound},
	} {
		sent, err := http.NewRequestWithContext(t.Context(), request.method, address+request.path, nil)
		if err != nil {
			t.Fatal(err)
		}
		sent.Host = request.host
		response, err := http.DefaultClient.Do(sent)
		if err != nil {
			t.Fatal(err)
		}
		if err := response.Body.Close(); err != nil || response.StatusCode != request.want {
			t.Errorf("%+v: got status %d, %v", request, response.StatusCode, err)
		}
	}
}
