package rkhs

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// compression is K = LᵀL + E for a factor L with few rows, found by Cholesky's
// method with random pivots (Chen, Epperly, Tropp and Webber, 2022). Pivots are
// drawn in blocks, so that the work is matrix products, from a fixed seed.
type compression[T any] struct {
	*design[T]
	factor arith.Matrix[T]
	// residual is the diagonal of E.
	residual []T
	random   *rand.Rand
}

const (
	// leastCompressed is the size below which a full factorisation is as quick.
	leastCompressed = 64
	// rankShare is the share of the points beyond which a low rank gains nothing.
	rankShare = 0.4
)

// compress returns a factorisation with the trace of E at most target or at the
// level of rounding, or nil if the rank is not low.
func compress[T any](ctx context.Context, d *design[T], target arith.Magnitude) (*compression[T], error) {
	if d.n < leastCompressed {
		return nil, nil
	}
	defer arith.Phase(ctx, "compress", d.f.Bits())()
	c := &compression[T]{design: d, factor: arith.Matrix[T]{Cols: d.n}, residual: d.diagonal(), random: rand.New(rand.NewPCG(1, 2))}
	noise := d.rounding.Peak.Times(d.roundoff, arith.Size(16))
	start, limit := c.truncation().trace, rankShare*float64(d.n)
	goal := max(target, noise.Times(count(d.n)))
	for {
		left := c.truncation()
		top, trace := left.largest, left.trace
		if top <= noise || trace <= target {
			return c, nil
		}
		// The logarithm of the trace falls no faster than the square of the rank.
		share := float64(c.factor.Rows) / limit
		if share >= 1 || share > 0.25 && float64(start-trace) < share*share*float64(start-goal) {
			return nil, nil
		}
		// Pivots near the largest keep the factor's entries, and so its errors, small.
		rank := c.factor.Rows
		if err := c.extend(ctx, max(noise, top.Over(arith.Size(64)))); err != nil || c.factor.Rows == rank {
			return c, err
		}
	}
}

// truncation bounds E.
func (c *compression[T]) truncation() truncation {
	trace, largest := c.f.New(), c.f.New()
	c.f.SumAbs(trace, c.residual)
	for i := range c.residual {
		if c.f.Cmp(&c.residual[i], largest) > 0 {
			c.f.Set(largest, &c.residual[i])
		}
	}
	return truncation{arith.SizeOf(c.f, trace), arith.SizeOf(c.f, largest)}
}

// draw returns distinct lines, with chances that follow their residuals, and
// the line whose residual is largest.
func (c *compression[T]) draw() []int {
	f, best := c.f, 0
	for i := range c.residual {
		if f.Cmp(&c.residual[i], &c.residual[best]) > 0 {
			best = i
		}
	}
	cumulative, total, ratio := make([]float64, c.n), 0.0, f.New()
	for i := range c.residual {
		f.Quo(ratio, &c.residual[i], &c.residual[best])
		total += math.Max(0, f.Float64(ratio))
		cumulative[i] = total
	}
	lines := []int{best}
	for range min(63, c.n/16) {
		lines = append(lines, sort.SearchFloat64s(cumulative, total*c.random.Float64()))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// columns returns the given columns of L, as rows.
func (c *compression[T]) columns(lines []int) linalg.Block[T] {
	columns := arith.NewMatrix(c.f, len(lines), c.factor.Rows)
	for k := range c.factor.Rows {
		for i, line := range lines {
			c.f.Set(columns.At(i, k), c.factor.At(k, line))
		}
	}
	return linalg.BlockOf(columns)
}

// choose factors E on some drawn lines, as far as its pivots are above least.
func (c *compression[T]) choose(ctx context.Context, least arith.Magnitude) ([]int, *linalg.Cholesky[T], error) {
	f, lines, dim := c.f, c.draw(), c.kernel.Dim
	points, block, diagonal := f.Vector(len(lines)*dim), arith.NewMatrix(f, len(lines), len(lines)), f.Vector(len(lines))
	for i, line := range lines {
		f.Copy(points[i*dim:(i+1)*dim], c.point(line))
	}
	if err := c.evaluator.Gram(ctx, block.Data, points); err != nil {
		return nil, nil, err
	}
	columns := c.columns(lines)
	linalg.Multiply(f, linalg.BlockOf(block), linalg.Subtract, columns, columns.T())
	for i := range lines {
		f.Set(&diagonal[i], block.At(i, i))
	}
	small, tolerance := linalg.NewPivotedCholesky(f, diagonal), f.New()
	arith.SetMagnitude(f, tolerance, least)
	err := small.Extend(ctx, f, len(lines), tolerance, func(z []T, j int) { f.Copy(z, block.Row(j)) })
	pivots := make([]int, small.Rank())
	for k, i := range small.Pivots {
		pivots[k] = lines[i]
	}
	return pivots, small.Leading(f), err
}

// extend adds a block of rows to L.
func (c *compression[T]) extend(ctx context.Context, least arith.Magnitude) error {
	pivots, leading, err := c.choose(ctx, least)
	if err != nil {
		return err
	}
	f, rank, columns := c.f, c.factor.Rows, c.columns(pivots)
	c.factor.Data = append(c.factor.Data, f.Vector(len(pivots)*c.n)...)
	c.factor.Rows += len(pivots)
	whole := linalg.BlockOf(c.factor)
	fresh := whole.RowRange(rank, c.factor.Rows)
	err = c.forEachRow(ctx, len(pivots), func(_ arith.Field[T], e *kernel.Evaluator[T], k int) {
		c.section(e, fresh.Row(k), c.point(pivots[k]))
	})
	if err != nil {
		return err
	}
	return linalg.ForStrips(ctx, f, c.n, linalg.StripSize(f), func(f arith.Field[T], left, right int) {
		strip, factor, squares := fresh.ColRange(left, right), f.New(), f.Vector(right-left)
		linalg.Multiply(f, strip, linalg.Subtract, columns, whole.Slice(0, rank, left, right))
		for k := range pivots {
			row := strip.Row(k)
			for j := range k {
				f.Neg(factor, &leading.Row(k)[j])
				f.AddScaled(row, factor, strip.Row(j))
			}
			f.SetInt(factor, 1)
			f.Quo(factor, factor, &leading.Row(k)[k])
			f.Scale(row, factor, row)
			f.MulEach(squares, row, row)
			f.SetInt(factor, -1)
			f.AddScaled(c.residual[left:right], factor, squares)
		}
	})
}
