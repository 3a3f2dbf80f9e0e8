// Package live serves a read-only page of a fleet's sweeps and workers, and each sweep's report so far.
package live

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/report/page"
)

// redisPatience is how long a page waits for Redis before it says that Redis is away.
const redisPatience = 3 * time.Second

// Fleet is how a Server reaches the sweeps.
type Fleet struct {
	// Connect is called until it succeeds, so that the page can start before Redis.
	Connect func(ctx context.Context) (*ledger.Ledger, error)
	// Pull copies a sweep's rows so far into a folder.
	Pull func(ctx context.Context, from *ledger.Ledger, id, dir string) (*folder.Folder, error)
}

// Server is the http.Handler of the live page. It must be closed.
type Server struct {
	fleet     Fleet
	localOnly bool
	routes    *http.ServeMux
	reports   reports

	mutex  sync.Mutex
	ledger *ledger.Ledger
}

// NewServer returns the handler for a listener at the given address. On loopback
// it answers only requests that name this machine: a page from elsewhere could
// otherwise point its own host name here and read the results.
func NewServer(fleet Fleet, address net.Addr) *Server {
	s := &Server{fleet: fleet, localOnly: isLoopback(address.String()), routes: http.NewServeMux()}
	s.routes.HandleFunc("GET /{$}", s.serveOverview)
	s.routes.HandleFunc("GET /sweeps/{id}/{file...}", s.serveReport)
	return s
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("X-Frame-Options", "DENY")
	if s.localOnly && !isLoopback(r.Host) {
		http.Error(w, "This page is served to this machine only: open it as localhost, or start kernsweep serve with another --listen address.", http.StatusForbidden)
		return
	}
	s.routes.ServeHTTP(w, r)
}

// Close ends the connection to Redis, and removes the reports.
func (s *Server) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := s.reports.close()
	if s.ledger != nil {
		err = errors.Join(err, s.ledger.Close())
	}
	return err
}

// Connect tries Redis now, rather than at the first request.
func (s *Server) Connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, redisPatience)
	defer cancel()
	_, err := s.connect(ctx)
	return err
}

func (s *Server) connect(ctx context.Context) (_ *ledger.Ledger, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ledger == nil {
		s.ledger, err = s.fleet.Connect(ctx)
	}
	return s.ledger, err
}

func (s *Server) serveOverview(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), redisPatience)
	defer cancel()
	var overview page.Fleet
	connection, err := s.connect(ctx)
	if err == nil {
		overview.Place = connection.Place()
		overview.Overview, err = connection.Overview(ctx)
	}
	if err != nil {
		overview.Problem = err.Error()
	}
	var html bytes.Buffer
	if err := overview.Write(&html); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if _, err := html.WriteTo(w); err != nil {
		slog.Debug("a reader left before the page was sent", "error", err)
	}
}
