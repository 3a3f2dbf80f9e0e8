package fit

import (
	"cmp"
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// task is some rows that differ only in their penalties, with their data.
type task struct {
	*dataset
	row     tasks.Params
	problem sample.Problem
	// size is the 2-norm of the scaled values.
	size *big.Float
}

func newTask(ctx context.Context, rows []tasks.Params) (*task, error) {
	data, k, err := load(ctx, rows[0])
	if err != nil {
		return nil, err
	}
	size, err := data.train.Size()
	return &task{dataset: data, row: rows[0], size: size, problem: sample.Problem{
		Kernel: k, Loss: setting.Loss(rows[0]), Penalties: setting.Penalties(rows), Train: data.train, Digits: rows[0].Digits(),
	}}, err
}

// solve calls emit with the solution for each of the problem's penalties.
func (t *task) solve(ctx context.Context, problem sample.Problem, emit func(i int, found solution)) error {
	all, conflict := problem.Penalties, problem.Train.Conflict()
	var places []int
	problem.Penalties = nil
	for i, penalty := range all {
		if conflict != nil && penalty.Interpolates() {
			emit(i, solution{Infeasible: conflict})
		} else {
			problem.Penalties, places = append(problem.Penalties, penalty), append(places, i)
		}
	}
	if len(places) == 0 {
		return nil
	}
	return spaceOf(t.row).solve(ctx, t.row, problem, func(i int, found solution) { emit(places[i], found) })
}

// solveOne returns the function for one penalty, within a distance of the true one.
func (t *task) solveOne(ctx context.Context, penalty loss.Penalty, within arith.Magnitude) (found solution, err error) {
	problem := t.problem
	problem.Penalties, problem.Within = []loss.Penalty{penalty}, within.Big()
	err = t.solve(ctx, problem, func(_ int, only solution) { found = only })
	return found, err
}

// within returns the distance in the space's norm that leaves a function's values
// so many digits of a typical value, where no root of K(x,x) exceeds reach.
func (t *task) within(digits int, reach arith.Magnitude) arith.Magnitude {
	typical := arith.SizeOfBig(t.size).Over(arith.Size(float64(t.train.Len())).Sqrt())
	return typical.Over(arith.Size(math.Pow10(digits))).Over(reach)
}

// Solve implements tasks.Study.
func (Study) Solve(ctx context.Context, rows []tasks.Params, emit tasks.Emit) error {
	t, err := newTask(ctx, rows)
	if err != nil {
		return err
	}
	problem, folds := t.problem, t.row.Count("folds")
	problem.Test, problem.LeaveOneOut = t.test, isRidge(t.row)
	if t.target != nil {
		problem.Within = t.within(problem.Digits+4, t.reach()).Big()
	}
	// The rows that need folds wait for them.
	answers := make([]tasks.Answer, len(rows))
	var waiting []int
	var failure error
	err = t.solve(ctx, problem, func(i int, found solution) {
		if failure != nil {
			return
		}
		if answers[i], failure = t.answer(ctx, problem.Penalties[i], found); failure != nil {
			return
		}
		switch {
		case folds == t.train.Len() && found.LeftOut != nil:
			t.addScore(&answers[i], columnCVRMSE, columnCVMiss, *found.LeftOut)
		case folds > 0 && found.Infeasible == nil:
			waiting = append(waiting, i)
			return
		}
		emit(i, answers[i])
	})
	if err = cmp.Or(failure, err); err != nil {
		return err
	}
	return t.crossValidate(ctx, folds, waiting, func(i int, score sample.Score, shortfall string) {
		t.addScore(&answers[i], columnCVRMSE, columnCVMiss, score)
		if shortfall != "" {
			answers[i].Note("in a fold, %s", shortfall)
		}
		emit(i, answers[i])
	})
}

// crossValidate emits, for each of the given rows, the pooled score of its folds.
func (t *task) crossValidate(ctx context.Context, folds int, rows []int, emit func(i int, score sample.Score, shortfall string)) error {
	problem := t.problem
	problem.TestOnly, problem.Penalties = true, nil
	for _, i := range rows {
		problem.Penalties = append(problem.Penalties, t.problem.Penalties[i])
	}
	scores, shortfalls := make([][]sample.Score, len(rows)), make([]string, len(rows))
	for fold := 0; fold < folds && len(rows) > 0; fold++ {
		problem.Test, problem.Train = t.train.Fold(fold, folds)
		err := t.solve(ctx, problem, func(k int, found solution) {
			if found.Infeasible != nil {
				found.Shortfall = "the values cannot be interpolated"
			}
			if found.Test.Lines == 0 {
				found.Test = sample.Score{Lines: problem.Test.Len(), Doubts: problem.Test.Len()}
			}
			scores[k], shortfalls[k] = append(scores[k], found.Test), cmp.Or(shortfalls[k], found.Shortfall)
			if fold == folds-1 {
				emit(rows[k], sample.Pool(scores[k]...), shortfalls[k])
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
