package sweep

import (
	"context"
	"errors"

	"github.com/kernsweep/kernsweep/tasks"
)

// Solve checks and solves rows of one task. It calls emit exactly once for each
// rows[i]: a row that the study refuses, or leaves unanswered, is failed.
func (p *Plan) Solve(ctx context.Context, rows []tasks.Params, emit func(i int, result tasks.Result)) {
	var valid []tasks.Params
	var places []int
	for i, row := range rows {
		if err := p.Check(ctx, row); err != nil {
			emit(i, tasks.Result{Status: tasks.Failed, Note: err.Error()})
		} else {
			valid, places = append(valid, row), append(places, i)
		}
	}
	if len(valid) == 0 {
		return
	}
	answered := make([]bool, len(valid))
	err := p.study.Solve(ctx, valid, func(i int, answer tasks.Answer) {
		if !answered[i] {
			answered[i] = true
			emit(places[i], answer.Result(p.schema.Columns, p.Digits()))
		}
	})
	if err == nil {
		err = errors.New("the study gave no answer")
	}
	for i, place := range places {
		if !answered[i] {
			emit(place, tasks.Result{Status: tasks.Failed, Note: err.Error()})
		}
	}
}
