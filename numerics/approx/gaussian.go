package approx

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// The Gaussian needs no Gram matrix. With the domain mapped to u in [-1,1] and
// z = length²/2σ², the features d_k u^k exp(-z u²/2), d_k² = z^k/k!, are
// orthonormal in its space. Their coordinates in the L2-orthonormal functions
// q_j(u) exp(-z u²/2), q_j a polynomial, are sums of positive terms. That matrix
// is graded by rows, and the bits that its decomposition costs depend on σ
// alone, however large R is.

// taylor holds the sizes of the Gaussian's frame.
type taylor struct {
	space Space
	// logZ is the logarithm of z.
	logZ          float64
	rows, columns int
	// finite is false if the nodes are so many that they span the whole space down to the floor.
	finite bool
	floor  float64
}

// suitsTaylor reports whether the features serve a space in dim 1 better than a Gram matrix does.
func suitsTaylor(s Space) bool {
	if !s.Kernel.Gaussian() {
		return false
	}
	width := math.Exp2(s.widthBits())
	if s.Nodes == nil {
		return width >= 0.035
	}
	return s.Nodes.Kind != nodes.Listed && (width >= 0.09 || width >= 0.035 && width*float64(s.Nodes.Len()) >= 8)
}

// logTerm returns the logarithm of x^k/k!.
func logTerm(logX float64, k int) float64 {
	logFactorial, _ := math.Lgamma(float64(k + 1))
	return float64(k)*logX - logFactorial
}

func newTaylor(s Space, e effort) taylor {
	t := taylor{space: s, logZ: -(2*s.widthBits() + 1) * math.Ln2, floor: float64(e.depth)}
	z, logRowRatio, least := math.Exp(t.logZ), t.logZ-2*math.Ln2, 2
	logSquare := -2 * math.Ln2 * float64(e.depth+6)
	if s.Nodes != nil && t.logPowerBound(logSquare/2) > logSquare/2 {
		least, t.finite, t.floor = s.Nodes.Len()+1, true, math.Inf(1)
		logSquare = min(0, logTerm(logRowRatio, least-1)) - 2*math.Ln2*float64(max(e.precision, e.accuracy)+4+6*e.level)
	}
	// The squares of row j and column k are about (z/4)^j/j! and exp(-z) z^k/k!.
	for t.rows = max(least, int(z/4)+1); logTerm(logRowRatio, t.rows) > logSquare; {
		t.rows++
	}
	for t.columns = max(t.rows, int(z)) + 1; logTerm(t.logZ, t.columns)-z > logSquare; {
		t.columns++
	}
	return t
}

// logPowerBound bounds the power function by the Nth divided difference: it is
// below |ω(u)| √((2z)^N/N!), where ω is the monic polynomial of the nodes. A
// cruder bound is returned if that is below enough already.
func (t taylor) logPowerBound(enough float64) float64 {
	const probes, margin = 64, 10
	n := t.space.Nodes.Len()
	derivative := logTerm(t.logZ+math.Ln2, n) / 2
	if crude := derivative + float64(n)*math.Ln2; crude < enough || derivative-float64(n)*math.Ln2 > enough {
		return crude
	}
	fractions, largest := t.space.fractions(), logZero
	for i := range probes {
		// Evenly spread nodes leave ω largest just inside the ends, or beyond the last node.
		x := float64(i) / (probes - 1)
		x += (0.5 - x) * 0.37 / float64(n)
		sum := 0.0
		for _, node := range fractions {
			sum += math.Log(2 * math.Abs(x-node))
		}
		largest = max(largest, sum)
	}
	return derivative + largest + margin
}

// bits returns the working precision. Scaled by rows, the matrix has a
// condition number of about exp(z/2).
func (t taylor) bits(e effort) int {
	loss := 0.66*math.Exp(t.logZ) + 4
	if t.finite {
		loss += 0.3 * math.Exp(t.logZ)
	}
	wanted := e.accuracy - 12 + 4*e.level
	// In the whole space, rounding a row only moves R; a finite span itself moves.
	if t.finite && e.precision > usualPrecision {
		wanted = max(wanted, e.precision)
	}
	lastRow := logTerm(t.logZ-2*math.Ln2, t.rows) / (2 * math.Ln2)
	return t.space.rung(wanted+int(loss)+t.space.offsetBits(), lastRow/4.2)
}

func (t taylor) cost(e effort) Cost {
	rows, columns, bits := float64(t.rows), float64(t.columns), t.bits(e)
	if !t.finite {
		return work(rows*rows*columns/4, 2*rows*columns, bits).plus(jacobiCost(rows / 2).times(2))
	}
	n := float64(t.space.Nodes.Len())
	return work(n*columns*(2*n+rows/2)+rows*n*n/2, (rows+n)*columns, bits).plus(jacobiCost(n))
}

func taylorFrame[T any](ctx context.Context, f arith.Field[T], t taylor, e effort) (*frame[T], error) {
	defer arith.Phase(ctx, "features", f.Bits())()
	// z and the ratios d_k/d_(k-1).
	relative := t.space.Domain.Length()
	relative.Quo(relative, t.space.Kernel.Sigma.Rat())
	z := relative.Mul(relative, relative).Mul(relative, big.NewRat(1, 2))
	fr := &frame[T]{size: t.rows, floor: t.floor}
	var span arith.Matrix[T]
	var err error
	if t.finite {
		if span, err = spanOfSections(ctx, f, t, z, e); err != nil {
			return nil, err
		}
		t.columns = span.Cols
	}
	if fr.basis, err = newWeightedBasis(ctx, t.space.Domain, z, t.rows, (t.rows+t.columns)/2+2, e); err != nil {
		return nil, err
	}
	features := featureMatrix(f, t, fromBig(f, fr.basis.steps), featureRatios(f, z, t.columns))
	if t.finite {
		matrix, err := linalg.MulTranspose(ctx, f, features, span)
		fr.blocks = []block[T]{{rows: sequence(0, 1, t.rows), matrix: matrix}}
		return fr, err
	}
	for parity := range 2 {
		b := block[T]{rows: sequence(parity, 2, t.rows)}
		b.matrix = arith.NewMatrix(f, len(b.rows), (t.columns+1-parity)/2)
		for i, row := range b.rows {
			for k := i; k < b.matrix.Cols; k++ {
				f.Set(b.matrix.At(i, k), features.At(row, 2*k+parity))
			}
		}
		fr.blocks = append(fr.blocks, b)
	}
	return fr, nil
}

// featureRatios returns d_k/d_(k-1) = √(z/k) at index k, from 1 to last.
func featureRatios[T any](f arith.Field[T], z *big.Rat, last int) []T {
	ratios := f.Vector(last + 1)
	f.SetRat(&ratios[0], z)
	for k := 1; k <= last; k++ {
		f.QuoInt(&ratios[k], &ratios[0], k)
		f.Sqrt(&ratios[k], &ratios[k])
	}
	return ratios
}

// featureMatrix returns the features' coordinates. Each column is the one before
// it times u, which the three-term recurrence of the q_j gives.
func featureMatrix[T any](f arith.Field[T], t taylor, steps, ratios []T) arith.Matrix[T] {
	matrix, column, term := arith.NewMatrix(f, t.rows, t.columns), f.Vector(len(steps)+1), f.New()
	f.SetRat(term, new(big.Rat).Mul(t.space.Domain.Length(), big.NewRat(1, 2)))
	f.Sqrt(term, term)
	f.Mul(&column[0], term, &steps[0])
	f.Set(matrix.At(0, 0), &column[0])
	for k := 1; k < t.columns; k++ {
		// Even and odd entries take turns, and those too far down to come back are left out.
		for j := k % 2; j <= min(k, t.rows+t.columns-k-2); j += 2 {
			if f.Mul(&column[j], &steps[j+1], &column[j+1]); j > 0 {
				f.Mul(term, &steps[j], &column[j-1])
				f.Add(&column[j], &column[j], term)
			}
			if f.Mul(&column[j], &column[j], &ratios[k]); j < t.rows {
				f.Set(matrix.At(j, k), &column[j])
			}
		}
	}
	return matrix
}

// spanOfSections returns orthonormal rows that span the kernel's sections at the
// nodes, in the coordinates of the features. Row j starts as feature j plus, for
// each k >= N, (d_k/d_j) times coefficient j of u^k modulo the nodes' polynomial.
func spanOfSections[T any](ctx context.Context, f arith.Field[T], t taylor, z *big.Rat, e effort) (arith.Matrix[T], error) {
	// The result does not depend on the unit of u, so each level takes its own and rounds differently.
	unit := big.NewRat(int64(7+e.level), 7)
	n, centres := t.space.Nodes.Len(), centred(f, nodes.Points(f, t.space.Nodes), t.space.Domain, unit)
	const spare = 4
	ratios := featureRatios(f, new(big.Rat).Quo(z, new(big.Rat).Mul(unit, unit)), spare*t.columns)
	inverses, factor := f.Vector(n+1), f.New()
	for j := range inverses {
		f.SetInt(factor, 1)
		f.Quo(&inverses[j], factor, &ratios[j])
	}
	// timesU returns, up to the ratio of the next feature, the scaled coefficients of u·p(u).
	timesU := func(p []T, size int) []T {
		shifted := f.Vector(size)
		f.MulEach(shifted[1:], p[:size-1], inverses[1:size])
		return shifted
	}
	first := f.Vector(1)
	f.SetInt(&first[0], -1)
	for degree := 1; degree <= n; degree++ {
		next := timesU(first, degree+1)
		// Taking the nodes from both ends in turn keeps the coefficients from cancelling.
		index := degree / 2
		if degree%2 == 0 {
			index = n - index
		}
		f.Neg(factor, &centres[index])
		f.AddScaled(next[:degree], factor, first)
		f.Scale(next, &ratios[degree], next)
		first = next
	}
	tails := [][]T{first[:n]}
	for k := n + 1; k < t.columns || largestLog2(f, tails[len(tails)-1]) > -float64(max(e.precision, e.accuracy)); k++ {
		if k == len(ratios) {
			return arith.Matrix[T]{}, arith.ErrPrecision
		}
		last := tails[len(tails)-1]
		next := timesU(last, n)
		f.Mul(factor, &last[n-1], &inverses[n])
		f.AddScaled(next, factor, tails[0])
		f.Scale(next, &ratios[k], next)
		tails = append(tails, next)
	}
	span := arith.NewMatrix(f, n, n+len(tails))
	for j := range n {
		f.SetInt(span.At(j, j), 1)
		for k, tail := range tails {
			f.Set(span.At(j, n+k), &tail[j])
		}
	}
	return span, orthonormaliseUpward(ctx, f, span, true)
}

// centred returns the points in order, with the domain mapped to [-unit, unit].
func centred[T any](f arith.Field[T], points []T, domain nodes.Domain, unit *big.Rat) []T {
	middle, scale := f.New(), f.New()
	f.SetRat(middle, domain.At(big.NewRat(1, 2)))
	f.SetRat(scale, new(big.Rat).Quo(new(big.Rat).Add(unit, unit), domain.Length()))
	for i := range points {
		f.Sub(&points[i], &points[i], middle)
	}
	f.Scale(points, scale, points)
	slices.SortFunc(points, func(a, b T) int { return f.Cmp(&a, &b) })
	return points
}

func largestLog2[T any](f arith.Field[T], x []T) float64 {
	largest := 0
	for i := range x {
		if f.CmpAbs(&x[i], &x[largest]) > 0 {
			largest = i
		}
	}
	return arith.Log2(f, &x[largest])
}

// orthonormaliseUpward is Gram-Schmidt, twice, from the last row to the first,
// so that no row takes on any part of an earlier one and a grading survives.
// In a triangular matrix, row i is zero before column i.
func orthonormaliseUpward[T any](ctx context.Context, f arith.Field[T], rows arith.Matrix[T], triangular bool) error {
	overlap, one := f.New(), f.New()
	f.SetInt(one, 1)
	for j := rows.Rows - 1; j >= 0; j-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		row := rows.Row(j)
		for range 2 {
			for i, start := j+1, 0; i < rows.Rows; i++ {
				if triangular {
					start = i
				}
				f.Dot(overlap, rows.Row(i)[start:], row[start:])
				f.Neg(overlap, overlap)
				f.AddScaled(row[start:], overlap, rows.Row(i)[start:])
			}
		}
		linalg.Norm(f, overlap, row)
		if f.Quo(overlap, one, overlap); !f.Finite(overlap) {
			return arith.ErrPrecision
		}
		f.Scale(row, overlap, row)
	}
	return nil
}
