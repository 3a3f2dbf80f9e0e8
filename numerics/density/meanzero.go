package density

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// meanZero holds the sections K(x,y) - m(x) m(y)/M of the meanzero kernel.
type meanZero struct {
	gaussian *kernel.Kernel
	set      *nodes.Set
}

// MeanZeroSections returns the span of the meanzero kernel's sections at the
// nodes, whose domain is the one over which the means are taken.
func MeanZeroSections(k *kernel.Kernel, set *nodes.Set) Span {
	return meanZero{kernel.Must(kernel.Spec{Name: "gaussian", Dim: 1, Sigma: k.Sigma}), set}
}

// width is log2 of σ over the length of X.
func (s meanZero) width() float64 {
	return arith.BigLog2(new(big.Float).SetRat(new(big.Rat).Quo(s.gaussian.Sigma.Rat(), s.set.Domain.Length())))
}

func (s meanZero) lostBits() int {
	return int(s.gaussian.Sensitivity(s.set.Domain.Reach())+4*max(0, s.width())) + 4
}

// conditionBits is twice that of the Gaussian's Gram matrix, whose pivots fall like (8σ²)^-j/j!.
func (s meanZero) conditionBits() int {
	n := float64(s.set.Len())
	logFactorial, _ := math.Lgamma(n + 1)
	return int(min(2.6*max(logFactorial/math.Ln2+n*(3+2*s.width()), 2*n), 1<<30))
}

func (s meanZero) layout() quad.Layout {
	domain := s.set.Domain
	breaks := chebyshevBreaks(domain.Lo.Rat(), domain.Hi.Rat(), s.set.Len()/6+1)
	if math.Exp2(s.width())*float64(s.set.Len()) > 2 {
		return quad.Layout{Breaks: [][]*big.Rat{breaks}}
	}
	f := arith.Multiprecision(arith.WideBits + s.lostBits())
	for _, centre := range nodes.Points(f, s.set) {
		at, _ := f.Big(&centre).Rat(nil)
		breaks = append(breaks, at)
	}
	return quad.Layout{Breaks: [][]*big.Rat{breaks}, Layer: s.gaussian.Sigma.Float64() / 8}
}

func (meanZero) factor(ctx context.Context, f field, values matrix, weights []number) (*linalg.Cholesky[number], error) {
	roots, scaled := arith.CloneVector(f, weights), values.Clone(f)
	for i := range roots {
		f.Sqrt(&roots[i], &roots[i])
	}
	for i := range scaled.Rows {
		f.MulEach(scaled.Row(i), scaled.Row(i), roots)
	}
	gram, err := linalg.Gram(ctx, f, scaled)
	if err != nil {
		return nil, err
	}
	return linalg.NewCholesky(ctx, f, gram)
}

func (s meanZero) sample(ctx context.Context, f field, points []number) (matrix, error) {
	centres := nodes.Points(f, s.set)
	slices.SortFunc(centres, func(a, b number) int { return f.Cmp(&a, &b) })
	centres = slices.CompactFunc(centres, func(a, b number) bool { return f.Cmp(&a, &b) == 0 })
	means, shares := s.means(f, points), s.means(f, centres)
	f.Scale(shares, s.minusInverseTotal(f), shares)
	values, evaluator := arith.NewMatrix(f, len(centres), len(points)), kernel.On(f, s.gaussian)
	for j := range centres {
		if err := ctx.Err(); err != nil {
			return values, err
		}
		evaluator.Row(values.Row(j), centres[j:j+1], points)
		f.AddScaled(values.Row(j), &shares[j], means)
	}
	return values, nil
}

// means returns m(x) = erf((b-x)/σ) - erf((a-x)/σ), in units of σ√π/2.
func (s meanZero) means(f field, points []number) []number {
	sigma, end, term, means := f.New(), f.New(), f.New(), f.Vector(len(points))
	f.SetDecimal(sigma, s.gaussian.Sigma)
	for _, side := range []arith.Decimal{s.set.Domain.Lo, s.set.Domain.Hi} {
		f.SetDecimal(end, side)
		for i := range points {
			f.Sub(term, end, &points[i])
			f.Quo(term, term, sigma)
			f.Erf(term, term)
			f.Sub(&means[i], term, &means[i])
		}
	}
	return means
}

// minusInverseTotal returns -1/M, where with r = (b-a)/σ and in the square of
// the units of means, M = 4(√π r erf(r) + exp(-r²) - 1)/π.
func (s meanZero) minusInverseTotal(f field) *number {
	r, pi, total, term := f.New(), f.New(), f.New(), f.New()
	f.SetRat(r, new(big.Rat).Quo(s.set.Domain.Length(), s.gaussian.Sigma.Rat()))
	f.Pi(pi)
	f.Sqrt(total, pi)
	f.Mul(total, total, r)
	f.Erf(term, r)
	f.Mul(total, total, term)
	f.Mul(term, r, r)
	f.Neg(term, term)
	f.Expm1(term, term)
	f.Add(total, total, term)
	f.MulInt(total, total, -4)
	f.Quo(total, pi, total)
	return total
}
