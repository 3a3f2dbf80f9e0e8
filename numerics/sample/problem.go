package sample

import (
	"fmt"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// Problem asks for one fit for each of its penalties.
type Problem struct {
	Kernel    *kernel.Kernel
	Loss      loss.Loss
	Penalties []loss.Penalty
	// Train is what is fitted. For a loss that classifies, its values are -1 and 1.
	Train *Set
	// Test, unless nil, is scored too.
	Test *Set
	// Digits is how many significant digits each result should have.
	Digits int

	// TestOnly says that nothing but Fit.Test is wanted, as in one fold of a
	// cross-validation.
	TestOnly bool
	// LeaveOneOut asks for Fit.LeftOut where the solver has it in closed form.
	LeaveOneOut bool
	// Within, unless nil, asks for Fit.Function with a Drift of at most this.
	Within *big.Float
}

// Fit is the solution for one penalty. What the solver could not bring to the
// digits wanted keeps its larger error, and Shortfall gives the cause.
type Fit struct {
	// Infeasible, unless nil, says why there is no solution, and nothing else is set.
	Infeasible *InfeasibleError
	Shortfall  string

	Objective, Norm arith.Estimate
	Train, Test     Score
	// LeftOut scores each line under the fit of all the others. It may be nil.
	LeftOut *Score

	// Function differs from the true solution at x by at most Drift·sqrt(K(x,x)).
	Function kernel.Expansion
	Drift    *big.Float
	// Ridge is known if the function's weights solve (K + Ridge·I)w = y at its centres.
	Ridge arith.Estimate
}

// InfeasibleError says that no function of the space takes the given values.
type InfeasibleError struct {
	// Lines index two lines of the set that have the same point and different
	// values, if that is the cause.
	Lines []int
	// Rank is otherwise that of the Gram matrix, whose range lacks the values.
	Rank int
}

func (e *InfeasibleError) Error() string {
	if e.Lines != nil {
		return fmt.Sprintf("points %d and %d are equal, but their values differ", e.Lines[0]+1, e.Lines[1]+1)
	}
	return fmt.Sprintf("the Gram matrix has rank %d, and the values lie outside its range", e.Rank)
}
