package setting

import (
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/sparse"
	"github.com/kernsweep/kernsweep/tasks"
)

// SparsityColumns returns the columns that describe an l1 or measure solution.
func SparsityColumns() []string { return []string{"terms", "active", "rank", "gap"} }

// Sparsity returns an answer that holds those of the SparsityColumns that are known.
func Sparsity(s sparse.Solution) (answer tasks.Answer) {
	if s.Objective.Known() {
		answer.Bound("gap", big.NewFloat(s.Gap))
	}
	if !s.Counted {
		return answer
	}
	answer.Count("terms", len(s.Terms))
	if s.Active > 0 {
		answer.Count("active", s.Active)
		answer.Count("rank", s.Rank)
	}
	if s.Unbound {
		answer.Note("R does not bind, and norm is the least among the minimisers")
	}
	return answer
}
