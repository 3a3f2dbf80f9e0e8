package folder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

// Version is the version of the folder's layout.
const Version = 1

const (
	manifestName = "sweep.json"
	// inputsName holds a copy of each data file, named by its hash.
	inputsName = "inputs"
)

var errNewer = errors.New("a newer kernsweep wrote it")

// Provenance says which build planned a sweep, and when.
type Provenance struct {
	Build   string    `json:"build"`
	Created time.Time `json:"created"`
	// Trace is the ID of the sweep's trace.
	Trace string `json:"trace,omitempty"`
}

type manifest struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Provenance
	Sweep sweep.Spec `json:"sweep"`
}

func readManifest(dir string) (manifest, error) {
	var m manifest
	name := filepath.Join(dir, manifestName)
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return m, refuse("%s is not an output folder: it has no %s; run and submit --wait write one", dir, manifestName)
	} else if err != nil {
		return m, RefusedError{err}
	}
	// Fields of the wrong type do not stop the decoder, so any later layout shows its version.
	err = json.Unmarshal(text, &m)
	if m.Version > Version || m.Sweep.Version > sweep.SpecVersion {
		return m, refuse("%s: %w (format %d.%d; this one reads %d.%d); upgrade kernsweep, or choose another folder with --out",
			name, errNewer, m.Version, m.Sweep.Version, Version, sweep.SpecVersion)
	}
	if err != nil || m.Version < 1 {
		return m, refuse("%s is damaged, or not kernsweep's; running the sweep again repairs it", name)
	}
	return m, nil
}

func readPlan(ctx context.Context, dir string, studies tasks.Registry) (*sweep.Plan, Provenance, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, Provenance{}, err
	}
	plan, err := sweep.Restore(ctx, m.Sweep, func(hash string) ([]byte, error) {
		return os.ReadFile(filepath.Join(dir, inputsName, filepath.Base(hash)))
	}, studies)
	if err != nil {
		return nil, Provenance{}, RefusedError{fmt.Errorf("%s: %w", filepath.Join(dir, manifestName), err)}
	}
	if plan.ID() != m.ID {
		return nil, Provenance{}, refuse("%s was written by a kernsweep with other numerics (%s), or has been edited; use that kernsweep, or run the sweep again", dir, m.Build)
	}
	return plan, m.Provenance, nil
}

// writeManifest stores the data first, so that a manifest never names what is not there.
func (f *Folder) writeManifest(plan *sweep.Plan) error {
	needed := map[string]bool{}
	for _, file := range plan.Files() {
		name := path.Join(inputsName, file.Hash)
		needed[name] = true
		data, err := file.Read()
		if err != nil {
			return err
		}
		if info, err := f.root.Stat(name); err == nil && info.Size() == int64(len(data)) {
			continue
		}
		if err := f.Write(name, content(data)); err != nil {
			return err
		}
	}
	err := f.Write(manifestName, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(manifest{Version, plan.ID(), f.provenance, plan.Spec()})
	})
	if err != nil {
		return err
	}
	return f.Prune(func(name string) bool { return path.Dir(name) == inputsName && !needed[name] })
}
