package fit

import (
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/rkhs"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// spread is how a file's points lie, in the units that sigma will have.
type spread struct {
	lines int
	// standardized says that the inputs' own units do not go together.
	standardized bool
	// extents are the lengths of the inputs' ranges, and spacing is the median
	// distance from a point to the nearest other one.
	extents []float64
	spacing float64
}

// newSpread surveys the columns of the inputs, none of which is constant.
func newSpread(inputs [][]arith.Decimal) spread {
	const mostPoints, alike, ordinary = 4096, 0.3, 9 // the last two are powers of ten
	s := spread{lines: len(inputs[0])}
	scales, sizes := make([]sample.Scale, len(inputs)), make([]float64, len(inputs))
	for axis, numbers := range inputs {
		scales[axis] = sample.Standard(numbers)
		sizes[axis] = scales[axis].Factor.Log10()
	}
	s.standardized = slices.Max(sizes)-slices.Min(sizes) > alike || math.Abs(sizes[0]) > ordinary
	points := make([][]float64, min(s.lines, mostPoints))
	for axis, numbers := range inputs {
		scale := scales[axis]
		if !s.standardized {
			scale.Factor = sample.Identity.Factor
		}
		for i := range points {
			points[i] = append(points[i], scale.Apply(numbers[i*s.lines/len(points)]).Float64())
		}
		extent := slices.MaxFunc(numbers, arith.Decimal.Cmp).Sub(slices.MinFunc(numbers, arith.Decimal.Cmp))
		s.extents = append(s.extents, extent.Mul(scale.Factor).Float64())
	}
	s.spacing = min(medianSpacing(points), floats.Norm(s.extents, 2))
	return s
}

func medianSpacing(points [][]float64) float64 {
	nearest := make([]float64, min(len(points), 128))
	for i := range nearest {
		nearest[i] = math.Inf(1)
		for _, other := range points {
			if distance := floats.Distance(points[i*len(points)/len(nearest)], other, 2); distance > 0 {
				nearest[i] = min(nearest[i], distance)
			}
		}
	}
	slices.Sort(nearest)
	return nearest[len(nearest)/2]
}

// widths returns widths that double, from about the spacing to some times the diameter.
func (s spread) widths() []arith.Decimal {
	// Points in tight clusters have a spacing that no model needs.
	diameter := floats.Norm(s.extents, 2)
	widths := []arith.Decimal{arith.Round(big.NewFloat(max(s.spacing, diameter/float64(4*s.lines))*0.7), 1)}
	for widths[len(widths)-1].Float64() < 4*diameter {
		widths = append(widths, widths[len(widths)-1].Mul(arith.NewDecimal(2, 0)))
	}
	return widths
}

// affords reports whether one width of a kernel is quick enough for a first sweep.
func (s spread) affords(name string, width arith.Decimal, penalties []loss.Penalty) bool {
	const patience, room = 5, 2 << 30 // seconds and bytes
	seconds, bytes := rkhs.Cost(rkhs.Workload{
		Kernel: kernel.Must(kernel.Spec{Name: name, Dim: len(s.extents), Sigma: width}), Loss: loss.Square, Penalties: penalties,
		Lines: float64(s.lines), Extents: s.extents, LeaveOneOut: true, Digits: defaultDigits,
	})
	return seconds < patience && bytes < room
}
