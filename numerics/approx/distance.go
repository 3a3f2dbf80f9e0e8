package approx

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// distanceEffort takes in every section, and integrates well enough for the digits.
func distanceEffort(digits int) effort {
	bits := arith.DigitBits(digits)
	return effort{depth: arith.MaxBits, precision: max(usualPrecision, bits+12), accuracy: max(usualAccuracy, bits+10)}
}

// DistanceCost returns what Distance needs.
func DistanceCost(k *kernel.Kernel, set *nodes.Set, digits int) Cost {
	return spectralCost(Space{k, set, set.Domain}, distanceEffort(digits)).times(2.5)
}

// Distance returns, as the Result's Error, the L2 distance of the target from
// the span of the sections at the nodes, with no limit on the norm. It has no
// step in float64, so it can give any number of digits.
func Distance(ctx context.Context, k *kernel.Kernel, set *nodes.Set, target *quad.Target, digits int) (Result, error) {
	s, e := Space{k, set, set.Domain}, distanceEffort(digits)
	logNorm, err := measure(ctx, s, target)
	if logNorm == logZero {
		return Result{Error: arith.Exact(0), Zero: ZeroTarget}, nil
	}
	var result Result
	var coarse *big.Float
	budget, normBits := spectralCost(s, e).times(4).plus(searchBudget), logNorm/math.Ln2
	for ; err == nil && e.level < maxLevel; e.level++ {
		var fine *big.Float
		if fine, err = climb(ctx, job{s, e, []goal{{target, logNorm}}}, distances); err != nil {
			break
		}
		noise := arith.Magnitude(normBits - float64(e.precision)).Big()
		result.Bound = new(big.Float).Add(fine, noise)
		smallness := normBits - arith.BigLog2(result.Bound)
		if smallness > zeroBits {
			return Result{Error: arith.Exact(0), Zero: ZeroTiny}, nil
		}
		if coarse != nil {
			difference := new(big.Float).Sub(coarse, fine)
			result.Error = arith.NewEstimate(fine, difference.Mul(difference, big.NewFloat(3))).Widen(noise).WidenRelative(math.Ldexp(1, -e.accuracy))
			if result.Error.Digits() >= digits {
				return Result{Error: result.Error}, nil
			}
		}
		coarse = fine
		// A small distance is a difference of large numbers, and needs as many more bits.
		if needed := int(smallness) + arith.DigitBits(digits) + 4; smallness > float64(e.precision)-8 {
			e.precision, e.level, coarse = min(finer(e.precision), zeroBits+arith.DigitBits(digits)+16), e.level-1, nil
		} else if needed > e.precision {
			e.precision = needed + 8
		}
		if !spectralCost(s, e).within(budget) {
			err = errTooCostly
		}
	}
	if result.Shortfall = errDisagree; isShortfall(err) {
		result.Shortfall, err = err, nil
	}
	return result, err
}

var distances = arith.Rungs[job, *big.Float]{Double: distanceOn[arith.Double], Multi: distanceOn[arith.Multi]}

func distanceOn[T any](ctx context.Context, f arith.Field[T], j job) (*big.Float, error) {
	distance, tail := f.New(), f.New()
	err := embed(ctx, f, j, func(fr *frame[T], dim int, targets []loads) error {
		if !math.IsInf(fr.floor, 1) {
			return arith.ErrCeiling
		}
		span := fr.blocks[0].matrix.Transpose(f)
		if err := orthonormaliseUpward(ctx, f, span, false); err != nil {
			return err
		}
		overlaps := f.Vector(span.Rows)
		nearest, err := alongAxes(ctx, f, fromBig(f, targets[0].values), fr.size, dim, func(out, fibre []T) {
			linalg.MulVector(f, overlaps, span, fibre)
			linalg.MulTransposeVector(f, out, span, overlaps)
		})
		if err != nil {
			return err
		}
		for i, value := range targets[0].values {
			f.SetBig(tail, value)
			f.Sub(&nearest[i], &nearest[i], tail)
		}
		f.SetBig(tail, targets[0].tail)
		linalg.Norm(f, distance, append(nearest, *tail))
		return nil
	})
	return f.Big(distance), err
}
