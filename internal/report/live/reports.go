package live

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/kernsweep/kernsweep/internal/ledger"
	"github.com/kernsweep/kernsweep/internal/report"
)

// keptReports bounds the temporary folders.
const keptReports = 8

// reports are the temporary output folders of the sweeps last looked at.
type reports struct {
	// mutex also keeps a crowd of readers from writing many reports at once.
	mutex  sync.Mutex
	recent []snapshot
}

type snapshot struct {
	id, dir string
	stage   stage
}

// stage changes whenever a sweep's rows do.
type stage struct {
	submitted, ended time.Time
	rowsDone         int
}

// isPublic keeps back the copies of the sweep's data files and its journal.
func isPublic(name string) bool {
	return slices.ContainsFunc([]string{report.PageName, "*.csv", "model*.json", "figures/*"}, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are sound
		return matches
	})
}

func (s *Server) serveReport(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("file"), report.PageName)
	if !fs.ValidPath(name) || !isPublic(name) {
		http.NotFound(w, r)
		return
	}
	file, err := s.openReport(r.Context(), r.PathValue("id"), name)
	switch {
	case errors.Is(err, ledger.ErrNoSweep):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, fs.ErrNotExist):
		http.NotFound(w, r)
	case err != nil:
		http.Error(w, "The report cannot be written now: "+err.Error(), http.StatusServiceUnavailable)
	default:
		defer func() { _ = file.Close() }() // it was only read
		http.ServeContent(w, r, name, time.Time{}, file)
	}
}

// openReport writes a report anew only for its page, so that the page's links lead to what it shows.
func (s *Server) openReport(ctx context.Context, id, name string) (*os.File, error) {
	brief, cancel := context.WithTimeout(ctx, redisPatience)
	defer cancel()
	connection, err := s.connect(brief)
	if err != nil {
		return nil, err
	}
	status, err := connection.Status(brief, id)
	if err != nil {
		return nil, err
	}
	current := snapshot{id: id, stage: stage{status.Submitted, status.Ended, status.RowsDone}}

	s.reports.mutex.Lock()
	defer s.reports.mutex.Unlock()
	known := slices.IndexFunc(s.reports.recent, func(old snapshot) bool { return old.id == id })
	if known >= 0 && (name != report.PageName || s.reports.recent[known].stage == current.stage) {
		return os.OpenInRoot(s.reports.recent[known].dir, filepath.FromSlash(name))
	}
	if current.dir, err = os.MkdirTemp("", "kernsweep-serve-"); err != nil {
		return nil, err
	}
	if err := s.writeReport(ctx, connection, current); err != nil {
		return nil, errors.Join(err, os.RemoveAll(current.dir))
	}
	if err := s.reports.keep(current, known); err != nil {
		return nil, err
	}
	return os.OpenInRoot(current.dir, filepath.FromSlash(name))
}

func (s *Server) writeReport(ctx context.Context, connection *ledger.Ledger, into snapshot) error {
	output, err := s.fleet.Pull(ctx, connection, into.id, into.dir)
	if err != nil {
		return err
	}
	summary, err := report.Write(ctx, output, report.Options{})
	if slices.Contains(summary.Files, report.PageName) {
		err = nil // the page itself tells of a model that is missing
	}
	return errors.Join(err, output.Close())
}

// keep adds a snapshot in place of the one at an index or, if that is negative and room is short, of the oldest.
func (r *reports) keep(fresh snapshot, replaced int) (err error) {
	if replaced >= 0 || len(r.recent) == keptReports {
		replaced = max(replaced, 0)
		err = os.RemoveAll(r.recent[replaced].dir)
		r.recent = slices.Delete(r.recent, replaced, replaced+1)
	}
	r.recent = append(r.recent, fresh)
	return err
}

func (r *reports) close() (err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, old := range r.recent {
		err = errors.Join(err, os.RemoveAll(old.dir))
	}
	return err
}
