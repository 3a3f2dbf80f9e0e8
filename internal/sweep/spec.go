// Package sweep turns a sweep file into a Plan: numbered rows, grouped into
// tasks, any of which can be expanded without listing the others.
package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/kernsweep/kernsweep/tasks"
)

// Limits on a sweep.
const (
	MaxSweepBytes = 1 << 20
	MaxDataBytes  = 512 << 20
	MaxRows       = 10_000_000
	// MaxCombinations limits the product from which where picks the rows.
	MaxCombinations = 100_000_000
	// MaxTaskBytes limits the estimated memory of a task on any machine.
	MaxTaskBytes = 1 << 40
	// MaxTaskRows splits a longer run of rows that share a factorisation.
	MaxTaskRows = 4096
)

// SpecVersion is the version of the stored Spec, and of how its rows and tasks
// are numbered.
const SpecVersion = 1

// Spec is a sweep as it is stored, in an output folder or in Redis.
type Spec struct {
	Version int `json:"version"`
	// Name is the name key, or else the sweep file's stem.
	Name    string    `json:"name"`
	Entries []Entry   `json:"entries"`
	Files   []FileRef `json:"files,omitempty"`
}

// FileRef identifies a data file by its content.
type FileRef struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Bytes  int    `json:"bytes"`
}

// Load reads a sweep file, applies settings of the form key=value, and checks
// everything that can be checked before the rows are solved. With settings, the
// path may be empty.
func Load(ctx context.Context, path string, settings []string, studies tasks.Registry) (*Plan, error) {
	var text []byte
	if path != "" {
		var err error
		if text, err = readFile(path, MaxSweepBytes, "a sweep file"); err != nil {
			return nil, err
		}
	}
	return Parse(ctx, path, text, settings, studies)
}

// Parse is Load for a file that has been read. The path appears in messages,
// and is where the search for data files starts.
func Parse(ctx context.Context, path string, text []byte, settings []string, studies tasks.Registry) (*Plan, error) {
	entries, err := parseDocument(path, text)
	if err != nil {
		return nil, err
	}
	for _, setting := range settings {
		if entries, err = applySetting(entries, setting); err != nil {
			return nil, err
		}
	}
	plan := &Plan{spec: Spec{Version: SpecVersion, Entries: entries}, source: "--set"}
	if path != "" {
		plan.source = path
		plan.spec.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	open := func(name string) (*tasks.File, error) { return plan.readData(filepath.Dir(path), name) }
	if err := plan.resolve(studies, open); err != nil {
		return nil, err
	}
	return plan, plan.number(ctx, plan.validate)
}

// Restore rebuilds the plan that gave a Spec, without checking its rows again.
// fetch is asked for a file's content when a study first needs it.
func Restore(ctx context.Context, spec Spec, fetch func(sha256 string) ([]byte, error), studies tasks.Registry) (*Plan, error) {
	if spec.Version != SpecVersion {
		return nil, fmt.Errorf("the sweep is stored in format %d, and this build reads format %d; use the kernsweep that wrote it, or a newer one",
			spec.Version, SpecVersion)
	}
	spec.Entries = slices.Clone(spec.Entries)
	plan := &Plan{spec: spec, source: "the stored sweep"}
	open := func(name string) (*tasks.File, error) {
		i := slices.IndexFunc(spec.Files, func(file FileRef) bool { return file.Path == name })
		if i < 0 {
			return nil, fmt.Errorf("the file %s was not stored with it", name)
		}
		hash := spec.Files[i].SHA256
		return &tasks.File{Path: name, Hash: hash, Read: sync.OnceValues(func() ([]byte, error) { return fetch(hash) })}, nil
	}
	if err := plan.resolve(studies, open); err != nil {
		return nil, err
	}
	return plan, plan.number(ctx, nil)
}

func (p *Plan) readData(folder, name string) (*tasks.File, error) {
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	content, err := readFile(path, MaxDataBytes, "a data file")
	if err != nil {
		return nil, fmt.Errorf("%w (paths are relative to the sweep file)", err)
	}
	sum := sha256.Sum256(content)
	file := &tasks.File{Path: name, Hash: hex.EncodeToString(sum[:]), Read: func() ([]byte, error) { return content, nil }}
	p.spec.Files = append(p.spec.Files, FileRef{Path: name, SHA256: file.Hash, Bytes: len(content)})
	return file, nil
}

// ReadData returns the content of a data file that is within the limit.
func ReadData(path string) ([]byte, error) { return readFile(path, MaxDataBytes, "a data file") }

func readFile(path string, limit int64, what string) ([]byte, error) {
	tooLarge := fmt.Errorf("%s is larger than %s, the limit for %s", path, humanize.IBytes(uint64(limit)), what)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Size() > limit:
		return nil, tooLarge
	case info.Mode().IsRegular():
		return os.ReadFile(path)
	}
	stream, err := os.Open(path) // a pipe does not know its size
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }()
	content, err := io.ReadAll(io.LimitReader(stream, limit+1))
	if int64(len(content)) > limit {
		return nil, tooLarge
	}
	return content, err
}
