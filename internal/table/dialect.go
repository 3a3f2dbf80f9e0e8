package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
)

// dialect is how a file separates cells and lines.
type dialect struct {
	separator rune
	// bareReturns is set where lines end in CR alone, as Excel for Mac saves them.
	bareReturns bool
}

// oneColumn is a separator that no text contains.
const oneColumn = '\x1f'

func (d dialect) reader(source io.Reader) *csv.Reader {
	if d.bareReturns {
		source = returnsAsNewlines{source}
	}
	reader := csv.NewReader(source)
	reader.Comma = d.separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = d.separator != '\t' // which would swallow empty cells
	return reader
}

type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	for i, b := range buffer[:n] {
		if b == '\r' {
			buffer[i] = '\n'
		}
	}
	return n, err
}

// sample is the start of a file as one dialect reads it.
type sample struct {
	dialect dialect
	records []Record
	// width is the most common number of cells.
	width int
}

func takeSample(head []byte, d dialect) sample {
	const fewestRecords, mostRecords, enoughCells = 12, 1000, 20_000
	s := sample{dialect: d}
	reader := d.reader(bytes.NewReader(head))
	linesOfWidth := map[int]int{}
	for cellCount := 0; len(s.records) < fewestRecords || len(s.records) < mostRecords && cellCount < enoughCells; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if cells = trim(cells); err != nil || len(cells) == 0 {
			continue // the full reading reports a malformed line, unless it is a title
		}
		line, _ := reader.FieldPos(0)
		s.records = append(s.records, Record{Line: line, Cells: slices.Clone(cells)})
		cellCount += len(cells)
		if slices.ContainsFunc(cells, isNumber) {
			linesOfWidth[len(cells)] += mostRecords // titles must not outvote a few lines of data
		}
		linesOfWidth[len(cells)]++
		if linesOfWidth[len(cells)] > linesOfWidth[s.width] || linesOfWidth[len(cells)] == linesOfWidth[s.width] && len(cells) > s.width {
			s.width = len(cells)
		}
	}
	return s
}

// numericShare is the share of the sample's text that reads as numbers. A wrong
// separator cuts numbers apart or glues them together, and so scores less.
func (s sample) numericShare() float64 {
	numeric, all := 0, 1
	for _, record := range s.records {
		for _, cell := range record.Cells {
			if isNumber(cell) {
				numeric += len(cell)
			}
			all += len(cell)
		}
	}
	return float64(numeric) / float64(all)
}

// bestSample reads the start of a file with the separator that suits it best.
func bestSample(head []byte, wanted request) sample {
	bareReturns := !bytes.Contains(head, []byte("\n"))
	single := takeSample(head, dialect{oneColumn, bareReturns})
	best, bestShare := single, -1.0
	for _, separator := range "\t;|, " {
		if !bytes.ContainsRune(head, separator) {
			continue
		}
		candidate := takeSample(head, dialect{separator, bareReturns})
		if share := candidate.numericShare(); candidate.width > 1 && share > bestShare {
			best, bestShare = candidate, share
		}
	}
	if (best.dialect.separator == ',' || best.dialect.separator == ' ') && isOneColumn(single, best, wanted) {
		return single
	}
	return best
}

// isOneColumn tells lines such as "0,25", each one number, from lines of two.
func isOneColumn(single, split sample, wanted request) bool {
	first := slices.IndexFunc(single.records, func(record Record) bool { return isNumber(record.Cells[0]) })
	if first < 0 || slices.ContainsFunc(single.records[first:], func(record Record) bool { return !isNumber(record.Cells[0]) }) {
		return false
	}
	if !wanted.header {
		return wanted.columns == 1 && (len(single.records) > first+1 || wanted.rows == 1)
	}
	header := slices.IndexFunc(split.records, func(record Record) bool { return first > 0 && record.Line == single.records[first-1].Line })
	return header >= 0 && len(split.records[header].Cells) == 1
}
