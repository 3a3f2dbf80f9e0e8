package fit

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/tasks"
)

// scoreColumns are the columns by which rows compete, the first that is filled counting.
var scoreColumns = []string{columnCVMiss, columnCVRMSE, columnLooRMSE}

// score returns the column by which a row competes, and its value.
func score(result tasks.Result) (column string, value arith.Decimal, ok bool) {
	columns := commonColumns()
	for _, column := range scoreColumns {
		if place := slices.Index(columns, column); place < len(result.Cells) {
			if value, err := arith.ParseDecimal(result.Cells[place]); err == nil {
				return column, value, true
			}
		}
	}
	return "", value, false
}

// Best implements tasks.Chooser. Each data file and response, or each target,
// has one winner: the first row with the least score.
func (Study) Best(rows iter.Seq[tasks.Row]) []int {
	type contest struct{ data, response, target string }
	type entry struct {
		index, rank int
		value       arith.Decimal
	}
	leaders := map[contest]entry{}
	for row := range rows {
		column, value, ok := score(row.Result)
		if !ok {
			continue
		}
		key := contest{data: row.Params.Text("data"), response: row.Params.Text("response")}
		if hasTarget(row.Params) {
			key = contest{target: row.Params.Expr("target").String()}
		}
		rival := entry{row.Index, slices.Index(scoreColumns, column), value}
		if leader, led := leaders[key]; !led || rival.rank < leader.rank || rival.rank == leader.rank && value.Cmp(leader.value) < 0 {
			leaders[key] = rival
		}
	}
	var best []int
	for _, leader := range leaders {
		best = append(best, leader.index)
	}
	slices.Sort(best)
	return best
}

// Model implements tasks.Chooser.
func (Study) Model(ctx context.Context, row tasks.Params) ([]byte, error) {
	t, found, err := solveInFull(ctx, row)
	if err != nil {
		return nil, err
	}
	if reason := t.whyNoFunction(found); reason != "" {
		return nil, errors.New(reason)
	}
	return t.model(found).Encode()
}

// solveInFull solves one row with its function, precisely enough that a
// prediction keeps its digits down to 1e-5 of a typical value.
func solveInFull(ctx context.Context, row tasks.Params) (*task, solution, error) {
	t, err := newTask(ctx, []tasks.Params{row})
	if err != nil {
		return nil, solution{}, err
	}
	f := arith.Multiprecision(arith.WideBits)
	reach := arith.Size(1)
	if t.problem.Kernel.Form != kernel.Radial {
		reach = max(reach, kernel.On(f, t.problem.Kernel).Rounding(sample.Points(f, t.train)).Peak.Sqrt())
	}
	found, err := t.solveOne(ctx, t.problem.Penalties[0], t.within(row.Digits()+6, reach))
	// A heavy penalty leaves a function that is far smaller than the values.
	if err == nil && found.Drift != nil && found.Shortfall == "" && found.Norm.Digits() > 0 {
		if wanted := arith.SizeOfBig(found.Norm.Value).Over(arith.Size(math.Pow10(row.Digits() + 4))); arith.SizeOfBig(found.Drift) > wanted {
			found, err = t.solveOne(ctx, t.problem.Penalties[0], wanted)
		}
	}
	return t, found, err
}

// whyNoFunction returns the reason why a solution has no function, if it has none.
func (t *task) whyNoFunction(found solution) string {
	switch {
	case found.Infeasible != nil:
		return t.explain(found.Infeasible)
	case found.Drift == nil || found.Drift.IsInf():
		return "the solution could not be checked: " + found.Shortfall
	}
	return ""
}

// model returns a solution as it is saved.
func (t *task) model(found solution) model.Model {
	// Raising the drift by a tenth covers its rounding to two digits.
	drift := arith.Round(new(big.Float).Mul(found.Drift, big.NewFloat(1.1)), 2)
	saved := model.Model{Digits: t.problem.Digits, Inputs: t.inputs, Response: t.response, Function: &found.Function, Drift: drift}
	if t.labels != nil {
		saved.Labels = &t.labels.Labels
	}
	if lambda := t.problem.Penalties[0].Lambda; isRidge(t.row) && found.Ridge.Known() {
		if t.problem.Penalties[0].Constrains() {
			lambda = arith.Round(found.Ridge.Value, min(20, found.Ridge.Digits()))
		}
		saved.Lambda = &lambda
	}
	return saved
}
