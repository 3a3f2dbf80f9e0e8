// Package folder keeps a sweep's output folder: the resolved sweep, copies of its
// data files and the journal of its rows, beside the files that a report writes.
//
// One process at a time writes to a folder, files are replaced atomically, and a
// file that kernsweep did not write is never touched.
package folder

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

const journalName = "journal.bin"

// usualNames are checked before any work starts, so that a clash is not found at its end.
var usualNames = []string{manifestName, journalName, "results.csv", "tasks.csv", "report.html", "model.json"}

// Folder is a locked output folder. Its methods may be called concurrently, except
// that nothing may be appended while Records is being read.
type Folder struct {
	*Dir
	provenance Provenance

	mutex sync.Mutex
	rows  *rowIndex
}

// Create makes dir the folder of a plan. Rows that it holds from other sweeps
// are kept, and those that answer rows of the plan count as finished.
func Create(dir string, plan *sweep.Plan, provenance Provenance) (*Folder, error) {
	claimed, err := Claim(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{Dir: claimed, provenance: provenance}
	if err := f.create(plan); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Check refuses a folder that Create would refuse now.
func Check(dir string) error {
	claimed, err := Claim(dir)
	if err != nil {
		return err
	}
	if err = claimed.checkUsable(); err == nil {
		err = checkJournal(filepath.Join(dir, journalName))
	}
	return errors.Join(err, claimed.Close())
}

func checkJournal(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	j, err := openJournal(file, func(journal.Frame) error { return nil })
	if err != nil {
		return err
	}
	return j.Close()
}

func (d *Dir) checkUsable() error {
	if _, err := readManifest(d.path); errors.Is(err, errNewer) {
		return err
	}
	for _, name := range usualNames {
		if err := d.checkFree(name); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) create(plan *sweep.Plan) error {
	if err := f.checkUsable(); err != nil {
		return err
	}
	if err := f.openRows(plan); err != nil {
		return err
	}
	if err := f.writeManifest(plan); err != nil {
		return err
	}
	return f.rows.reusable(f.Append)
}

// Open opens the folder of an earlier run or submit.
func Open(ctx context.Context, dir string, studies tasks.Registry) (*Folder, error) {
	if _, err := readManifest(dir); err != nil {
		return nil, err // before a lock file is left in a folder that is not ours
	}
	claimed, err := Claim(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{Dir: claimed}
	var plan *sweep.Plan
	if plan, f.provenance, err = readPlan(ctx, dir, studies); err == nil {
		err = f.openRows(plan)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Copy creates a folder with the sweep and the rows so far of another, which may be in use.
func Copy(ctx context.Context, from, to string, studies tasks.Registry) (*Folder, error) {
	plan, provenance, err := readPlan(ctx, from, studies)
	if err != nil {
		return nil, err
	}
	f, err := Create(to, plan, provenance)
	if err != nil {
		return nil, err
	}
	if err := Read(from, plan, f.Append); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) openRows(plan *sweep.Plan) error {
	if err := f.own(journalName); err != nil {
		return err
	}
	file, err := f.root.OpenFile(journalName, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	f.rows, err = indexRows(file, plan)
	return err
}

// Read shows visit the records that dir has of a plan's rows, from that sweep or
// another. It takes no lock and writes nothing, and dir need not exist.
func Read(dir string, plan *sweep.Plan, visit func([]journal.Record) error) (err error) {
	if _, err := readManifest(dir); errors.Is(err, errNewer) {
		return err
	}
	file, err := os.Open(filepath.Join(dir, journalName))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	rows, err := indexRows(file, plan)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.journal.Close()) }()
	for records, err := range rows.current() {
		if err != nil {
			return err
		}
		if err := visit(records); err != nil {
			return err
		}
	}
	return rows.reusable(visit)
}

// Plan returns the folder's sweep.
func (f *Folder) Plan() *sweep.Plan { return f.rows.plan }

// Provenance says where the folder's sweep came from.
func (f *Folder) Provenance() Provenance { return f.provenance }

// Append journals records of the folder's sweep. A row that is final stays as it is.
func (f *Folder) Append(records []journal.Record) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := f.rows.append(records); err != nil {
		return fmt.Errorf("saving finished rows: %w; the rows saved before are safe, and the same command resumes from them", err)
	}
	return nil
}

// Status returns a row's status without reading its result.
func (f *Folder) Status(row int) tasks.Status {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.rows.status(row)
}

// Result returns a row's result, which is pending if the folder lacks it.
func (f *Folder) Result(row int) (tasks.Result, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.rows.offsets[row] == 0 {
		return tasks.Result{Status: tasks.Pending}, nil
	}
	result, err := f.rows.journal.Result(f.rows.offsets[row])
	if err != nil {
		return result, fmt.Errorf("%s: row %d: %w", filepath.Join(f.path, journalName), row+1, err)
	}
	return result, nil
}

// Records yields the computations that gave the folder's rows, in the order of
// their arrival. The bytes of a record's rows are valid until the next is yielded.
func (f *Folder) Records() iter.Seq2[journal.Record, error] {
	return func(yield func(journal.Record, error) bool) {
		for records, err := range f.rows.current() {
			if err != nil {
				yield(journal.Record{}, err)
				return
			}
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

// Close makes the journal durable, and releases the folder.
func (f *Folder) Close() error {
	if f.rows == nil {
		return f.Dir.Close()
	}
	return errors.Join(f.rows.journal.Close(), f.Dir.Close())
}
