package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kernsweep/kernsweep/internal/drill"
	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/tasks"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, message string) {
	t.Helper()
	if _, ok := errors.AsType[RefusedError](err); !ok || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want a refusal with %q", err, message)
	}
}

// tree returns the content of a folder's files, the lock's aside.
func tree(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == lockName {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	}))
	return files
}

func sample(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/version-1")))
	return dir
}

func rows(t *testing.T, f *Folder) string {
	var all []string
	for row := range f.Plan().Rows() {
		result, err := f.Result(row)
		check(t, err)
		all = append(all, strings.Join(append([]string{string(result.Status)}, result.Cells...), " "))
	}
	return strings.Join(all, ", ")
}

func record(row int, status tasks.Status, cells ...string) []journal.Record {
	return []journal.Record{{Task: row, Rows: []journal.Row{{Index: row, Result: journal.Pack(tasks.Result{Status: status, Cells: cells})}}}}
}

func TestStoredSampleOpensWhole(t *testing.T) {
	f, err := Open(t.Context(), sample(t), drill.Studies)
	check(t, err)
	defer func() { check(t, f.Close()) }()
	if got := rows(t, f); got != "failed, ok vc14701ef 2, ok vad6422f2 2, ok v381a399c 2" {
		t.Errorf("the rows are %s", got)
	}
	var records []string
	for record, err := range f.Records() {
		check(t, err)
		records = append(records, fmt.Sprint(record.Task, len(record.Rows), record.Reused))
	}
	if got := strings.Join(records, ", "); got != "1 2 true, 0 2 false" {
		t.Errorf("the records are %s", got)
	}
	data, err := f.Plan().Files()[0].Read()
	if err != nil || string(data) != "some data\n" || f.Provenance().Created.Before(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("the data is %q, %v, and the provenance %v", data, err, f.Provenance())
	}
	check(t, f.Write("results.csv", content(nil)))
}

func TestNewerFormatsAreRefusedAndKept(t *testing.T) {
	for name, text := range map[string]string{
		manifestName: `{"id": [], "version": 2}`,
		journalName:  "kernsweep journal 2\n",
	} {
		dir := sample(t)
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		before, plan := tree(t, dir), drill.Plan(t)
		_, err := Open(t.Context(), dir, drill.Studies)
		refused(t, err, "upgrade kernsweep")
		_, err = Create(dir, plan, Provenance{})
		refused(t, err, "upgrade kernsweep")
		refused(t, Read(dir, plan, nil), "upgrade kernsweep")
		refused(t, Check(dir), "upgrade kernsweep")
		if !maps.Equal(before, tree(t, dir)) {
			t.Errorf("with a newer %s, the folder was changed", name)
		}
	}
}

func TestNewerSweepIsRefusedAndKept(t *testing.T) {
	dir := sample(t)
	check(t, os.WriteFile(filepath.Join(dir, manifestName), []byte(`{"version": 1, "sweep": {"version": 99}}`), 0o600))
	_, err := Create(dir, drill.Plan(t), Provenance{})
	refused(t, err, "upgrade kernsweep")
}

func TestOthersFilesAreNeverHarmed(t *testing.T) {
	for _, name := range append([]string{ownedName}, usualNames...) {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		_, err := Create(dir, drill.Plan(t), Provenance{})
		refused(t, err, name+" was not written by kernsweep")
		if files := tree(t, dir); !maps.Equal(files, map[string]string{name: "mine"}) {
			t.Errorf("beside %s the folder has %v", name, files)
		}
	}

	dir, outside := t.TempDir(), t.TempDir()
	check(t, errors.Join(os.WriteFile(filepath.Join(dir, "notes"), []byte("mine"), 0o600), os.Symlink(outside, filepath.Join(dir, "link"))))
	d, err := Claim(dir)
	check(t, err)
	refused(t, d.Write("notes", content(nil)), "not written by kernsweep")
	refused(t, d.Write("link/a", content(nil)), "cannot write")
	refused(t, d.Write("../a", content(nil)), "cannot write")
	check(t, errors.Join(d.Write("figures/a", content(nil)), d.Prune(func(string) bool { return true }), d.Close(), os.Remove(filepath.Join(dir, "link"))))
	if files := tree(t, dir); !maps.Equal(files, map[string]string{"notes": "mine", ownedName: ownedHeader}) || len(tree(t, outside)) > 0 {
		t.Errorf("the folder has %v", files)
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, tempPrefix+"LEFT"), nil, 0o600))
	d, err := Claim(dir)
	check(t, err)
	check(t, d.Write("a", content([]byte("old"))))
	err = d.Write("a", func(w io.Writer) error { return errors.Join(content(make([]byte, 1<<17))(w), io.ErrShortWrite) })
	if files := tree(t, dir); !errors.Is(err, io.ErrShortWrite) || files["a"] != "old" || len(files) != 2 {
		t.Errorf("got %v, and the files %v", err, slices.Collect(maps.Keys(files)))
	}
	_, err = Claim(dir)
	refused(t, err, "in use")
	check(t, errors.Join(d.Close(), Check(dir)))
}

func TestOnlyFinalRowsStayAndAreReused(t *testing.T) {
	dir := t.TempDir()
	f, err := Create(dir, drill.Plan(t, "task=1..4"), Provenance{})
	check(t, err)
	for _, records := range [][]journal.Record{
		record(0, tasks.OK, "a"), record(0, tasks.OK, "late"),
		record(1, tasks.Timeout), record(1, tasks.Imprecise, "b"),
		record(2, tasks.Failed),
	} {
		check(t, f.Append(records))
	}
	if got := rows(t, f); got != "ok a, imprecise b, failed, pending" || f.Append(record(4, tasks.OK)) == nil {
		t.Errorf("the rows are %s, or one beyond them was taken", got)
	}
	copied, err := Copy(t.Context(), dir, t.TempDir(), drill.Studies)
	check(t, err)
	if rows(t, copied) != rows(t, f) {
		t.Errorf("the copy has %s", rows(t, copied))
	}
	check(t, errors.Join(copied.Close(), f.Close()))

	for settings, want := range map[string]string{
		"task=[3, 2, 9, 1]; timeout=1h": "pending, imprecise b, pending, ok a",
		"task=1; let={twice: [1, 2]}":   "ok a, ok a",
		"task=1; digits=5":              "pending",
	} {
		plan := drill.Plan(t, strings.Split(settings, "; ")...)
		f, err := Create(dir, plan, Provenance{})
		check(t, err)
		if got := rows(t, f); got != want {
			t.Errorf("%s has %s, want %s", settings, got, want)
		}
		check(t, f.Close())
	}
}
