package sparse

import "math/big"

// Endless is the upper end of a stretch of indices that has none.
const Endless = int64(1<<63 - 1)

// Sequences are finitely many infinite sequences v_1, ..., v_n that tend to
// zero: functionals on l1(N). Column j = 1, 2, ... holds the j-th term of each.
// The solver calls them from one goroutine.
type Sequences interface {
	// Rows returns n.
	Rows() int
	// Floats sets terms[i][k] to v_i(first+k), for as many k as terms[i] holds.
	// Each term is within 1e-12 of its size, or of the largest term of its
	// column. They serve to screen columns, so speed matters more than the last bits.
	Floats(terms [][]float64, first int64) error
	// Column returns column j, each term within a few units of 2^-bits of the largest.
	Column(j int64, bits int) ([]*big.Float, error)
	// Bound returns an upper bound on |sum of c[i] v_i(j)| over first <= j <= last,
	// where last may be Endless, or +Inf if it has none. The search for the
	// largest terms bisects on it, so it should tighten as the stretch shrinks
	// and tend to zero as first grows.
	Bound(c []float64, first, last int64) float64
}
