package model

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"slices"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Tally counts the points of a table.
type Tally struct {
	Points int
	// Outside lie beyond the range of the model's data, and Unknown have a cell
	// that is left empty, since no digit of it could be checked.
	Outside, Unknown int
}

// PointsError is a fault in the table of points.
type PointsError struct{ error }

// Stream reads a table of points and writes it as CSV with the predictions
// added, and with the power function if asked. The path is for messages.
func (p *Predictor) Stream(ctx context.Context, out io.Writer, path string, points io.Reader, power bool) (Tally, error) {
	s := stream{Predictor: p, writer: csv.NewWriter(out), withPower: power}
	if err := s.open(path, points); err != nil {
		return Tally{}, PointsError{err}
	}
	header := append(slices.Clone(s.reader.Names), "prediction")
	if p.Labels != nil {
		header = append(header, "label")
	}
	if power {
		header = append(header, "power")
	}
	for lines := [][]string{header}; ; lines = lines[:0] {
		first := len(lines)
		lines, points, ended := s.read(lines)
		if err := s.predict(ctx, lines[first:], points); err != nil {
			return s.tally, err
		}
		if err := s.write(lines); err != nil || errors.Is(ended, io.EOF) {
			return s.tally, err
		}
		if ended != nil {
			return s.tally, PointsError{ended}
		}
	}
}

type stream struct {
	*Predictor
	reader *table.Reader
	// columns holds the place of each input in the table.
	columns   []int
	writer    *csv.Writer
	withPower bool
	tally     Tally
}

func (s *stream) open(path string, points io.Reader) (err error) {
	names := make([]string, len(s.Inputs))
	for axis, input := range s.Inputs {
		names[axis] = input.Name
	}
	if s.reader, err = table.NewReader(path, points, names...); err != nil {
		return err
	}
	s.columns = make([]int, len(names))
	for axis, name := range names {
		if s.columns[axis], err = s.reader.Column(name); err != nil {
			return err
		}
	}
	return nil
}

// read adds a batch of lines and returns their points, with the reason if it ended early.
func (s *stream) read(lines [][]string) (_ [][]string, points []arith.Decimal, ended error) {
	const batch = 256
	point := make([]arith.Decimal, len(s.columns))
	for range batch {
		record, err := s.reader.Read()
		for axis := 0; axis < len(point) && err == nil; axis++ {
			point[axis], err = s.reader.Number(record, s.columns[axis])
		}
		if err != nil {
			return lines, points, err
		}
		lines, points = append(lines, slices.Clone(record.Cells)), append(points, point...)
	}
	return lines, points, nil
}

// predict appends the results to each line.
func (s *stream) predict(ctx context.Context, lines [][]string, points []arith.Decimal) (err error) {
	var powers []arith.Estimate
	if s.withPower {
		if powers, err = s.Powers(ctx, points); err != nil {
			return err
		}
	}
	format := func(e arith.Estimate) string { return e.Format(min(s.Digits, e.Digits())) }
	for i := range lines {
		point := points[i*len(s.columns) : (i+1)*len(s.columns)]
		prediction, err := s.At(ctx, point)
		if err != nil {
			return err
		}
		results := []string{format(prediction)}
		if s.Labels != nil {
			results = append(results, s.Labels.Label(prediction))
		}
		if s.withPower {
			results = append(results, format(powers[i]))
		}
		lines[i] = append(lines[i], results...)
		s.tally.Points++
		if !s.Covers(point) {
			s.tally.Outside++
		}
		if slices.Contains(results, "") {
			s.tally.Unknown++
		}
	}
	return nil
}

func (s *stream) write(lines [][]string) error {
	for _, line := range lines {
		for i, cell := range line {
			line[i] = table.Escape(cell)
		}
	}
	return s.writer.WriteAll(lines)
}
