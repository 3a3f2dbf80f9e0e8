// Package redistest starts real Redis servers for tests, each on a free loopback port.
package redistest

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// Server is a redis-server from PATH. It ends with its test.
type Server struct {
	// Addr is HOST:PORT.
	Addr string
	Port string
	URL  string

	t       testing.TB
	dir     string
	args    []string
	process *os.Process
	ended   chan struct{}
}

// Start starts a server with extra arguments, in which PORT stands for its port.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	return start(t, t.TempDir(), append([]string{"--port", "PORT", "--save", ""}, args...))
}

// StartSentinel starts a Sentinel with the given lines of configuration.
func StartSentinel(t testing.TB, lines ...string) *Server {
	t.Helper()
	dir := t.TempDir()
	config := filepath.Join(dir, "sentinel.conf")
	if err := os.WriteFile(config, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return start(t, dir, []string{config, "--sentinel", "--port", "PORT"})
}

func start(t testing.TB, dir string, args []string) *Server {
	t.Helper()
	s := &Server{t: t, dir: dir, args: args}
	t.Cleanup(s.Kill)
	var log string
	for range 3 { // another process may take the port first
		s.Port = FreePort(t)
		s.Addr, s.URL = "127.0.0.1:"+s.Port, "redis://127.0.0.1:"+s.Port
		if log = s.launch(); log == "" {
			return s
		}
	}
	t.Fatalf("redis-server did not start:\n%s", log)
	return nil
}

// FreePort returns a loopback port on which nothing listened a moment ago.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// launch waits for the server's own log to say that it is up, so that a stranger
// on the port is never taken for it. It returns the log if the server ends instead.
func (s *Server) launch() (failure string) {
	s.t.Helper()
	log, err := os.CreateTemp(s.dir, "log")
	if err != nil {
		s.t.Fatal(err)
	}
	command := exec.Command("redis-server")
	for _, arg := range s.args {
		if arg == "PORT" {
			arg = s.Port
		}
		command.Args = append(command.Args, arg)
	}
	command.Args = append(command.Args, "--bind", "127.0.0.1")
	command.Dir, command.Stdout, command.Stderr = s.dir, log, log
	if err := command.Start(); err != nil {
		s.t.Fatalf("%v; make test gets a redis-server", err)
	}
	ended := make(chan struct{})
	s.process, s.ended = command.Process, ended
	go func() {
		_ = command.Wait() // it is killed
		_ = log.Close()
		close(ended)
	}()
	for {
		text, _ := os.ReadFile(log.Name())
		if bytes.Contains(bytes.ToLower(text), []byte("ready to accept connections")) || bytes.Contains(text, []byte("+monitor")) {
			return ""
		}
		select {
		case <-ended:
			text, _ = os.ReadFile(log.Name())
			return "it ended: " + string(text)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Kill ends the server without warning.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Kill() // it may have ended
		<-s.ended
	}
}

// Restart starts a killed server again, on its port and with its files.
func (s *Server) Restart() {
	s.t.Helper()
	if log := s.launch(); log != "" {
		s.t.Fatalf("redis-server did not restart:\n%s", log)
	}
}

// Client returns a client of the server's default user.
func (s *Server) Client() *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.Addr})
	s.t.Cleanup(func() { _ = client.Close() })
	return client
}
