package approx

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// frame is the embedding of a kernel's space in L2 as a matrix: its columns are
// orthonormal in the kernel's norm, and its rows in L2. For a product kernel it
// describes one axis.
type frame[T any] struct {
	// size is the number of rows, and basis says what they are, unless they are points of a rule.
	size  int
	basis *basis
	// blocks are the parts of the matrix that share no row or column.
	blocks []block[T]
	// floor bounds what was left out, in bits below the scale. It is +Inf if nothing was.
	floor float64
}

type block[T any] struct {
	rows   []int
	matrix arith.Matrix[T]
	// pivots are set if the matrix is a pivoted Cholesky factor, and so triangular already.
	pivots []int
}

// loads are a target's coordinates on a frame's rows, or on their tensor power.
type loads struct {
	values []*big.Float
	// tail is the norm of what the rows miss, and logNorm the logarithm of the target's.
	tail    *big.Float
	logNorm float64
	// logDoubt is the error of a rule that could not resolve the target, else -Inf.
	logDoubt float64
}

// loadExponent is the binary exponent that a target's norm gets in float64, so
// that loads of 1e-320 of it still have all their digits.
const loadExponent = 480

// factor is a block as X·D·Y, with X and Y well conditioned and D diagonal.
// Rounding these to float64 keeps every singular value to high relative
// accuracy (Demmel, Gu, Eisenstat, Slapničar, Veselić and Drmač, 1999).
type factor[T any] struct {
	// rows are the block's, in the order of the pivots.
	rows []int
	lu   *linalg.LU[T]
	// order lists the pivots by falling size, which is how the columns of X stand.
	order []int
	// qr and triangle are X = Q·triangle.
	qr       *linalg.QR[float64]
	triangle arith.Matrix[float64]
	// graded, its row i scaled by 2^exponents[i], is triangle·D·Y.
	graded    arith.Matrix[float64]
	exponents []int
}

func newFactor[T any](ctx context.Context, f arith.Field[T], b block[T]) (*factor[T], error) {
	lu, err := b.eliminate(ctx, f)
	if err != nil {
		return nil, err
	}
	rank, columns := lu.Rank, lu.Factors.Cols
	x := &factor[T]{lu: lu, rows: make([]int, len(b.rows)), exponents: make([]int, rank)}
	x.order = sequence(0, 1, rank)
	slices.SortStableFunc(x.order, func(i, k int) int { return f.CmpAbs(lu.Factors.At(k, k), lu.Factors.At(i, i)) })
	lower, upper := arith.NewMatrix(arith.Float64, rank, len(b.rows)), arith.NewMatrix(arith.Float64, rank, columns)
	place := make([]int, rank)
	for at, k := range x.order {
		row := lu.Factors.Row(k)
		place[k], *lower.At(at, k) = at, 1
		_, x.exponents[at] = f.Frexp(&row[k])
		for j := k; j < columns; j++ {
			*upper.At(at, j) = scaled(f, &row[j], -x.exponents[at])
		}
	}
	for i, from := range lu.RowOrder {
		x.rows[i] = b.rows[from]
		row := lu.Factors.Row(i)
		for k := range min(i, rank) {
			*lower.At(place[k], i) = scaled(f, &row[k], 0)
		}
	}
	if x.qr, err = linalg.NewQR(ctx, arith.Float64, lower, false); err != nil {
		return nil, err
	}
	x.triangle = x.qr.R(arith.Float64)
	weights := arith.NewMatrix(arith.Float64, rank, rank)
	for i := range rank {
		for k := i; k < rank && x.exponents[k]-x.exponents[i] > -tinyExponent; k++ {
			*weights.At(i, k) = math.Ldexp(*x.triangle.At(i, k), x.exponents[k]-x.exponents[i])
		}
	}
	x.graded, err = linalg.Mul(ctx, arith.Float64, weights, upper)
	return x, err
}

// tinyExponent is where entries of a well-scaled matrix are cleared, before they become slow subnormal numbers.
const tinyExponent = 300

// scaled returns x·2^exponent, or 0 if that is tiny.
func scaled[T any](f arith.Field[T], x *T, exponent int) float64 {
	frac, own := f.Frexp(x)
	if own+exponent < -tinyExponent {
		return 0
	}
	return math.Ldexp(frac, own+exponent)
}

func (b block[T]) eliminate(ctx context.Context, f arith.Field[T]) (*linalg.LU[T], error) {
	if b.pivots == nil {
		return linalg.NewRookLU(ctx, f, b.matrix)
	}
	rank := len(b.pivots)
	lu := &linalg.LU[T]{Factors: arith.NewMatrix(f, b.matrix.Rows, rank), RowOrder: append([]int(nil), b.pivots...), Rank: rank}
	chosen, reciprocals := make([]bool, b.matrix.Rows), f.Vector(rank)
	for k, pivot := range b.pivots {
		chosen[pivot] = true
		f.SetInt(&reciprocals[k], 1)
		f.Quo(&reciprocals[k], &reciprocals[k], b.matrix.At(pivot, k))
	}
	for i, isPivot := range chosen {
		if !isPivot {
			lu.RowOrder = append(lu.RowOrder, i)
		}
	}
	for i, from := range lu.RowOrder {
		n := min(i, rank)
		f.MulEach(lu.Factors.Row(i)[:n], b.matrix.Row(from)[:n], reciprocals[:n])
		if i < rank {
			f.Set(lu.Factors.At(i, i), b.matrix.At(from, i))
		}
	}
	return lu, nil
}

// peel writes a vector as X·z plus a remainder that vanishes at the pivots, and
// stores z and then the remainder in out. The cancellation happens here, in the Field.
func (x *factor[T]) peel(f arith.Field[T], out, vector []T) {
	for i, from := range x.rows {
		n := min(i, x.lu.Rank)
		f.SubDot(&out[i], &vector[from], x.lu.Factors.Row(i)[:n], out[:n])
	}
}

// diagonalise takes peeled vectors, the columns of data, to the coordinates of
// the singular functions, and returns the singular values. Rows past the rank have none.
func (x *factor[T]) diagonalise(ctx context.Context, data arith.Matrix[float64]) (logValues []float64, err error) {
	rank := x.lu.Rank
	column, sorted, head := make([]float64, data.Rows), make([]float64, rank), make([]float64, rank)
	for j := range data.Cols {
		for i := range column {
			column[i] = *data.At(i, j)
		}
		for at, k := range x.order {
			sorted[at] = column[k]
		}
		linalg.MulVector(arith.Float64, head, x.triangle, sorted)
		clear(column[:rank])
		x.qr.ApplyTranspose(arith.Float64, column)
		floats.Add(column[:rank], head)
		for i := range column {
			*data.At(i, j) = column[i]
		}
	}
	rows, exponents := x.graded.Clone(arith.Float64), append([]int(nil), x.exponents...)
	companion := arith.Matrix[float64]{Rows: rank, Cols: data.Cols, Data: data.Data[:rank*data.Cols]}
	if err := linalg.OrthogonalizeRows(ctx, arith.Float64, rows, exponents, companion); err != nil {
		return nil, err
	}
	logValues = make([]float64, data.Rows)
	for i := range logValues {
		if logValues[i] = logZero; i < rank {
			logValues[i] = math.Log(floats.Norm(rows.Row(i), 2)) + float64(exponents[i])*math.Ln2
		}
	}
	return logValues, nil
}

// spectra returns the spectrum of each target on the dim-th tensor power of the
// frame, whose blocks it destroys.
func (fr *frame[T]) spectra(ctx context.Context, f arith.Field[T], dim int, targets []loads) ([]*spectrum, error) {
	defer arith.Phase(ctx, "diagonalise", f.Bits())()
	factors := make([]*factor[T], len(fr.blocks))
	for i, b := range fr.blocks {
		var err error
		if factors[i], err = newFactor(ctx, f, b); err != nil {
			return nil, err
		}
	}
	// data has one index for each axis, and a last one for the target.
	count := len(targets)
	data, shifts := make([]float64, len(targets[0].values)*count), make([]int, count)
	for t, target := range targets {
		values, err := alongAxes(ctx, f, fromBig(f, target.values), fr.size, dim, func(out, fibre []T) {
			for _, x := range factors {
				x.peel(f, out, fibre)
				out = out[len(x.rows):]
			}
		})
		if err != nil {
			return nil, err
		}
		shifts[t] = loadExponent - int(target.logNorm/math.Ln2)
		for i := range values {
			frac, exponent := f.Frexp(&values[i])
			data[i*count+t] = math.Ldexp(frac, exponent+shifts[t])
		}
	}
	logValues := []float64{0}
	for range dim {
		var axis []float64
		rest, width := data, len(data)/fr.size
		for _, x := range factors {
			values, err := x.diagonalise(ctx, arith.Matrix[float64]{Rows: len(x.rows), Cols: width, Data: rest[:len(x.rows)*width]})
			if err != nil {
				return nil, err
			}
			axis, rest = append(axis, values...), rest[len(x.rows)*width:]
		}
		data, logValues = firstAxisLast(data, fr.size, count), outerSum(logValues, axis)
	}
	result := make([]*spectrum, count)
	for t := range result {
		result[t] = collect(logValues, data[t:], count, shifts[t])
		result[t].logTail, result[t].logTarget = logHypot(result[t].logTail, arith.BigLog2(targets[t].tail)*math.Ln2), targets[t].logNorm
	}
	return result, nil
}

// collect pairs singular values with every stride-th load, which is scaled by
// 2^shift. Loads without a singular value form the tail.
func collect(logValues, data []float64, stride, shift int) *spectrum {
	unscaledLog := func(x float64) float64 {
		frac, exponent := math.Frexp(math.Abs(x))
		return math.Log(frac) + float64(exponent-shift)*math.Ln2
	}
	s := &spectrum{}
	var tail []float64
	for i, logValue := range logValues {
		if load := data[i*stride]; logValue == logZero {
			tail = append(tail, load)
		} else {
			s.modes = append(s.modes, mode{logValue, unscaledLog(load)})
		}
	}
	s.logTail = unscaledLog(floats.Norm(tail, 2))
	return s
}
