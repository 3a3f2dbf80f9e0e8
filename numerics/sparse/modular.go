package sparse

import (
	"context"
	"math/big"
	"math/bits"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// primes are the moduli in which a matrix is judged. A rank modulo a prime is at
// most the true one, and less only if the prime divides every largest minor.
var primes = [...]uint64{1<<63 - 25, 1<<63 - 165, 1<<63 - 259}

// IndependentRows returns a largest set of independent rows of a matrix, and
// whether the values lie in its range, without any rounding.
func IndependentRows(ctx context.Context, entries *arith.Decimals, values *arith.Decimals) (rows []int, solvable bool, err error) {
	m := matrix{entries: entries, rows: values.Len(), columns: entries.Len() / values.Len()}
	extended := 0
	for _, prime := range primes {
		e := echelon{prime: prime, powers: map[int]uint64{}}
		for j := 0; j < m.columns && len(e.pivots) < m.rows; j++ {
			if err := ctx.Err(); err != nil {
				return nil, false, err
			}
			e.add(m.rows, func(i int) arith.Decimal { return m.entries.At(i*m.columns + j) })
		}
		if len(e.pivots) > len(rows) {
			rows = slices.Sorted(slices.Values(e.pivots))
		}
		if len(rows) == m.rows {
			return rows, true, nil
		}
		e.add(m.rows, values.At)
		extended = max(extended, len(e.pivots))
	}
	return rows, extended == len(rows), nil
}

// echelon holds independent columns modulo a prime. Each is 1 at its pivot and 0 at the pivots before it.
type echelon struct {
	prime   uint64
	columns [][]uint64
	pivots  []int
	// powers remembers powers of ten.
	powers map[int]uint64
}

func (e *echelon) multiply(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	_, remainder := bits.Div64(high, low, e.prime)
	return remainder
}

// power takes a negative exponent as one of the inverse.
func (e *echelon) power(base uint64, exponent int) uint64 {
	return new(big.Int).Exp(new(big.Int).SetUint64(base), big.NewInt(int64(exponent)), new(big.Int).SetUint64(e.prime)).Uint64()
}

func (e *echelon) residue(d arith.Decimal) uint64 {
	significand, exponent := d.Parts()
	if e.powers[exponent] == 0 {
		e.powers[exponent] = e.power(10, exponent)
	}
	return e.multiply(significand.Mod(significand, new(big.Int).SetUint64(e.prime)).Uint64(), e.powers[exponent])
}

// add keeps a column if it is independent of those so far.
func (e *echelon) add(rows int, entry func(i int) arith.Decimal) {
	column := make([]uint64, rows)
	for i := range column {
		column[i] = e.residue(entry(i))
	}
	for k, pivot := range e.pivots {
		if column[pivot] == 0 {
			continue
		}
		factor := e.prime - column[pivot]
		for i := pivot; i < rows; i++ {
			if column[i] += e.multiply(factor, e.columns[k][i]); column[i] >= e.prime {
				column[i] -= e.prime
			}
		}
	}
	for pivot, leading := range column {
		if leading != 0 {
			inverse := e.power(leading, -1)
			for i := pivot; i < rows; i++ {
				column[i] = e.multiply(inverse, column[i])
			}
			e.columns, e.pivots = append(e.columns, column), append(e.pivots, pivot)
			return
		}
	}
}
