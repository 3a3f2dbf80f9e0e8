package approx

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

var measures = arith.Rungs[*quad.Target, arith.Estimate]{Float64: measureOn[float64], Double: measureOn[arith.Double], Multi: measureOn[arith.Multi]}

func measureOn[T any](ctx context.Context, f arith.Field[T], target *quad.Target) (arith.Estimate, error) {
	result, err := quad.Norms(ctx, f, target, quad.Residual[T]{Digits: 3, L2: true})
	return result.L2, err
}

// measure returns the logarithm of the target's L2 norm, to a few digits.
func measure(ctx context.Context, s Space, target *quad.Target) (float64, error) {
	for _, bits := range []int{rung(arith.Float64Bits+max(0, s.offsetBits()-20), s.lengthBits()), 4*arith.WideBits + s.offsetBits()} {
		norm, err := measures.At(ctx, bits, target)
		if err != nil && !errors.Is(err, arith.ErrPrecision) {
			return 0, err
		}
		if norm.Known() && (norm.Accuracy() > 1 || norm.Value.Sign() == 0) {
			if size := arith.BigLog2(norm.Upper()); bits > arith.DoubleBits || math.Abs(size) < rangeBits {
				return size * math.Ln2, nil
			}
		}
	}
	return 0, quad.ErrTooManyPoints
}

func hasRoots(target *quad.Target) bool {
	for axis := range target.Box().Dim {
		for _, singular := range target.Singularities(axis) {
			if singular.Below > 1 || singular.Above > 1 {
				return true
			}
		}
	}
	return false
}

// newRule returns the rule for a target, and the logarithm of its error in L2 if that is above the effort's accuracy.
func newRule[T any](ctx context.Context, f arith.Field[T], s Space, e effort, g goal, layout quad.Layout) (quad.Rule[T], float64, error) {
	if hasRoots(g.target) || g.target.Oblique() {
		// Substitutions and slanted cells raise the degree.
		layout.Order += layout.Order / 2
	}
	bits := min(e.accuracy-8+2*e.level, f.Bits()-8)
	layout.Order = max(layout.Order, bits/4)
	rule, err := quad.NewRule(ctx, f, g.target, layout, bits)
	logDoubt := (float64(rule.Err) - float64(s.Kernel.Dim)*s.lengthBits()/2) * math.Ln2
	if logDoubt < g.logNorm-float64(bits-4)*math.Ln2 {
		logDoubt = logZero
	}
	return rule, logDoubt, err
}

// polynomialLayout returns a layout that integrates products of polynomials on
// the panels, with extra more degrees, and the panel in which each interval lies.
// Long panels are cut where Chebyshev points would be.
func polynomialLayout(panels []panel, extra, dim int) (layout quad.Layout, panelOf []int) {
	const waves, piecewiseOrder = 24, 60
	longest := 64
	if dim == 2 {
		longest = 110
	}
	var breaks []*big.Rat
	for i, p := range panels {
		degree, pieces := p.size+extra, 1
		if degree > longest {
			degree, pieces = piecewiseOrder, (degree+waves-1)/waves
		}
		layout.Order = max(layout.Order, degree)
		for k := 1; k <= pieces; k++ {
			edge := p.hi
			if k < pieces {
				edge = ratOf(math.Round(-math.Cos(math.Pi*float64(k)/float64(pieces))*0x1p40) / 0x1p40)
				edge.Add(edge.Mul(edge, p.half()), p.middle())
			}
			breaks, panelOf = append(breaks, edge), append(panelOf, i)
		}
	}
	layout.Breaks = [][]*big.Rat{breaks[:len(breaks)-1]}
	return layout, panelOf
}

// projection is the task of finding a target's coordinates on the tensor power of a basis.
type projection struct {
	space  Space
	effort effort
	basis  *basis
	goal   goal
}

var projections = arith.Rungs[projection, loads]{Float64: projectOn[float64], Double: projectOn[arith.Double], Multi: projectOn[arith.Multi]}

// project works on the rung that the target's precision needs, which is often far below the frame's.
func project(ctx context.Context, p projection) (loads, error) {
	bits := max(p.effort.precision, p.effort.accuracy) + 3 + max(0, p.space.offsetBits()-1)
	return projections.At(ctx, rung(bits, p.goal.logNorm/math.Ln2, float64(p.space.Kernel.Dim)*p.space.lengthBits()), p)
}

func projectOn[T any](ctx context.Context, f arith.Field[T], p projection) (loads, error) {
	defer arith.Phase(ctx, "project", f.Bits())()
	dim, e := p.space.Kernel.Dim, p.effort
	spread, _ := p.basis.z.Float64()
	layout, panelOf := polynomialLayout(p.basis.panels, int(math.Sqrt(spread*float64(e.accuracy))), dim)
	layout.Order += 2 + e.accuracy/12 + e.level*(2+layout.Order/12)
	rule, logDoubt, err := newRule(ctx, f, p.space, e, p.goal, layout)
	if err != nil {
		return loads{}, err
	}
	w := &projector[T]{tabulator: newTabulator(f, p.basis), panelOf: panelOf, tables: map[sideKey]sideTable[T]{}}
	coefficients, tail, err := w.refine(ctx, rule.Blocks, dim, p.goal.logNorm/math.Ln2-float64(e.precision), e.accuracy)
	if err == nil && p.basis.rules != nil {
		coefficients, err = alongAxes(ctx, f, coefficients, p.basis.size, dim, w.coordinates)
	}
	return loads{toBig(f, coefficients), tail, p.goal.logNorm, logDoubt}, err
}

type projector[T any] struct {
	*tabulator[T]
	panelOf []int
	// tables keeps the basis at the sides of blocks, up to a limit on the numbers stored.
	tables map[sideKey]sideTable[T]
	stored int
}

// sideKey is nearly unique to the side of a block.
type sideKey struct {
	logPoint, logWeight float64
	interval            int
}

type sideTable[T any] struct {
	points []T
	table  arith.Matrix[T]
}

// refine returns the target's coefficients and the norm of what they miss.
// The basis is orthonormal only as far as the rule is accurate, so the residual
// is projected again until the correction is below the noise, given in bits, or negligible.
func (w *projector[T]) refine(ctx context.Context, blocks []quad.Block[T], dim int, noise float64, accuracy int) ([]T, *big.Float, error) {
	f, count := w.f, int(math.Pow(float64(w.size), float64(dim))+0.5)
	coefficients, correction, pending := f.Vector(count), f.Vector(count), f.Vector(count)
	tail, change, one := f.New(), f.New(), f.New()
	f.SetInt(one, 1)
	for pass, lastChange := 0, math.Inf(1); ; pass++ {
		f.SetInt(tail, 0)
		f.Zero(correction)
		for i := range blocks {
			if err := ctx.Err(); err != nil {
				return nil, nil, err
			}
			w.sweep(&blocks[i], pending, pass > 0, correction, tail)
		}
		f.AddScaled(coefficients, one, correction)
		f.Dot(change, correction, correction)
		if !f.Finite(tail) || !f.Finite(change) {
			return nil, nil, arith.ErrPrecision
		}
		changeBits, tailBits := arith.Log2(f, change)/2, arith.Log2(f, tail)/2
		if changeBits < max(noise, tailBits-float64(accuracy)/2-2) || changeBits > lastChange-1 {
			f.Sqrt(tail, tail)
			return coefficients, f.Big(tail), nil
		}
		pending, correction, lastChange = correction, pending, changeBits
	}
}

// sweep subtracts the function with the pending coefficients from the block's
// values, and adds what is left to the moments and to the squared norm.
func (w *projector[T]) sweep(b *quad.Block[T], pending []T, subtract bool, moments []T, square *T) {
	f, tables, places := w.f, make([]arith.Matrix[T], len(b.Axes)), []int{0}
	for axis, side := range b.Axes {
		p := w.panels[w.panelOf[side.Interval]]
		tables[axis] = w.sideTable(p, side)
		longer := make([]int, 0, len(places)*p.size)
		for _, place := range places {
			for j := range p.size {
				longer = append(longer, place*w.size+p.offset+j)
			}
		}
		places = longer
	}
	if subtract {
		values := make([]T, len(places))
		for i, place := range places {
			values[i] = pending[place] // only read
		}
		for _, table := range tables {
			values = synthesise(f, table, values)
		}
		minus := f.New()
		f.SetInt(minus, -1)
		f.AddScaled(b.Target, minus, values)
	}
	weighted := weigh(f, b)
	sum := f.New()
	f.Dot(sum, weighted, b.Target)
	f.Add(square, square, sum)
	for axis := len(tables) - 1; axis >= 0; axis-- {
		weighted = analyse(f, tables[axis], weighted)
	}
	for i, place := range places {
		f.Add(&moments[place], &moments[place], &weighted[i])
	}
}

func (w *projector[T]) sideTable(p panel, side quad.Axis[T]) arith.Matrix[T] {
	const mostStored = 1 << 22
	f, n := w.f, len(side.Points)
	key := sideKey{arith.Log2(f, &side.Points[0]), arith.Log2(f, &side.Weights[n-1]), side.Interval}
	known, ok := w.tables[key]
	if ok && slices.EqualFunc(known.points, side.Points, func(a, b T) bool { return f.Cmp(&a, &b) == 0 }) {
		return known.table
	}
	table := w.table(p, side.Points)
	if w.stored += len(table.Data); w.stored < mostStored {
		w.tables[key] = sideTable[T]{side.Points, table}
	}
	return table
}

// weigh returns the block's values times their weights.
func weigh[T any](f arith.Field[T], b *quad.Block[T]) []T {
	weighted, run := arith.CloneVector(f, b.Target), len(b.Target)
	for _, side := range b.Axes {
		n := len(side.Weights)
		if run /= n; run == 1 {
			for i := 0; i < len(weighted); i += n {
				f.MulEach(weighted[i:i+n], weighted[i:i+n], side.Weights)
			}
			continue
		}
		for i := 0; i < len(weighted); i += run {
			f.Scale(weighted[i:i+run], &side.Weights[i/run%n], weighted[i:i+run])
		}
	}
	return weighted
}

// synthesise takes a tensor's first axis from coefficients to values, and makes it the last.
func synthesise[T any](f arith.Field[T], table arith.Matrix[T], tensor []T) []T {
	rest := len(tensor) / table.Rows
	values, fibre := arith.NewMatrix(f, rest, table.Cols), make([]T, table.Rows)
	for i := range rest {
		for j := range fibre {
			fibre[j] = tensor[j*rest+i] // only read
		}
		linalg.MulTransposeVector(f, values.Row(i), table, fibre)
	}
	return values.Data
}

// analyse takes a tensor's last axis from weighted values to moments, and makes it the first.
func analyse[T any](f arith.Field[T], table arith.Matrix[T], tensor []T) []T {
	rest := len(tensor) / table.Cols
	moments := arith.NewMatrix(f, table.Rows, rest)
	for j := range table.Rows {
		for i := range rest {
			f.Dot(moments.At(j, i), table.Row(j), tensor[i*table.Cols:(i+1)*table.Cols])
		}
	}
	return moments.Data
}
