package fit

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/tasks"
)

// answer returns all of a row's columns but those of its folds.
func (t *task) answer(ctx context.Context, penalty loss.Penalty, found solution) (tasks.Answer, error) {
	answer := found.extras.Clone()
	if found.Infeasible != nil {
		answer.Conclude(tasks.Infeasible, "%s", t.explain(found.Infeasible))
		return answer, nil
	}
	if found.Shortfall != "" {
		answer.Note("%s", found.Shortfall)
	}
	answer.Real(columnObjective, t.orZero(&answer, columnObjective, found.Objective, t.size))
	if found.Norm.Digits() < t.problem.Digits && sample.NormVanishes(found.Norm, t.size) {
		found.Norm = arith.Exact(0)
		answer.Note("norm is below 1e-300 of the values' norm")
	}
	answer.Real(columnNorm, found.Norm)
	t.addScore(&answer, columnTrainRMSE, columnTrainMiss, found.Train)
	if t.test != nil {
		t.addScore(&answer, columnTestRMSE, columnTestMiss, found.Test)
	}
	if found.LeftOut != nil {
		t.addScore(&answer, columnLooRMSE, "", *found.LeftOut)
	}
	if t.target == nil {
		return answer, nil
	}
	distance, err := t.distanceL2(ctx, penalty, found)
	answer.Real(columnErrorL2, t.orZero(&answer, columnErrorL2, distance, t.targetSize()))
	return answer, err
}

// orZero returns an estimate, or zero if it lacks digits and is negligible beside
// size. The note says which kind of zero a zero is.
func (t *task) orZero(answer *tasks.Answer, column string, e arith.Estimate, size *big.Float) arith.Estimate {
	switch {
	case e.IsExact() && e.Value.Sign() == 0:
		answer.Note("%s is exactly zero", column)
	case !sample.Within(e, t.problem.Digits) && sample.Vanishes(e, size):
		answer.Note("%s is below 1e-30 of the values' norm", column)
		return arith.Exact(0)
	}
	return e
}

// addScore sets the root mean square of a score's residuals, in the data's
// units, or for a classifier the share of lines that it misses.
func (t *task) addScore(answer *tasks.Answer, rmse, miss string, score sample.Score) {
	lines := arith.Exact(float64(score.Lines))
	if t.labels == nil {
		size := new(big.Float).Mul(t.size, big.NewFloat(math.Sqrt(float64(score.Lines)/float64(t.train.Len()))))
		root := arith.Relative(math.Sqrt(float64(score.Lines)), 0x1p-52)
		answer.Real(rmse, t.response.Stretch(t.orZero(answer, rmse, score.Distance, size).Quo(root)))
		return
	}
	half := float64(score.Doubts) / 2
	answer.Real(miss, arith.Absolute(float64(score.Misses)+half, half).Quo(lines))
	if score.Doubts > 0 {
		answer.Note("%s is uncertain, because %d of %d predictions cannot be told from 0", miss, score.Doubts, score.Lines)
	}
}

// reach returns the largest root of K(x,x) on the target's domain.
func (t *task) reach() arith.Magnitude {
	return sample.Reach(t.problem.Kernel, t.axes(), t.target.Box())
}

// targetSize stands for the L2 norm of the target: that of a constant as large as its samples.
func (t *task) targetSize() *big.Float {
	size, _ := t.raw.Size() // the samples have been computed by now
	typical := arith.SizeOfBig(size).Over(arith.Size(float64(t.raw.Len())).Sqrt())
	if typical == arith.Nothing {
		typical = arith.Size(1)
	}
	return typical.Times(sample.RootVolume(t.target.Box())).Big()
}

// distanceL2 returns the L2 norm of the target less the true solution. A small
// one needs the function more precisely than it was asked for at first.
func (t *task) distanceL2(ctx context.Context, penalty loss.Penalty, found solution) (arith.Estimate, error) {
	digits, box := t.problem.Digits, t.target.Box()
	floor := new(big.Float).Mul(t.targetSize(), big.NewFloat(sample.Negligible/2))
	waves := int(math.Ceil(math.Pow(float64(t.train.Len()), 1/float64(box.Dim))))
	// gain takes a distance in the space's norm to one in L2, in the target's units.
	gain := t.reach().Times(sample.RootVolume(box)).Over(arith.Magnitude(t.response.Factor.Log10() * math.Log2(10)))
	for found.Drift != nil {
		approximant := sample.Approximant{Function: found.Function, Axes: t.axes(), Values: t.response.Scale}
		measured, err := approximant.DistanceL2(ctx, t.target, waves, digits+1, floor)
		if err != nil || !measured.Known() {
			return arith.Estimate{}, err
		}
		drift := arith.SizeOfBig(found.Drift)
		distance := measured.Widen(drift.Times(gain).Big())
		wanted := max(arith.SizeOfBig(measured.Value).Over(arith.Size(math.Pow10(digits+2))), arith.SizeOfBig(floor)-2).Over(gain)
		if distance.Digits() >= digits || sample.Vanishes(distance, t.targetSize()) || found.Shortfall != "" || drift <= wanted {
			return distance, nil
		}
		if found, err = t.solveOne(ctx, penalty, wanted-8); err != nil {
			return arith.Estimate{}, err
		}
	}
	return arith.Estimate{}, nil
}
