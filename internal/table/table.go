package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Table is a whole file that has a header.
type Table struct {
	Heading
	Records []Record
}

// Read is NewReader for a whole file, which must have some data.
func Read(path string, content []byte, expected ...string) (*Table, error) {
	reader, err := NewReader(path, bytes.NewReader(content), expected...)
	if err != nil {
		return nil, err
	}
	t := &Table{Heading: reader.Heading}
	return t, reader.each(func(record Record) error {
		t.Records = append(t.Records, Record{Line: record.Line, Cells: slices.Clone(record.Cells)})
		return nil
	})
}

// each visits every record, of which there must be at least one.
func (r *Reader) each(visit func(Record) error) error {
	for count := 0; ; count++ {
		record, err := r.Read()
		switch {
		case errors.Is(err, io.EOF) && count == 0:
			return fmt.Errorf("%s: %w", r.Path, errNoData)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := visit(record); err != nil {
			return err
		}
	}
}

// IsNumeric reports whether a column is meant to hold numbers. One with a few
// gaps or slips still is, so that Numbers can name them.
func (t *Table) IsNumeric(column int) bool {
	numbers, words := 0, 0
	for _, record := range t.Records {
		switch cell := record.Cells[column]; {
		case isNumber(cell):
			numbers++
		case !isMissing(cell):
			words++
		}
	}
	return numbers > 0 && numbers >= words
}

// Numbers returns a column in which every cell must be a number.
func (t *Table) Numbers(column int) (*arith.Decimals, error) {
	numbers := new(arith.Decimals)
	numbers.Grow(len(t.Records))
	for _, record := range t.Records {
		number, err := t.Number(record, column)
		if err != nil {
			return nil, err
		}
		numbers.Append(number)
	}
	return numbers, nil
}

// Matrix is a file of numbers alone.
type Matrix struct {
	Rows, Columns int
	// Entries are stored row by row.
	Entries *arith.Decimals
	// Lines gives each row's line in the file.
	Lines []int
}

// ReadMatrix reads a file of numbers, passing over any title or header. columns
// is the width that the caller expects, or 0; it decides whether "0,25" is one
// number or two, and is the caller's to check.
func ReadMatrix(path string, content []byte, columns int) (*Matrix, error) {
	return readMatrix(path, content, request{columns: columns})
}

// ReadValues reads a list of numbers, one to a line or all on one. count is how
// many the caller expects, and is the caller's to check.
func ReadValues(path string, content []byte, count int) (*arith.Decimals, error) {
	matrix, err := readMatrix(path, content, request{rows: count, columns: 1})
	if err != nil {
		return nil, err
	}
	if matrix.Rows > 1 && matrix.Columns > 1 {
		return nil, fmt.Errorf("%s:%d: the line has %d numbers; give one value on each line", path, matrix.Lines[0], matrix.Columns)
	}
	return matrix.Entries, nil
}

func readMatrix(path string, content []byte, wanted request) (*Matrix, error) {
	reader, err := open(path, bytes.NewReader(content), wanted)
	if err != nil {
		return nil, err
	}
	matrix := &Matrix{Columns: reader.layout.width, Entries: new(arith.Decimals)}
	matrix.Entries.Grow(min(matrix.Columns*(bytes.Count(content, []byte("\n"))+1), len(content)/2+1))
	return matrix, reader.each(func(record Record) error {
		for column := range record.Cells {
			number, err := reader.Number(record, column)
			if err != nil {
				return err
			}
			matrix.Entries.Append(number)
		}
		matrix.Rows++
		matrix.Lines = append(matrix.Lines, record.Line)
		return nil
	})
}
