package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// request is what the caller knows of a table before it is read.
type request struct {
	header bool
	// names are expected in the header.
	names []string
	// rows and columns are 0 where they are not known.
	rows, columns int
}

// layout is where the data lies in a file.
type layout struct {
	dialect  dialect
	spelling spelling
	names    []string
	// skipLines come before the data, and margin empty columns to its left.
	skipLines, margin int
	width             int
}

var errNoData = errors.New("the file has no line of data")

// discover works out a file's layout from its start.
func discover(head []byte, wanted request) (layout, error) {
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.IndexByte(head, 0) >= 0 {
		return layout{}, errors.New("this is not a text file; save the sheet as CSV")
	}
	s := bestSample(head, wanted)
	if len(s.records) == 0 {
		return layout{}, errNoData
	}
	found := layout{dialect: s.dialect}
	first := s.firstData()
	if wanted.header {
		header, err := s.header(wanted.names)
		if err != nil {
			return found, err
		}
		first, found.names = header+1, s.records[header].Cells
		found.skipLines = s.records[header].Line
	} else {
		if first < 0 {
			return found, errNoData
		}
		found.skipLines = s.records[first].Line - 1
	}

	data := s.records[first:]
	found.width = len(found.names)
	if !wanted.header {
		found.width = s.width
	}
	found.margin = max(0, indent(s.records[len(s.records)-1].Cells))
	for _, record := range append([]Record{{Cells: found.names}}, data...) {
		if record.Cells != nil {
			found.margin = min(found.margin, indent(record.Cells))
		}
	}
	found.width -= found.margin
	if wanted.header {
		found.names = found.names[found.margin:]
	}
	found.spelling = learnSpelling(data, s.dialect.separator)
	return found, nil
}

// firstData finds the first record that is neither a title nor a header. A line
// that could be data with a slip in it counts as data, so that it is reported.
func (s sample) firstData() int {
	return slices.IndexFunc(s.records, func(record Record) bool {
		if len(record.Cells) == s.width {
			return slices.ContainsFunc(record.Cells, resemblesNumber)
		}
		return allNumbers(record.Cells)
	})
}

// header finds the header's record: the first with the names expected, or else
// the last full line of text above the numbers.
func (s sample) header(expected []string) (int, error) {
	for i := range s.records {
		s.records[i].Cells = uncomment(s.records[i].Cells, s.dialect.separator)
		if len(expected) > 0 && hasNames(s.records[i].Cells, expected) && len(s.records[i].Cells) >= s.width {
			return i, nil
		}
		if len(s.records[i].Cells) >= s.width && allNumbers(s.records[i].Cells) {
			break
		}
	}
	above := s.records[:1]
	if first := s.firstData(); first >= 0 {
		above = s.records[:first]
	}
	for i, record := range slices.Backward(above) {
		if len(record.Cells) >= s.width {
			return i, nil
		}
	}
	if len(above) > 0 {
		return len(above) - 1, nil // too short for its data, as the reading will report
	}
	if len(expected) > 0 && allNumbers(s.records[0].Cells) {
		return 0, fmt.Errorf("line %d holds numbers where a header should name the columns, such as %q", s.records[0].Line, expected[0])
	}
	return 0, nil
}

// uncomment takes off the # with which numpy and gnuplot begin a header.
func uncomment(cells []string, separator rune) []string {
	if separator == ' ' && cells[0] == "#" && len(cells) > 1 {
		return cells[1:]
	}
	if rest, ok := strings.CutPrefix(cells[0], "# "); ok {
		cells[0] = strings.TrimSpace(rest)
	}
	return cells
}

func hasNames(cells, names []string) bool {
	for _, name := range names {
		if !slices.ContainsFunc(cells, func(cell string) bool { return sameName(cell, name) }) {
			return false
		}
	}
	return true
}

func allNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && !isNumber(cell) })
}
