package approx

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/parallel"
)

// newtonBasis is an orthonormal basis, in the kernel's norm, of the sections at
// some centres: the Cholesky factor of their Gram matrix, applied to them.
type newtonBasis[T any] struct {
	kernel   *kernel.Kernel
	centres  []T
	cholesky *linalg.Cholesky[T]
	// complete says that the centres span all the space's sections.
	complete bool
	// conditionBits is how far the last pivot lies below the first.
	conditionBits float64
	// bits is the precision that it takes to come so far.
	bits int
}

// gramMargin is how many bits of the least pivot have to be right.
func gramMargin(s Space, e effort) int {
	return max(e.precision, e.accuracy+4) - 6 + 3*e.level + s.lostBits()
}

// newNewtonBasis pivots through the space's nodes until they are used up or
// the pivots pass the effort's depth. It returns arith.ErrPrecision if the rung ends first.
func newNewtonBasis[T any](ctx context.Context, f arith.Field[T], s Space, e effort) (*newtonBasis[T], error) {
	defer arith.Phase(ctx, "factor", f.Bits())()
	dim, evaluator, points := s.Kernel.Dim, kernel.On(f, s.Kernel), nodes.Points(f, s.Nodes)
	diagonal := diagonalOf(f, evaluator, points)
	if !allFinite(f, diagonal) {
		return nil, arith.ErrPrecision
	}
	rank, _, _ := s.Nodes.Repeats()
	if s.Kernel.Rank > 0 {
		rank = min(rank, s.Kernel.Rank)
	}
	first := largestLog2(f, diagonal)
	noise, enough := first-float64(f.Bits()-s.lostBits()), s.peakBits()-2*float64(e.depth+4)
	factor, b := linalg.NewPivotedCholesky(f, diagonal), &newtonBasis[T]{kernel: s.Kernel, complete: true}
	for factor.Rank() < rank {
		pivot, size := factor.Best(f, len(diagonal)), logZero
		if pivot >= 0 {
			size = arith.Log2(f, &factor.Residual[pivot])
		}
		inNoise := !s.Kernel.Strict && size < noise+32
		if first == logZero || inNoise && first-b.conditionBits > noise+rankGapBits {
			b.bits = f.Bits()
			break
		}
		if inNoise || max(size, enough) < first-float64(f.Bits()-gramMargin(s, e)) {
			return nil, arith.ErrPrecision
		}
		if b.bits = int(first-max(size, enough)) + gramMargin(s, e) + 2; size < enough && factor.Rank() > 0 {
			b.complete = false
			break
		}
		b.conditionBits = first - size
		err := factor.Step(ctx, f, pivot, func(z []T, j int) { evaluator.Row(z, points[j*dim:(j+1)*dim], points) })
		if err != nil {
			return nil, err
		}
	}
	b.centres, b.cholesky = pick(f, points, dim, factor.Pivots), factor.Leading(f)
	return b, nil
}

// rankGapBits is the drop from one pivot into the noise that shows the end of a
// Gram matrix's rank, for a kernel that can have singular ones.
const rankGapBits = 320

func pick[T any](f arith.Field[T], points []T, dim int, indices []int) []T {
	picked := f.Vector(dim * len(indices))
	for k, i := range indices {
		f.Copy(picked[k*dim:(k+1)*dim], points[i*dim:(i+1)*dim])
	}
	return picked
}

func diagonalOf[T any](f arith.Field[T], evaluator *kernel.Evaluator[T], points []T) []T {
	dim := evaluator.Kernel.Dim
	diagonal := f.Vector(len(points) / dim)
	for i := range diagonal {
		x := points[i*dim : (i+1)*dim]
		evaluator.At(&diagonal[i], x, x)
	}
	return diagonal
}

func allFinite[T any](f arith.Field[T], x []T) bool {
	sum := f.New()
	f.SumAbs(sum, x)
	return f.Finite(sum)
}

// sample returns the frame of the basis on the points of a rule.
func (b *newtonBasis[T]) sample(ctx context.Context, f arith.Field[T], s Space, points, weights []T) (*frame[T], error) {
	dim, matrix := b.kernel.Dim, arith.NewMatrix(f, len(weights), b.cholesky.Len())
	type scratch struct {
		f         arith.Field[T]
		evaluator *kernel.Evaluator[T]
	}
	own := func(from scratch) scratch { g := from.f.Clone(); return scratch{g, kernel.On(g, b.kernel)} }
	evaluator := kernel.On(f, b.kernel)
	err := parallel.ForWith(ctx, matrix.Rows, scratch{f, evaluator}, own, func(w scratch, i int) error {
		w.evaluator.Row(matrix.Row(i), points[i*dim:(i+1)*dim], b.centres)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := b.cholesky.SolveLowerRows(ctx, f, matrix); err != nil {
		return nil, err
	}
	fr := &frame[T]{size: matrix.Rows, floor: math.Inf(1), blocks: []block[T]{{rows: sequence(0, 1, matrix.Rows), matrix: matrix}}}
	if !b.complete {
		// The sections left out are bounded by the power function of those taken.
		power := diagonalOf(f, evaluator, points)
		for i := range power {
			f.SubDot(&power[i], &power[i], matrix.Row(i), matrix.Row(i))
		}
		f.MulEach(power, power, weights)
		fr.floor = traceFloor(f, s, power)
	}
	root := f.New()
	for i := range weights {
		f.Sqrt(root, &weights[i])
		f.Scale(matrix.Row(i), root, matrix.Row(i))
	}
	return fr, nil
}

// traceFloor returns, in bits below the scale, the root of a remainder's trace and of its rounding.
func traceFloor[T any](f arith.Field[T], s Space, diagonal []T) float64 {
	trace := f.New()
	f.SumAbs(trace, diagonal)
	return min(s.scaleBits()-arith.Log2(f, trace)/2, float64(f.Bits()-s.lostBits()-4)/2)
}

// wholeBits is the precision with which wholeBlock reaches the effort's depth.
func wholeBits(s Space, e effort) int {
	bits := 2*e.depth + 10 + s.lostBits()
	if s.Kernel.Rank > 0 {
		bits += gramMargin(s, e)
	}
	return s.rung(max(bits, e.precision+8, arith.DoubleBits))
}

// wholeBlock factors the kernel's integral operator on the points of a rule, by
// Cholesky with pivoting, until the remaining trace passes the effort's depth or
// the rank reaches maxRank. column sets z to the kernel between all points and point j.
func wholeBlock[T any](ctx context.Context, f arith.Field[T], s Space, e effort, maxRank int, diagonal, weights []T, column func(z []T, j int)) (b block[T], floor float64, err error) {
	defer arith.Phase(ctx, "factor", f.Bits())()
	roots := f.Vector(len(weights))
	for i := range roots {
		f.Sqrt(&roots[i], &weights[i])
	}
	if f.MulEach(diagonal, diagonal, weights); !allFinite(f, diagonal) {
		return b, 0, arith.ErrPrecision
	}
	factor := linalg.NewPivotedCholesky(f, diagonal)
	weighted := func(z []T, j int) {
		column(z, j)
		f.MulEach(z, z, roots)
		f.Scale(z, &roots[j], z)
	}
	for {
		floor = traceFloor(f, s, factor.Residual)
		pivot := factor.Best(f, len(diagonal))
		if rank := factor.Rank(); rank > 0 && rank == s.Kernel.Rank {
			floor = math.Inf(1)
			break
		} else if pivot < 0 || rank > 0 && floor >= float64(e.depth) || rank >= maxRank {
			break
		}
		if err := factor.Step(ctx, f, pivot, weighted); err != nil {
			return b, 0, err
		}
	}
	return block[T]{matrix: factor.Factor(f), pivots: append([]int{}, factor.Pivots...)}, floor, nil
}

// wholeFrame returns the frame of the whole space on the points of a rule.
func wholeFrame[T any](ctx context.Context, f arith.Field[T], s Space, e effort, maxRank int, points, weights []T) (*frame[T], error) {
	dim, evaluator := s.Kernel.Dim, kernel.On(f, s.Kernel)
	b, floor, err := wholeBlock(ctx, f, s, e, maxRank, diagonalOf(f, evaluator, points), weights, func(z []T, j int) {
		evaluator.Row(z, points[j*dim:(j+1)*dim], points)
	})
	b.rows = sequence(0, 1, len(weights))
	return &frame[T]{size: len(weights), blocks: []block[T]{b}, floor: floor}, err
}

// mirroredFrame is wholeFrame for a radial kernel on a symmetric rule in dim 1.
// Even and odd functions do not mix, which saves three quarters of the work.
func mirroredFrame[T any](ctx context.Context, f arith.Field[T], s Space, e effort, points, weights []T) (*frame[T], error) {
	n, evaluator := len(points)/2, kernel.On(f, s.Kernel)
	fr, image, sign := &frame[T]{size: 2 * n, floor: math.Inf(1)}, f.Vector(n), f.New()
	e.depth++
	for parity := range 2 {
		f.SetInt(sign, 1-2*parity)
		diagonal := diagonalOf(f, evaluator, points[:n])
		for i := range n {
			evaluator.At(&image[i], points[i:i+1], points[2*n-1-i:][:1])
		}
		f.AddScaled(diagonal, sign, image)
		b, floor, err := wholeBlock(ctx, f, s, e, n, diagonal, weights[:n], func(z []T, j int) {
			evaluator.Row(z, points[j:j+1], points)
			evaluator.Row(image, points[2*n-1-j:][:1], points)
			f.AddScaled(z, sign, image)
		})
		if err != nil {
			return nil, err
		}
		b.rows = sequence(parity*n, 1, (parity+1)*n)
		fr.blocks, fr.floor = append(fr.blocks, b), min(fr.floor, floor-0.5, float64(e.depth))
	}
	return fr, nil
}
