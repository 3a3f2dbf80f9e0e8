package sequence

import (
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/functional"
	"github.com/kernsweep/kernsweep/numerics/sparse"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// system is a row's functionals, as a matrix or as formulas in j, with their values.
type system struct {
	matrix   *matrix
	formulas *functional.Set
	values   *arith.Decimals
}

// matrix is a file of functionals, which the tasks of a sweep share.
type matrix struct {
	*table.Matrix
	columns sparse.Source
}

func systemOf(row tasks.Params) (s system, err error) {
	count := len(row.Exprs("functionals"))
	if file := row.File("functionals"); file != nil {
		if s.matrix, err = tasks.Parse(file, "functionals", readMatrix); err != nil {
			return s, &tasks.KeyError{Key: "functionals", Err: err}
		}
		count = s.matrix.Rows
	} else if s.formulas, err = sequencesOf(row.Exprs("functionals")); err != nil {
		return s, &tasks.KeyError{Key: "functionals", Err: err}
	}
	if s.values, err = valuesOf(row, count); err != nil {
		return s, &tasks.KeyError{Key: "values", Err: err}
	}
	if s.values.Len() != count {
		return s, tasks.Refuse("values", "there are %d values for %d functionals; give one value for each", s.values.Len(), count)
	}
	return s, nil
}

// recentSequences spares the rows of a sweep from checking the same formulas again.
var recentSequences, _ = lru.New[string, *functional.Set](64) // fails only for a size below 1

func sequencesOf(formulas []*expr.Expr) (set *functional.Set, err error) {
	key := fmt.Sprintf("%q", formulas)
	set, known := recentSequences.Get(key)
	if !known {
		if set, err = functional.New(formulas); err == nil {
			recentSequences.Add(key, set)
		}
	}
	return set, err
}

func readMatrix(path string, content []byte) (*matrix, error) {
	m, err := table.ReadMatrix(path, content, 0)
	if err != nil {
		return nil, err
	}
	return &matrix{m, sparse.Matrix(m.Entries, m.Rows)}, nil
}

func valuesOf(row tasks.Params, count int) (*arith.Decimals, error) {
	if file := row.File("values"); file != nil {
		return tasks.Parse(file, "values", func(path string, content []byte) (*arith.Decimals, error) {
			return table.ReadValues(path, content, count)
		})
	}
	values := new(arith.Decimals)
	for _, value := range row.List("values") {
		values.Append(value.Number)
	}
	return values, nil
}

// problem returns the l1 problem of rows that differ in lambda or R only.
func (s system) problem(rows []tasks.Params) (sparse.Problem, error) {
	problem := sparse.Problem{Values: s.values, Loss: setting.Loss(rows[0]), Penalties: setting.Penalties(rows), Digits: rows[0].Digits()}
	if s.matrix != nil {
		problem.Columns = s.matrix.columns
		return problem, nil
	}
	sequences, err := s.formulas.Sequences()
	problem.Columns = sparse.Infinite(sequences)
	return problem, err
}
