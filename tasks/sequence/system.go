package sequence

import (
	"errors"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/sparse"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// system is a row's functionals, as a matrix or as formulas in j, with their values.
type system struct {
	matrix   *matrix
	formulas []*expr.Expr
	values   *arith.Decimals
}

// matrix is a file of functionals, which the tasks of a sweep share.
type matrix struct {
	*table.Matrix
	columns sparse.Source
}

func systemOf(row tasks.Params) (s system, err error) {
	s.formulas = row.Exprs("functionals")
	count := len(s.formulas)
	if file := row.File("functionals"); file != nil {
		if s.matrix, err = tasks.Parse(file, "functionals", readMatrix); err != nil {
			return s, &tasks.KeyError{Key: "functionals", Err: err}
		}
		count = s.matrix.Rows
	}
	if s.values, err = valuesOf(row, count); err != nil {
		return s, &tasks.KeyError{Key: "values", Err: err}
	}
	if s.values.Len() != count {
		return s, tasks.Refuse("values", "there are %d values for %d functionals; give one value for each", s.values.Len(), count)
	}
	return s, nil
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
	if s.matrix == nil || rows[0].Number("p") != one {
		return problem, errors.New("only a matrix with p: 1 is supported")
	}
	problem.Columns = s.matrix.columns
	return problem, nil
}
