package interp

import (
	"context"
	"math/big"
	"math/bits"
	"math/rand/v2"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// checkRank returns a *SingularError if the Gram matrix is singular. No
// precision tells a zero pivot from a small one, so this uses no floating point.
func checkRank(ctx context.Context, k *kernel.Kernel, set *nodes.Set) error {
	rank, _, _ := set.Repeats()
	if !k.Strict && k.Terms != nil {
		var err error
		if rank, err = seriesRank(ctx, k, set); err != nil {
			return err
		}
	}
	if rank < set.Len() {
		return &SingularError{Rank: rank, Points: set.Len()}
	}
	return nil
}

// modulus is a prime. A rank modulo it is never above the true one, and is
// below it only if the prime happens to divide every largest minor.
const modulus = 1<<61 - 1

func mulMod(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return (hi<<3 | lo>>61 + lo&modulus) % modulus
}

func powMod(base, exponent uint64) uint64 {
	power := uint64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			power = mulMod(power, base)
		}
		base = mulMod(base, base)
	}
	return power
}

func dotMod(x, y []uint64) (sum uint64) {
	for i := range x {
		sum = (sum + mulMod(x[i], y[i])) % modulus
	}
	return sum
}

func inverseMod(a uint64) uint64 { return powMod(a, modulus-2) }

// seriesRank returns the rank of a dot-product kernel's Gram matrix by
// elimination modulo a prime. It depends on the exponents of the series alone,
// so random residues stand in for the coefficients.
func seriesRank(ctx context.Context, k *kernel.Kernel, set *nodes.Set) (int, error) {
	series, points, dim := newModularSeries(k, set.Len()), modularPoints(set), set.Dim
	type pivot struct {
		point, row []uint64 // row holds L·D, for A = L·D·Lᵀ
		inverse    uint64
	}
	var pivots []pivot
	for i := 0; i < set.Len() && (k.Rank == 0 || len(pivots) < k.Rank); i++ {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		point, row, unit := points(i), make([]uint64, len(pivots)), make([]uint64, len(pivots))
		for j, p := range pivots {
			row[j] = (series.at(dotMod(point[:dim], p.point)) + modulus - dotMod(unit[:j], p.row)) % modulus
			unit[j] = mulMod(row[j], p.inverse)
		}
		// In a semidefinite matrix, a zero pivot has a zero row.
		if rest := (series.at(dotMod(point, point)) + modulus - dotMod(unit, row)) % modulus; rest != 0 {
			pivots = append(pivots, pivot{point, row, inverseMod(rest)})
		}
	}
	return len(pivots), nil
}

// modularSeries holds the steps from one exponent to the next, and a coefficient for each.
type modularSeries struct{ gaps, coefficients []uint64 }

func newModularSeries(k *kernel.Kernel, points int) modularSeries {
	// More terms than points add no rank, unless they bring another parity or sign.
	count := 2*points + 64
	var s modularSeries
	random, previous, order := rand.New(rand.NewPCG(3, 5)), new(big.Int), big.NewInt(modulus-1)
	for _, term := range k.Terms(count, min(arith.MaxBits, 2*count)) {
		exponent, accuracy := term.Exponent.Int(nil)
		if accuracy != big.Exact || len(s.gaps) > 0 && exponent.Cmp(previous) <= 0 {
			// Fractional powers are of points >= 0, where any increasing exponents give the same rank.
			exponent.Add(previous, big.NewInt(1))
		}
		gap := new(big.Int).Sub(exponent, previous)
		s.gaps = append(s.gaps, gap.Mod(gap, order).Uint64())
		s.coefficients = append(s.coefficients, random.Uint64N(modulus))
		previous = exponent
	}
	return s
}

func (s modularSeries) at(t uint64) (sum uint64) {
	for j := len(s.gaps) - 1; j >= 0; j-- {
		sum = mulMod((sum+s.coefficients[j])%modulus, powMod(t, s.gaps[j]))
	}
	return sum
}

// modularPoints returns the residues of point i. Irrational nodes are rounded,
// which keeps their tensor structure and their symmetry.
func modularPoints(set *nodes.Set) func(i int) []uint64 {
	var rounded []arith.Multi
	f, prime := arith.Multiprecision(256+int(set.Domain.Reach()-log2Rat(set.Domain.Length()))), big.NewInt(modulus)
	if _, rational := set.Exact(0, 0); !rational {
		rounded = nodes.Points(f, set)
	}
	return func(i int) []uint64 {
		point := make([]uint64, set.Dim)
		for axis := range point {
			x, rational := set.Exact(i, axis)
			if !rational {
				x, _ = f.Big(&rounded[i*set.Dim+axis]).Rat(nil)
			}
			numerator, denominator := new(big.Int).Mod(x.Num(), prime), new(big.Int).Mod(x.Denom(), prime)
			point[axis] = mulMod(numerator.Uint64(), inverseMod(denominator.Uint64()))
		}
		return point
	}
}
