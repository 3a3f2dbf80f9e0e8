// Package table reads CSV files as people save them: with any usual separator
// and number spelling, empty rows, and titles above the header. What is missing
// or ambiguous gets a message with its line and column; no line of data is
// dropped.
package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kernsweep/kernsweep/internal/suggest"
	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Record is one line of data.
type Record struct {
	// Line counts the file's lines from 1.
	Line int
	// Cells are trimmed, and as many as the table has columns.
	Cells []string
}

// Heading is what a table knows before its first line of data.
type Heading struct {
	// Path names the file in messages.
	Path string
	// Names are the header's cells, or nil if there is no header.
	Names []string

	spelling spelling
}

// Reader streams the lines of a table.
type Reader struct {
	Heading

	csv    *csv.Reader
	layout layout
}

// NewReader reads a table that has a header. The names that the caller expects
// in it tell the header from a title that looks like one.
func NewReader(path string, source io.Reader, expected ...string) (*Reader, error) {
	return open(path, source, request{header: true, names: expected})
}

func open(path string, source io.Reader, wanted request) (*Reader, error) {
	const sampleLimit = 1 << 20
	buffered := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), sampleLimit)
	head, err := buffered.Peek(sampleLimit)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	found, err := discover(head, wanted)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Reader{
		Path: path, Names: found.names, spelling: found.spelling,
		csv:    found.dialect.reader(buffered),
		layout: found,
	}, nil
}

// Read returns the next line that is not empty, or io.EOF. The next call
// overwrites the record's slice.
func (r *Reader) Read() (Record, error) {
	for {
		cells, err := r.csv.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			if malformed.StartLine <= r.layout.skipLines {
				continue
			}
			return Record{}, fmt.Errorf(`%s:%d: a quote is out of place; put the whole cell in quotes, and double each " within it`, r.Path, malformed.StartLine)
		}
		if err != nil {
			return Record{}, err
		}
		line, _ := r.csv.FieldPos(0)
		if cells = trim(cells); line <= r.layout.skipLines || len(cells) == 0 {
			continue
		}
		margin, end := r.layout.margin, r.layout.margin+r.layout.width
		if len(cells) > end || indent(cells) < margin {
			return Record{}, fmt.Errorf("%s:%d: the line has %d cells, but the table has %d columns; quote a cell that contains %q",
				r.Path, line, len(cells)-min(margin, indent(cells)), r.layout.width, r.layout.dialect.separator)
		}
		for len(cells) < end {
			cells = append(cells, "")
		}
		return Record{Line: line, Cells: cells[margin:]}, nil
	}
}

// trim takes the padding off each cell, and the empty cells off the end.
func trim(cells []string) []string {
	end := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}

// indent counts the empty cells that begin a line which is not empty.
func indent(cells []string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
}

// Column finds a column by name: as written, or else in another letter case or
// spacing.
func (h Heading) Column(name string) (int, error) {
	for _, matches := range []func(string) bool{
		func(header string) bool { return header == name },
		func(header string) bool { return sameName(header, name) },
	} {
		first := slices.IndexFunc(h.Names, matches)
		if first < 0 {
			continue
		}
		if slices.ContainsFunc(h.Names[first+1:], matches) {
			return 0, fmt.Errorf("%s: more than one column is named %q; rename the others", h.Path, name)
		}
		return first, nil
	}
	return 0, fmt.Errorf("%s has no column %q; %s", h.Path, name, suggest.Instead(name, h.Names))
}

func sameName(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), strings.EqualFold)
}

// Number returns a cell as an exact number.
func (h Heading) Number(record Record, column int) (arith.Decimal, error) {
	number, err := h.spelling.parse(record.Cells[column])
	if err != nil {
		return number, h.cellError(record, column, err)
	}
	return number, nil
}

// Text returns a cell that must not be empty.
func (h Heading) Text(record Record, column int) (string, error) {
	if record.Cells[column] == "" {
		return "", h.cellError(record, column, errMissing)
	}
	return record.Cells[column], nil
}

func (h Heading) cellError(record Record, column int, cause error) error {
	name := ""
	if h.Names != nil && h.Names[column] != "" {
		name = fmt.Sprintf(" (%s)", h.Names[column])
	}
	return fmt.Errorf("%s:%d: column %d%s: %w", h.Path, record.Line, column+1, name, cause)
}
