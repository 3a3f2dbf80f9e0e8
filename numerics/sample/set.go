// Package sample states the problem of fitting a function to values at points,
// and what a solver hands back, in terms that do not depend on the function
// space. Points and values are exact, and can be loaded onto any rung.
package sample

import (
	"math/big"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// Set is an immutable list of lines, each a point with a value.
type Set struct {
	points *nodes.Set
	// axes, unless nil, scale the points, which are then not listed.
	axes []Scale
	// lines are the set's own among the points and values.
	lines []int
	// The values are either listed or computed.
	listed  *arith.Decimals
	compute func(bits int) ([]*big.Float, error)
}

// Listed returns the set with one given value for each point.
func Listed(points *nodes.Set, values *arith.Decimals) *Set {
	return &Set{points: points, lines: count(points.Len()), listed: values}
}

// Computed returns the set whose values come from a function, which must give
// them to the precision asked for and be safe for concurrent use.
func Computed(points *nodes.Set, values func(bits int) ([]*big.Float, error)) *Set {
	return &Set{points: points, lines: count(points.Len()), compute: values}
}

func count(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Len returns the number of lines.
func (s *Set) Len() int { return len(s.lines) }

// Dim returns the number of coordinates of a point.
func (s *Set) Dim() int { return s.points.Dim }

// Subset returns the lines with the given indices, in that order.
func (s *Set) Subset(indices []int) *Set {
	subset := *s
	subset.lines = make([]int, len(indices))
	for i, index := range indices {
		subset.lines[i] = s.lines[index]
	}
	return &subset
}

// Fold returns the lines i with i mod folds equal to fold, and the others.
func (s *Set) Fold(fold, folds int) (held, rest *Set) {
	var in, out []int
	for i := range s.lines {
		if i%folds == fold {
			in = append(in, i)
		} else {
			out = append(out, i)
		}
	}
	return s.Subset(in), s.Subset(out)
}

// ListedPoint returns the coordinates of line i, if they are decimals given one by one.
func (s *Set) ListedPoint(i int) (point []arith.Decimal, ok bool) {
	return s.points.ListedPoint(s.lines[i])
}

// ListedValue returns the value of line i, unless values are computed.
func (s *Set) ListedValue(i int) (value arith.Decimal, ok bool) {
	if s.listed == nil {
		return value, false
	}
	return s.listed.At(s.lines[i]), true
}

// Firsts returns, for each line, the first line that has exactly the same point.
func (s *Set) Firsts() []int {
	firsts := count(s.Len())
	seen := map[string]int{}
	for i := range firsts {
		point, ok := s.ListedPoint(i)
		if !ok {
			break
		}
		var key strings.Builder
		for _, coordinate := range point {
			key.WriteString(coordinate.String() + " ")
		}
		if first, repeated := seen[key.String()]; repeated {
			firsts[i] = first
		} else {
			seen[key.String()] = i
		}
	}
	return firsts
}

// Conflict returns the first two lines that have the same point and different
// values, which no function interpolates, or nil.
func (s *Set) Conflict() *InfeasibleError {
	for i, first := range s.Firsts() {
		if value, ok := s.ListedValue(i); ok && value != s.listed.At(s.lines[first]) {
			return &InfeasibleError{Lines: []int{first, i}}
		}
	}
	return nil
}

// Points returns the coordinates of s on the rung of f, one point after another.
func Points[T any](f arith.Field[T], s *Set) []T {
	all, dim := allPoints(f, s), s.Dim()
	points := f.Vector(s.Len() * dim)
	for i, line := range s.lines {
		f.Copy(points[i*dim:(i+1)*dim], all[line*dim:(line+1)*dim])
	}
	return points
}

// Values returns the values of s on the rung of f.
func Values[T any](f arith.Field[T], s *Set) ([]T, error) {
	values := f.Vector(s.Len())
	if s.listed != nil {
		for i, line := range s.lines {
			f.SetDecimal(&values[i], s.listed.At(line))
		}
		return values, nil
	}
	all, err := s.compute(f.Bits())
	if err != nil {
		return nil, err
	}
	for i, line := range s.lines {
		f.SetBig(&values[i], all[line])
	}
	return values, nil
}

// Coordinates returns the points as decimals: exactly if they are listed, and
// otherwise to more than the given precision.
func (s *Set) Coordinates(bits int) []arith.Decimal {
	coordinates := make([]arith.Decimal, 0, s.Len()*s.Dim())
	if s.points.Kind == nodes.Listed {
		for i := range s.lines {
			point, _ := s.ListedPoint(i)
			coordinates = append(coordinates, point...)
		}
		return coordinates
	}
	f := arith.Multiprecision(bits + 64)
	for _, x := range Points(f, s) {
		coordinates = append(coordinates, arith.Round(f.Big(&x), bits*3/10+6))
	}
	return coordinates
}

// WithValues returns the same points with other values, one for each line.
func (s *Set) WithValues(values func(bits int) ([]*big.Float, error)) *Set {
	return &Set{points: s.points, axes: s.axes, lines: s.lines, compute: func(bits int) ([]*big.Float, error) {
		own, err := values(bits)
		all := make([]*big.Float, s.points.Len())
		for i := range own {
			all[s.lines[i]] = own[i]
		}
		return all, err
	}}
}

// Size returns the 2-norm of the values, to which Negligible is relative.
func (s *Set) Size() (*big.Float, error) {
	f := arith.Multiprecision(arith.WideBits)
	values, err := Values(f, s)
	return Norm(f, values), err
}
