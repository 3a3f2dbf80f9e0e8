package folder

import (
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

// rowIndex knows where a journal holds each row of one plan, in nine bytes a row.
type rowIndex struct {
	plan    *sweep.Plan
	journal *journal.Journal
	// offsets are 0 for rows that the journal lacks.
	offsets []int64
	codes   []byte
	// shared says that the journal holds other sweeps too.
	shared bool
}

func indexRows(file *os.File, plan *sweep.Plan) (*rowIndex, error) {
	x := &rowIndex{plan: plan, offsets: make([]int64, plan.Rows()), codes: make([]byte, plan.Rows())}
	var err error
	x.journal, err = openJournal(file, func(frame journal.Frame) error {
		if frame.Sweep != plan.ID() {
			x.shared = true
			return nil
		}
		if err := x.check(frame.Records); err != nil {
			return err
		}
		x.note(frame.Records)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return x, nil
}

func openJournal(file *os.File, visit func(journal.Frame) error) (*journal.Journal, error) {
	j, err := journal.Open(file, visit)
	if errors.Is(err, journal.ErrFormat) {
		return nil, RefusedError{err}
	}
	return j, err
}

func (x *rowIndex) check(records []journal.Record) error {
	for _, record := range records {
		for _, row := range record.Rows {
			if row.Index >= len(x.offsets) {
				return fmt.Errorf("a record has row %d of a sweep of %d rows", row.Index+1, len(x.offsets))
			}
		}
	}
	return nil
}

func (x *rowIndex) note(records []journal.Record) {
	for _, record := range records {
		for _, row := range record.Rows {
			x.offsets[row.Index], x.codes[row.Index] = row.Offset, row.Result[0]
		}
	}
}

func (x *rowIndex) status(row int) tasks.Status {
	if x.offsets[row] == 0 {
		return tasks.Pending
	}
	return journal.Packed(x.codes[row:]).Status()
}

func (x *rowIndex) append(records []journal.Record) error {
	if err := x.check(records); err != nil {
		return err
	}
	records = journal.KeepRows(records, func(row journal.Row) bool { return !x.status(row.Index).Final() })
	if len(records) == 0 {
		return nil
	}
	for _, record := range records {
		for i, row := range record.Rows {
			key := x.plan.RowKey(row.Index)
			record.Rows[i].Key = key[:]
		}
	}
	if err := x.journal.Append(journal.Frame{Sweep: x.plan.ID(), Records: records}); err != nil {
		return err
	}
	x.note(records)
	return nil
}

// current yields the plan's records, less the rows that later ones replaced.
func (x *rowIndex) current() iter.Seq2[[]journal.Record, error] {
	inUse := func(row journal.Row) bool { return x.offsets[row.Index] == row.Offset }
	return func(yield func([]journal.Record, error) bool) {
		for frame, err := range x.journal.Frames() {
			if (err != nil || frame.Sweep == x.plan.ID()) && !yield(journal.KeepRows(frame.Records, inUse), err) {
				return
			}
		}
	}
}

// reusable shows visit the final rows of other sweeps that answer rows which the
// plan lacks, numbered as in the plan. Keys decide, so changed data never matches.
func (x *rowIndex) reusable(visit func([]journal.Record) error) error {
	if !x.shared {
		return nil
	}
	wanted := map[sweep.Fingerprint][]int{}
	for row := range x.offsets {
		if !x.status(row).Final() {
			key := x.plan.RowKey(row)
			wanted[key] = append(wanted[key], row)
		}
	}
	for frame, err := range x.journal.Frames() {
		if err != nil || len(wanted) == 0 {
			return err
		}
		if frame.Sweep == x.plan.ID() {
			continue
		}
		var records []journal.Record
		for _, record := range frame.Records {
			records = append(records, x.renumber(record, wanted)...)
		}
		if err := visit(records); err != nil {
			return err
		}
	}
	return nil
}

// renumber takes the wanted rows of another sweep's record, as a record for each task.
func (x *rowIndex) renumber(other journal.Record, wanted map[sweep.Fingerprint][]int) []journal.Record {
	var records []journal.Record
	places := map[int]int{}
	for _, row := range other.Rows {
		var key sweep.Fingerprint
		if copy(key[:], row.Key); !row.Result.Status().Final() {
			continue
		}
		for _, index := range wanted[key] {
			task, _ := x.plan.Locate(index)
			if _, known := places[task]; !known {
				places[task] = len(records)
				record := other
				record.Task, record.Reused, record.Rows = task, true, nil
				records = append(records, record)
			}
			record := &records[places[task]]
			record.Rows = append(record.Rows, journal.Row{Index: index, Result: row.Result})
		}
		delete(wanted, key)
	}
	return records
}
