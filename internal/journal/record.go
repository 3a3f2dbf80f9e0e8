package journal

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/kernsweep/kernsweep/tasks"
)

// Record is one computation of a task: who did it, when, and the rows that came out.
type Record struct {
	// Task counts from 0.
	Task    int
	Worker  string
	Build   string
	Started time.Time
	Elapsed time.Duration
	// Reused marks rows that were computed for another sweep.
	Reused bool
	Rows   []Row
}

// CountRows returns the number of rows in records.
func CountRows(records []Record) (rows int) {
	for _, record := range records {
		rows += len(record.Rows)
	}
	return rows
}

// KeepRows copies records with some of their rows, and drops those left with none.
func KeepRows(records []Record, keep func(Row) bool) []Record {
	kept := make([]Record, 0, len(records))
	for _, record := range records {
		record.Rows = slices.DeleteFunc(slices.Clone(record.Rows), func(row Row) bool { return !keep(row) })
		if len(record.Rows) > 0 {
			kept = append(kept, record)
		}
	}
	return kept
}

// Row is a finished row of a Record.
type Row struct {
	// Index is the row's place in its sweep, from 0.
	Index int
	// Key names the row's problem in any sweep. Only journals store it.
	Key    []byte
	Result Packed
	// Offset is where a journal holds the result.
	Offset int64
}

// Packed is a tasks.Result in its stored form.
type Packed []byte

// storedStatuses gives each status its stored code.
var storedStatuses = []tasks.Status{tasks.OK, tasks.Imprecise, tasks.Singular, tasks.Infeasible, tasks.Timeout, tasks.Failed}

var errMalformed = errors.New("a stored record is malformed")

// Pack encodes a result that is not pending.
func Pack(result tasks.Result) Packed {
	packed := make([]byte, 0, 8+len(result.Note)+len(result.Cells)*(result.Digits+8))
	packed = appendInt(packed, slices.Index(storedStatuses, result.Status))
	packed = appendInt(packed, result.Digits)
	packed = appendText(packed, result.Note)
	packed = appendInt(packed, len(result.Cells))
	for _, cell := range result.Cells {
		packed = appendText(packed, cell)
	}
	return packed
}

// Status returns the result's status without unpacking the rest.
func (p Packed) Status() tasks.Status { return storedStatuses[p[0]] }

func (p Packed) hasStatus() bool { return len(p) > 0 && int(p[0]) < len(storedStatuses) }

// Unpack decodes the result.
func (p Packed) Unpack() (tasks.Result, error) {
	if !p.hasStatus() {
		return tasks.Result{}, errMalformed
	}
	in := decoder{data: p, at: 1}
	whole := string(p) // one allocation serves every cell
	text := func() string {
		size := len(in.bytes())
		return whole[in.at-size : in.at]
	}
	result := tasks.Result{Status: p.Status(), Digits: in.int(), Note: text()}
	if cells := in.count(); cells > 0 {
		result.Cells = make([]string, cells)
	}
	for i := range result.Cells {
		result.Cells[i] = text()
	}
	return result, in.finish()
}

// The flags of an encoded record.
const (
	flagReused = 1 << iota
	flagNewWorker
)

// AppendRecords appends the encoding of records to out. Tasks, times and rows
// are stored as differences, which compress to almost nothing.
func AppendRecords(out []byte, records []Record) []byte {
	return appendRecords(out, records, func(*Row, int) {})
}

func appendRecords(out []byte, records []Record, placed func(row *Row, at int)) []byte {
	out = appendInt(out, len(records))
	var previous Record
	var started int64
	var index int
	for _, record := range records {
		flags := 0
		if record.Reused {
			flags |= flagReused
		}
		if record.Worker != previous.Worker || record.Build != previous.Build {
			flags |= flagNewWorker
		}
		out = appendInt(out, flags)
		if flags&flagNewWorker != 0 {
			out = appendText(appendText(out, record.Worker), record.Build)
		}
		out = binary.AppendVarint(out, int64(record.Task-previous.Task))
		out = binary.AppendVarint(out, record.Started.UnixMicro()-started)
		out = binary.AppendVarint(out, record.Elapsed.Microseconds())
		out = appendInt(out, len(record.Rows))
		for i := range record.Rows {
			row := &record.Rows[i]
			out = appendText(binary.AppendVarint(out, int64(row.Index-index)), row.Key)
			placed(row, len(out))
			out = appendText(out, row.Result)
			index = row.Index
		}
		previous, started = record, record.Started.UnixMicro()
	}
	return out
}

// DecodeRecords reverses AppendRecords. The rows share data's memory.
func DecodeRecords(data []byte) ([]Record, error) {
	in := decoder{data: data}
	return in.records(0), in.finish()
}

// records decodes records whose data lies at the given offset of a journal.
func (d *decoder) records(offset int64) []Record {
	var records []Record
	var record Record
	var started int64
	var index int
	for left := d.count(); left > 0 && !d.broken; left-- {
		flags := d.int()
		record.Reused = flags&flagReused != 0
		if flags&flagNewWorker != 0 {
			record.Worker, record.Build = string(d.bytes()), string(d.bytes())
		}
		record.Task += int(d.signed())
		started += d.signed()
		record.Started = time.UnixMicro(started).UTC()
		record.Elapsed = time.Duration(d.signed()) * time.Microsecond
		record.Rows = make([]Row, d.count())
		for i := range record.Rows {
			index += int(d.signed())
			row := Row{Index: index, Key: d.bytes()}
			row.Offset = offset + int64(d.at)
			row.Result = d.bytes()
			d.require(index >= 0 && row.Result.hasStatus())
			record.Rows[i] = row
		}
		d.require(record.Task >= 0)
		records = append(records, record)
	}
	return records
}

func appendInt(out []byte, n int) []byte { return binary.AppendUvarint(out, uint64(n)) }

func appendText[T ~string | ~[]byte](out []byte, text T) []byte {
	return append(appendInt(out, len(text)), text...)
}

// decoder reads fields in turn. Once broken, it reads zeros.
type decoder struct {
	data   []byte
	at     int
	broken bool
}

func (d *decoder) require(condition bool) bool {
	d.broken = d.broken || !condition
	return !d.broken
}

func (d *decoder) int() int {
	n, size := binary.Uvarint(d.data[d.at:])
	if !d.require(size > 0 && n <= math.MaxInt32) {
		return 0
	}
	d.at += size
	return int(n)
}

func (d *decoder) signed() int64 {
	n, size := binary.Varint(d.data[d.at:])
	if !d.require(size > 0) {
		return 0
	}
	d.at += size
	return n
}

// count reads how many items follow, each of at least one byte.
func (d *decoder) count() int {
	n := d.int()
	if !d.require(n <= len(d.data)-d.at) {
		return 0
	}
	return n
}

func (d *decoder) bytes() []byte {
	size := d.count()
	d.at += size
	return d.data[d.at-size : d.at : d.at]
}

func (d *decoder) finish() error {
	if !d.require(d.at == len(d.data)) {
		return errMalformed
	}
	return nil
}
