package table

import (
	"encoding/csv"
	"io"
)

// Writer writes CSV lines whose cells are escaped for spreadsheets.
type Writer struct {
	csv  *csv.Writer
	line []string
}

// NewWriter returns a Writer, which must be closed.
func NewWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Write writes one line. Close reports any error.
func (w *Writer) Write(cells ...string) {
	w.line = w.line[:0]
	for _, cell := range cells {
		w.line = append(w.line, Escape(cell))
	}
	_ = w.csv.Write(w.line) // the writer keeps its first error
}

// Close flushes the lines, and returns the first error.
func (w *Writer) Close() error {
	w.csv.Flush()
	return w.csv.Error()
}
