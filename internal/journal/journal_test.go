package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/tasks"
)

type fataler interface {
	Helper()
	Fatal(args ...any)
}

func check(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe opens a journal, and returns a line for each row with all that is stored of it.
func describe(t fataler, path string) (*Journal, []string, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	check(t, err)
	j, err := Open(file, func(Frame) error { return nil })
	if err != nil {
		return nil, nil, err
	}
	var lines []string
	for frame, err := range j.Frames() {
		check(t, err)
		for _, r := range frame.Records {
			for _, row := range r.Rows {
				result, err := j.Result(row.Offset)
				lines = append(lines, fmt.Sprintf("%s %d %s %s %s %s %t %d %s %v %v",
					frame.Sweep, r.Task, r.Worker, r.Build, r.Started.Format(time.RFC3339Nano), r.Elapsed, r.Reused, row.Index, row.Key, result, err))
			}
		}
	}
	return j, lines, nil
}

func reopen(t fataler, path string, content []byte) (*Journal, []string, error) {
	check(t, os.WriteFile(path, content, 0o600))
	return describe(t, path)
}

func sampleFrames() []Frame {
	noon := time.Date(2027, 1, 4, 12, 0, 0, 1000, time.UTC)
	row := func(index int, status tasks.Status, digits int, note string, cells ...string) Row {
		return Row{Index: index, Key: fmt.Appendf(nil, "key%d", index), Result: Pack(tasks.Result{Cells: cells, Status: status, Digits: digits, Note: note})}
	}
	return []Frame{
		{"first", []Record{
			{Task: 7, Worker: "a:1", Build: "v1", Started: noon, Elapsed: time.Second, Rows: []Row{row(300, tasks.OK, 3, "", "1.25e-400", ""), row(2, tasks.Imprecise, 1, "ceiling", "2e+00", "9")}},
			{Task: 1, Worker: "a:1", Build: "v1", Started: noon.Add(-time.Hour), Rows: []Row{row(4, tasks.Singular, 0, "rank 3")}},
		}},
		{"second", []Record{{Worker: "b:2", Build: "v2", Started: noon, Reused: true, Rows: []Row{row(0, tasks.Infeasible, 0, "é")}}}},
		{"first", []Record{{Task: 2, Started: noon, Rows: []Row{row(5, tasks.Timeout, 0, "slow"), row(6, tasks.Failed, 0, "crash")}}}},
	}
}

var sampleLines = []string{
	"first 7 a:1 v1 2027-01-04T12:00:00.000001Z 1s false 300 key300 {[1.25e-400 ] ok 3 } <nil>",
	"first 7 a:1 v1 2027-01-04T12:00:00.000001Z 1s false 2 key2 {[2e+00 9] imprecise 1 ceiling} <nil>",
	"first 1 a:1 v1 2027-01-04T11:00:00.000001Z 0s false 4 key4 {[] singular 0 rank 3} <nil>",
	"second 0 b:2 v2 2027-01-04T12:00:00.000001Z 0s true 0 key0 {[] infeasible 0 é} <nil>",
	"first 2   2027-01-04T12:00:00.000001Z 0s false 5 key5 {[] timeout 0 slow} <nil>",
	"first 2   2027-01-04T12:00:00.000001Z 0s false 6 key6 {[] failed 0 crash} <nil>",
}

// writeSample returns the sample's bytes, and where each of its frames ends.
func writeSample(t *testing.T) (content []byte, ends []int) {
	path := filepath.Join(t.TempDir(), "journal")
	j, _, err := describe(t, path)
	check(t, err)
	for _, frame := range sampleFrames() {
		check(t, j.Append(frame))
		ends = append(ends, int(j.end))
	}
	check(t, j.Close())
	content, err = os.ReadFile(path)
	check(t, err)
	return content, ends
}

func TestStoredSampleOpensWhole(t *testing.T) {
	written, _ := writeSample(t)
	stored, err := os.ReadFile("testdata/version-1.bin")
	check(t, err)
	j, lines, err := reopen(t, filepath.Join(t.TempDir(), "journal"), stored)
	check(t, errors.Join(err, j.Close()))
	if !slices.Equal(lines, sampleLines) {
		t.Errorf("read:\n%s", strings.Join(lines, "\n"))
	}
	if !bytes.Equal(written, stored) {
		t.Error("the format has changed, and Version has not")
	}
}

func TestTornJournalKeepsEarlierFramesAndGoesOn(t *testing.T) {
	content, ends := writeSample(t)
	path := filepath.Join(t.TempDir(), "journal")
	for size := range content {
		whole, _ := slices.BinarySearch(ends, size+1)
		want := append(slices.Clone(sampleLines[:[]int{0, 3, 4}[whole]]), sampleLines[3])
		// A power cut can leave zeros where the data should be.
		zeros := make([]byte, size%2*min(40, int(content[size])))
		j, _, err := reopen(t, path, append(content[:size:size], zeros...))
		check(t, err)
		check(t, j.Append(sampleFrames()[1]))
		check(t, j.file.Close())
		j, lines, err := describe(t, path)
		check(t, errors.Join(err, j.Close()))
		if !slices.Equal(lines, want) {
			t.Fatalf("cut at %d, it has:\n%s", size, strings.Join(lines, "\n"))
		}
	}
}

func TestDamageCostsItsFrameAlone(t *testing.T) {
	content, ends := writeSample(t)
	for at := ends[0] + 4; at < ends[1]; at++ {
		damaged := slices.Clone(content)
		damaged[at] ^= 1
		j, lines, err := reopen(t, filepath.Join(t.TempDir(), "journal"), damaged)
		check(t, errors.Join(err, j.Close()))
		if !slices.Equal(lines, slices.Delete(slices.Clone(sampleLines), 3, 4)) {
			t.Fatalf("damaged at %d, it has:\n%s", at, strings.Join(lines, "\n"))
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for content, message := range map[string]string{"kernsweep journal 12\nmore": "version 12, newer than 1", "dear diary": "move it away"} {
		_, _, err := reopen(t, filepath.Join(t.TempDir(), "journal"), []byte(content))
		if !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), message) {
			t.Errorf("%q gives %v", content, err)
		}
	}
}

func TestResultsComeBackFromAnyPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	rapid.Check(t, func(t *rapid.T) {
		results := rapid.SliceOf(rapid.Custom(func(t *rapid.T) tasks.Result {
			return tasks.Result{
				Cells:  rapid.SliceOfN(rapid.String(), 1, 5).Draw(t, "cells"),
				Status: rapid.SampledFrom(storedStatuses).Draw(t, "status"),
				Digits: rapid.IntRange(0, 30).Draw(t, "digits"),
				Note:   strings.Repeat("n", rapid.IntRange(0, 2*windowSize).Draw(t, "note")),
			}
		})).Draw(t, "results")
		j, _, err := reopen(t, path, nil)
		check(t, err)
		defer func() { check(t, j.file.Close()) }()
		rows := make([]Row, len(results))
		for i, result := range results {
			rows[i] = Row{Index: i, Result: Pack(result)}
			check(t, j.Append(Frame{Records: []Record{{Rows: rows[i : i+1]}}}))
		}
		for _, row := range rapid.Permutation(rows).Draw(t, "order") {
			if got, err := j.Result(row.Offset); err != nil || !reflect.DeepEqual(got, results[row.Index]) {
				t.Fatalf("row %d is %v, %v", row.Index, got, err)
			}
		}
	})
}

// FuzzJournal takes its input as a whole file, and, since few inputs would pass a
// checksum, as records too.
func FuzzJournal(f *testing.F) {
	stored, err := os.ReadFile("testdata/version-1.bin")
	check(f, err)
	f.Add(stored)
	f.Add([]byte(header + "\xff\xff\xff\xff\x00\x00\x00\x00"))
	for _, frame := range sampleFrames() {
		f.Add(AppendRecords(nil, frame.Records))
	}
	path := filepath.Join(f.TempDir(), "journal")
	f.Fuzz(func(t *testing.T, data []byte) {
		j, before, err := reopen(t, path, data)
		if errors.Is(err, ErrFormat) {
			j, before, err = reopen(t, path, nil)
		}
		check(t, err)
		records, err := DecodeRecords(data)
		if err != nil {
			records = sampleFrames()[0].Records
		}
		check(t, errors.Join(j.Append(Frame{Records: records}), j.file.Close()))
		j, after, err := describe(t, path)
		check(t, errors.Join(err, j.Close()))
		if len(after) != len(before)+CountRows(records) || !slices.Equal(after[:len(before)], before) {
			t.Errorf("before:\n%q\nafter:\n%q", before, after)
		}
	})
}

func BenchmarkAppendAndOpen(b *testing.B) {
	frame := Frame{Sweep: "0123456789abcdef"}
	for i := range 1000 {
		result := tasks.Result{Cells: slices.Repeat([]string{"1.2345678e-09"}, 8), Status: tasks.OK, Digits: 8}
		frame.Records = append(frame.Records, Record{Task: i, Rows: []Row{{Index: i, Key: make([]byte, 16), Result: Pack(result)}}})
	}
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "journal")
			for b.Loop() {
				j, _, err := reopen(b, path, nil)
				for range rows / len(frame.Records) {
					check(b, errors.Join(err, j.Append(frame)))
				}
				j, err = Open(j.file, func(Frame) error { return nil })
				check(b, errors.Join(err, j.Close()))
			}
		})
	}
}
