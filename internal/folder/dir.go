package folder

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const (
	lockName   = ".kernsweep.lock"
	tempPrefix = ".kernsweep.tmp."
	// ownedName lists the files that kernsweep wrote, one a line.
	ownedName   = "kernsweep.files"
	ownedHeader = "# kernsweep wrote these files, and replaces no others\n"
)

// RefusedError says that a folder cannot be used as it is. Nothing in it was harmed.
type RefusedError struct{ error }

func (e RefusedError) Unwrap() error { return e.error }

func refuse(format string, args ...any) error { return RefusedError{fmt.Errorf(format, args...)} }

// Dir is a directory that this process alone writes to. Names within it use
// forward slashes. Its methods may be called concurrently.
type Dir struct {
	path string
	root *os.Root
	lock *flock.Flock

	mutex sync.Mutex
	owned map[string]bool
	// listed is the size of the list's whole lines. A full disk may have left part of another.
	listed int
}

// Claim creates a directory if need be, and locks it.
func Claim(dir string) (*Dir, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, refuse("cannot create the output folder: %w; choose another with --out", err)
	}
	d := &Dir{path: dir, lock: flock.New(filepath.Join(dir, lockName), flock.SetPermissions(0o666)), owned: map[string]bool{}}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, refuse("cannot write to the output folder: %w; choose another with --out", err)
	}
	if !locked {
		return nil, refuse("%s is in use by another kernsweep; wait for it, or choose another folder with --out", dir)
	}
	if d.root, err = os.OpenRoot(dir); err != nil {
		return nil, errors.Join(err, d.lock.Close())
	}
	if err := errors.Join(d.readOwned(), d.removeTemps()); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Dir) readOwned() error {
	content, err := d.root.ReadFile(ownedName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	list, ours := strings.CutPrefix(string(content), ownedHeader)
	if !ours && !strings.HasPrefix(ownedHeader, list) {
		return d.foreign(ownedName)
	}
	d.listed = bytes.LastIndexByte(content, '\n') + 1
	for line := range strings.Lines(list) {
		if name, whole := strings.CutSuffix(line, "\n"); whole {
			d.owned[name] = true
		}
	}
	return nil
}

// removeTemps clears up after a writer that was killed.
func (d *Dir) removeTemps() error {
	temps, err := fs.Glob(d.root.FS(), tempPrefix+"*")
	for _, temp := range temps {
		err = errors.Join(err, d.root.Remove(temp))
	}
	return err
}

// Path returns the directory's path.
func (d *Dir) Path() string { return d.path }

// Close releases the directory.
func (d *Dir) Close() error { return errors.Join(d.root.Close(), d.lock.Close()) }

func (d *Dir) foreign(name string) error {
	return refuse("%s was not written by kernsweep, which will not replace it; move it, or choose another folder with --out", filepath.Join(d.path, name))
}

// checkFree refuses a name that a file of somebody else's has taken.
func (d *Dir) checkFree(name string) error {
	info, err := d.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return refuse("cannot write %s in %s: %w; choose another folder with --out", name, d.path, err)
	case !d.owned[name] || !info.Mode().IsRegular():
		return d.foreign(name)
	}
	return nil
}

// own lists a name as ours. That comes before the file is made, so that a crash
// never leaves one of our files looking foreign.
func (d *Dir) own(name string) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if err := d.checkFree(name); err != nil || d.owned[name] {
		return err
	}
	text := name + "\n"
	if d.listed == 0 {
		text = ownedHeader + text
	}
	list, err := d.root.OpenFile(ownedName, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if _, err = list.WriteAt([]byte(text), int64(d.listed)); err == nil && name == journalName {
		err = list.Sync() // the other files can be deleted and written again
	}
	if err = errors.Join(err, list.Close()); err == nil {
		d.owned[name], d.listed = true, d.listed+len(text)
	}
	return err
}

// Write creates or replaces a file. Readers see the old content or the new, whole.
func (d *Dir) Write(name string, write func(io.Writer) error) error {
	if err := d.own(name); err != nil {
		return err
	}
	if err := d.replace(name, write); err != nil {
		return fmt.Errorf("writing %s: %w", filepath.Join(d.path, name), err)
	}
	return nil
}

func (d *Dir) replace(name string, write func(io.Writer) error) error {
	if err := d.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	temp := tempPrefix + rand.Text()
	file, err := d.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = d.root.Rename(temp, name)
	}
	if err != nil {
		return errors.Join(err, d.root.Remove(temp))
	}
	return nil
}

func content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Prune removes the files that kernsweep wrote and that stale picks.
func (d *Dir) Prune(stale func(name string) bool) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	before := len(d.owned)
	list := ownedHeader
	for _, name := range slices.Sorted(maps.Keys(d.owned)) {
		if !stale(name) {
			list += name + "\n"
			continue
		}
		if err := d.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		delete(d.owned, name)
	}
	if len(d.owned) == before {
		return nil
	}
	if err := d.replace(ownedName, content([]byte(list))); err != nil {
		return err
	}
	d.listed = len(list)
	return nil
}
