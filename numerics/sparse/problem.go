package sparse

import (
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// A Source holds the columns of a problem: what each functional makes of one
// unit of weight at each site. Matrix and Infinite return one.
type Source interface {
	// Rows returns the number of functionals.
	Rows() int
	// Column returns the column with an index from 1, to the given precision.
	Column(index int64, bits int) ([]*big.Float, error)
	source
}

// source is what the solver knows of any columns, a kernel's included, before it opens them on a rung.
type source interface {
	// span returns how many decimal places lie between the largest input and the
	// last digit of any, which is how close a near tie can plainly be made.
	span() int
}

// Problem asks for one solution for each of its penalties.
type Problem struct {
	Columns Source
	// Values has one entry for each functional: -1 or 1 if the loss classifies.
	Values    *arith.Decimals
	Loss      loss.Loss
	Penalties []loss.Penalty
	// Digits is how many significant digits the objective and the norm should have.
	Digits int
	// SureWeights asks for those digits in every weight too.
	SureWeights bool
}

// Solution is an extreme point among the minimisers of least norm, with the dual
// solution that certifies it.
type Solution struct {
	// Infeasible, unless nil, says that no weights give the values, and nothing else is set.
	Infeasible *Infeasibility
	// Shortfall, unless empty, says why the solution is not all that was asked for.
	// The estimates still hold, and Terms, Active and Rank count only if Counted.
	Shortfall string
	Counted   bool

	Objective, Norm arith.Estimate
	// Gap bounds the relative duality gap of the whole problem, if Objective is known.
	Gap float64
	// Unbound says that R does not bind.
	Unbound bool

	// Terms are in the order of their sites.
	Terms []Term
	// Active counts the sites where the dual function touches its bound, and Rank
	// is that of their columns. Both are 0 if either solution is zero.
	Active, Rank int
	// Dual combines the functionals into the dual function, scaled so that its
	// bound is 1. It is nil if the dual function is zero.
	Dual []*big.Float
}

// Term is one non-zero weight.
type Term struct {
	// Index numbers the column from 1. It is 0 for a centre away from the data.
	Index  int64
	Weight arith.Estimate
}

// Infeasibility says that the values lie outside the span of the columns.
type Infeasibility struct {
	// Rank is that of the columns.
	Rank int
	// Examined says that there are infinitely many columns, and that the verdict
	// rests on those that were examined.
	Examined bool
}

// DualFunction returns the dual function over its bound at a column. Dual must not be nil.
func (s Solution) DualFunction(columns Source, index int64) (*big.Float, error) {
	bits := max(s.Dual[0].Prec(), arith.DoubleBits)
	terms, err := columns.Column(index, int(bits))
	sum, product := new(big.Float).SetPrec(bits), new(big.Float).SetPrec(bits)
	for i, term := range terms {
		sum.Add(sum, product.Mul(term, s.Dual[i]))
	}
	return sum, err
}
