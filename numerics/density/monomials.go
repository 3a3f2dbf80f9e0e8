package density

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// maxExponentBits keeps the layer of width 1/exponent at the end of X within float64's range.
const maxExponentBits = 900

// ErrExponent says that a monomial's exponent is out of reach.
var ErrExponent = fmt.Errorf("an exponent is above 2^%d", maxExponentBits)

// monomials are powers of x/reach, which keeps them at most 1 in size.
type monomials struct {
	exponents     []*big.Int
	lo, hi, reach *big.Rat
}

// Monomials returns the span of the first n powers of x in a dot-product
// kernel's series, or of all if there are fewer.
func Monomials(k *kernel.Kernel, n int, domain nodes.Domain) (Span, error) {
	m := monomials{lo: domain.Lo.Rat(), hi: domain.Hi.Rat()}
	m.reach = slices.MaxFunc([]*big.Rat{m.hi, new(big.Rat).Neg(m.lo)}, (*big.Rat).Cmp)
	for _, term := range k.Terms(n, maxExponentBits+64) {
		if term.Exponent.IsInf() || term.Exponent.MantExp(nil) > maxExponentBits {
			return nil, ErrExponent
		}
		exponent, _ := term.Exponent.Int(nil)
		m.exponents = append(m.exponents, exponent)
	}
	return m, nil
}

func (m monomials) lostBits() int {
	if len(m.exponents) == 0 {
		return 0
	}
	return m.exponents[len(m.exponents)-1].BitLen() + m.offsetBits()
}

// offsetBits is how much shorter X is than its distance from 0.
func (m monomials) offsetBits() int {
	ratio := new(big.Rat).Quo(m.reach, new(big.Rat).Sub(m.hi, m.lo))
	return max(0, ratio.Num().BitLen()-ratio.Denom().BitLen())
}

// shifted returns exponent + 1/2, the rate of a monomial's decay in L2.
func (m monomials) shifted() []float64 {
	rates := make([]float64, len(m.exponents))
	for i, exponent := range m.exponents {
		rates[i], _ = exponent.Float64()
		rates[i] += 0.5
	}
	return rates
}

// conditionBits follows from Müntz's product for the distance of one power from the others.
func (m monomials) conditionBits() int {
	rates, worst := m.shifted(), 0.0
	for i, rate := range rates {
		bits := 0.0
		for j, other := range rates {
			if j != i {
				bits += 2 * math.Log2((rate+other)/max(math.Abs(rate-other), 1))
			}
		}
		worst = max(worst, bits)
	}
	return int(1.1*worst) + 2*len(rates)*m.offsetBits()
}

func (m monomials) layout() quad.Layout {
	var breaks []*big.Rat
	if m.lo.Sign()*m.hi.Sign() > 0 {
		breaks = chebyshevBreaks(m.lo, m.hi, len(m.exponents)/6)
	}
	for _, t := range m.logBreaks() {
		inward := new(big.Rat).SetFloat64(math.Expm1(-t))
		for _, end := range []*big.Rat{m.lo, m.hi} {
			at := new(big.Rat).Mul(end, inward)
			breaks = append(breaks, at.Add(at, end))
		}
	}
	if m.lo.Sign()*m.hi.Sign() < 0 {
		// Powers of both parities have zeros as dense at 0 as anywhere.
		breaks = append(breaks, chebyshevBreaks(m.lo, m.hi, 2*(len(m.exponents)/16+1))...)
	}
	return quad.Layout{Breaks: [][]*big.Rat{breaks}}
}

// logBreaks returns cuts in t = -log(x/end). By the saddle point of its contour
// integral, the last Müntz-Legendre function has the frequency ω at
// t = Σ 2μ/(μ² + ω²), with μ the shifted exponents.
func (m monomials) logBreaks() []float64 {
	const radiansInCell = 24
	rates := m.shifted()
	if len(rates) == 0 {
		return nil
	}
	placeOf := func(frequency float64) (t float64) {
		for _, rate := range rates {
			t += 2 / (rate + frequency*(frequency/rate))
		}
		return t
	}
	frequency := float64(2*len(rates)) * rates[len(rates)-1]
	var breaks []float64
	for t := radiansInCell / frequency; t < min(max(placeOf(0), 1), 30); {
		breaks = append(breaks, t)
		for frequency > 1 && placeOf(frequency/1.1) < t {
			frequency /= 1.1
		}
		t += min(7*t, radiansInCell/frequency, 2)
	}
	return breaks
}

func (m monomials) sample(ctx context.Context, f field, points []number) (matrix, error) {
	// squares[i] holds x^(2^i), and each power is the one before it times a few of them.
	scale, squares := f.New(), [][]number{f.Vector(len(points))}
	f.SetRat(scale, new(big.Rat).Inv(m.reach))
	f.Scale(squares[0], scale, points)
	values, previous := arith.NewMatrix(f, len(m.exponents), len(points)), new(big.Int)
	for i, exponent := range m.exponents {
		if err := ctx.Err(); err != nil {
			return values, err
		}
		row := values.Row(i)
		if i > 0 {
			f.Copy(row, values.Row(i-1))
		} else {
			for j := range row {
				f.SetInt(&row[j], 1)
			}
		}
		gap := new(big.Int).Sub(exponent, previous)
		for bit := range gap.BitLen() {
			if bit == len(squares) {
				squares = append(squares, f.Vector(len(points)))
				f.MulEach(squares[bit], squares[bit-1], squares[bit-1])
			}
			if gap.Bit(bit) == 1 {
				f.MulEach(row, row, squares[bit])
			}
		}
		previous = exponent
	}
	return values, nil
}

// factor uses that an inner product is the difference, between the ends of X, of
// x·(x/reach)^(e+e') over (e + 1/2) + (e' + 1/2).
func (m monomials) factor(ctx context.Context, f field, _ matrix, _ []number) (*linalg.Cholesky[number], error) {
	ends, half, rates := f.Vector(2), f.New(), f.Vector(len(m.exponents))
	f.SetRat(&ends[0], m.lo)
	f.SetRat(&ends[1], m.hi)
	powers, err := m.sample(ctx, f, ends)
	if err != nil {
		return nil, err
	}
	f.Neg(&ends[0], &ends[0])
	f.SetFloat64(half, 0.5)
	weighted := powers.Clone(f)
	for i, exponent := range m.exponents {
		f.MulEach(weighted.Row(i), weighted.Row(i), ends)
		f.SetBig(&rates[i], new(big.Float).SetInt(exponent))
		f.Add(&rates[i], &rates[i], half)
	}
	return linalg.NewCauchyCholesky(ctx, f, rates, weighted, powers)
}
