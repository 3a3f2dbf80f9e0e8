package approx

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// profile is a kernel P(d)·exp(-√rateSquare·d) of the distance d in units of σ.
// Coefficient j of P is polynomial[j]·rate^j, or polynomial[j] if the rate is 0.
type profile struct {
	polynomial []*big.Rat
	rateSquare int
}

func profileOf(k *kernel.Kernel) profile {
	if k.Polynomial != nil {
		var p profile
		for _, coefficient := range k.Polynomial {
			p.polynomial = append(p.polynomial, big.NewRat(int64(coefficient), 1))
		}
		return p
	}
	m := int64(k.MaternOrder)
	p := profile{polynomial: []*big.Rat{big.NewRat(1, 1)}, rateSquare: int(2*m - 1)}
	for j := int64(1); j < m; j++ {
		p.polynomial = append(p.polynomial, new(big.Rat).Mul(p.polynomial[j-1], big.NewRat(2*(m-j), j*(2*m-1-j))))
	}
	return p
}

// reflected returns P(1 - d).
func (p profile) reflected() profile {
	q := profile{}
	for a := range p.polynomial {
		sum := new(big.Rat)
		for j := a; j < len(p.polynomial); j++ {
			sum.Add(sum, new(big.Rat).Mul(p.polynomial[j], signedBinomial(j, a)))
		}
		q.polynomial = append(q.polynomial, sum)
	}
	return q
}

// signedBinomial returns the coefficient of t^a in (1 - t)^j.
func signedBinomial(j, a int) *big.Rat {
	n := new(big.Int).Binomial(int64(j), int64(a))
	if a%2 == 1 {
		n.Neg(n)
	}
	return new(big.Rat).SetInt(n)
}

// derivative returns the nth derivative at 0+, over rate^n if there is a rate.
func (p profile) derivative(n int) *big.Rat {
	sum := new(big.Rat)
	for j, coefficient := range p.polynomial[:min(n+1, len(p.polynomial))] {
		if j == n || p.rateSquare > 0 {
			term := new(big.Rat).SetInt(new(big.Int).MulRange(int64(n-j+1), int64(n)))
			if (n-j)%2 == 1 {
				term.Neg(term)
			}
			sum.Add(sum, term.Mul(term, coefficient))
		}
	}
	return sum
}

// assembler integrates a profile against Legendre polynomials exactly, by the
// powers of the operator V that integrates from a panel's start.
type assembler[T any] struct {
	f           arith.Field[T]
	order, slot int
	// rate is 0 for a polynomial profile, and unit is then 1 and otherwise the rate.
	rate, unit *T
	// derivatives and splits have an entry for the profile, and one for its reflection if it is compact.
	// Row a of a split is the polynomial in t that multiplies s^a in P(t - s).
	derivatives [][]T
	splits      []arith.Matrix[T]
	// volterra has a row for each entry of V^(n+1), and monomials one for each coefficient of V^n·1, along n.
	volterra, monomials arith.Matrix[T]
	steps               []T
}

// taylorTerms is enough for the longest panel.
const taylorTerms = 60

func newAssembler[T any](f arith.Field[T], k *kernel.Kernel, order int) *assembler[T] {
	profiles, terms := []profile{profileOf(k)}, taylorTerms
	a := &assembler[T]{f: f, order: order, slot: len(profiles[0].polynomial), rate: f.New(), unit: f.New()}
	f.SetInt(a.rate, profiles[0].rateSquare)
	f.Sqrt(a.rate, a.rate)
	if f.Set(a.unit, a.rate); k.Compact {
		profiles, terms = append(profiles, profiles[0].reflected()), a.slot
		f.SetInt(a.unit, 1)
	}
	power := f.New()
	for _, p := range profiles {
		derivatives, split := f.Vector(terms), arith.NewMatrix(f, a.slot, a.slot)
		for n := range derivatives {
			f.SetRat(&derivatives[n], p.derivative(n))
		}
		for j, coefficient := range p.polynomial {
			f.PowInt(power, a.unit, j)
			for s := range j + 1 {
				f.SetRat(split.At(s, j-s), new(big.Rat).Mul(coefficient, signedBinomial(j, s)))
				f.Mul(split.At(s, j-s), split.At(s, j-s), power)
			}
		}
		a.derivatives, a.splits = append(a.derivatives, derivatives), append(a.splits, split)
	}
	a.tabulatePowers(terms)
	return a
}

// tabulatePowers uses Vφ_j = β_(j+1) φ_(j+1) - β_j φ_(j-1), β_j = 1/(2√(4j² - 1)), and φ_0/2 more for j = 0.
func (a *assembler[T]) tabulatePowers(terms int) {
	f, kept := a.f, a.order+a.slot
	size := kept + terms/2 + 2
	a.steps = legendreSteps(f, size+1)
	beta, term := f.Vector(size+1), f.New()
	for j := 1; j <= size; j++ {
		f.QuoInt(&beta[j], &a.steps[j], 2*j)
	}
	a.volterra, a.monomials = arith.NewMatrix(f, a.order*a.order, terms), arith.NewMatrix(f, kept, terms)
	for j := range a.order {
		current, next := f.Vector(size+1), f.Vector(size+1)
		f.SetInt(&current[j], 1)
		for n := range terms {
			for i := 0; j == 0 && i < kept; i++ {
				f.Set(a.monomials.At(i, n), &current[i])
			}
			for i := range min(size, j+n+2) {
				if i == 0 {
					f.Ldexp(&next[i], &current[0], -1)
				} else {
					f.Mul(&next[i], &beta[i], &current[i-1])
				}
				f.Mul(term, &beta[i+1], &current[i+1])
				if f.Sub(&next[i], &next[i], term); i < a.order {
					f.Set(a.volterra.At(i*a.order+j, n), &next[i])
				}
			}
			current, next = next, current
		}
	}
}

// powers returns 1, x, x², ... as far as the Taylor series on a panel with x = rate·length needs them.
// Entries need only be right against the least eigenvalue of their own panel.
func (a *assembler[T]) powers(x *T) []T {
	const wantedBits = 110
	count, logX := min(2*a.slot+2, a.volterra.Cols), arith.Log2(a.f, x)*math.Ln2
	for count < a.volterra.Cols && logTerm(logX, count)-float64(2*a.slot)*min(0, logX) > -wantedBits*math.Ln2 {
		count++
	}
	powers := a.f.Vector(count)
	a.f.SetInt(&powers[0], 1)
	for n := 1; n < count; n++ {
		a.f.Mul(&powers[n], &powers[n-1], x)
	}
	return powers
}

// triangle returns the integrals of profile number which against two polynomials, over the half of the panel's square below its diagonal.
func (a *assembler[T]) triangle(which int, length *T, powers []T) arith.Matrix[T] {
	f, weights, block := a.f, a.f.Vector(len(powers)), arith.NewMatrix(a.f, a.order, a.order)
	f.MulEach(weights, powers, a.derivatives[which][:len(powers)])
	f.Scale(weights, length, weights)
	for i := range block.Data {
		f.Dot(&block.Data[i], a.volterra.Row(i)[:len(weights)], weights)
	}
	return block
}

// moments returns the integrals of t^s·exp(sign·rate·t), s below the slot, with a row for each polynomial.
func (a *assembler[T]) moments(sign int, start, length *T, powers []T) arith.Matrix[T] {
	f, n := a.f, a.order+a.slot
	signed, scale, half, middle := arith.CloneVector(f, powers), f.New(), f.New(), f.New()
	for k := 1; k < len(signed); k += 2 {
		f.MulInt(&signed[k], &signed[k], sign)
	}
	if f.Sign(a.rate) == 0 {
		signed = signed[:1]
	}
	f.Mul(scale, a.rate, start)
	f.MulInt(scale, scale, sign)
	f.Exp(scale, scale)
	f.Sqrt(half, length)
	f.Mul(scale, scale, half)
	f.Scale(signed, scale, signed)
	current, next, shifted := f.Vector(n), f.Vector(n), f.Vector(n-1)
	for i := range current {
		f.Dot(&current[i], a.monomials.Row(i)[:len(signed)], signed)
	}
	f.Ldexp(half, length, -1)
	f.Add(middle, start, half)
	moments := arith.NewMatrix(f, a.order, a.slot)
	for s := range a.slot {
		if s > 0 {
			f.Scale(next, middle, current)
			f.MulEach(shifted, a.steps[1:n], current[1:])
			f.AddScaled(next[:n-1], half, shifted)
			f.MulEach(shifted, a.steps[1:n], current[:n-1])
			f.AddScaled(next[1:], half, shifted)
			current, next = next, current
		}
		for i := range a.order {
			f.Set(moments.At(i, s), &current[i])
		}
	}
	return moments
}

// cell returns a panel's matrices.
func (a *assembler[T]) cell(start, length *T) cell[T] {
	f, scaled := a.f, a.f.New()
	f.Mul(scaled, a.unit, length)
	powers := a.powers(scaled)
	c := cell[T]{right: a.moments(1, start, length, powers), own: a.triangle(0, length, powers)}
	for i := range a.order {
		for j := range i + 1 {
			f.Add(c.own.At(i, j), c.own.At(i, j), c.own.At(j, i))
		}
	}
	if len(a.splits) > 1 {
		c.cross = a.triangle(1, length, powers)
	}
	falling := a.moments(-1, start, length, powers)
	c.left = arith.NewMatrix(f, a.order, a.slot*len(a.splits))
	for which, split := range a.splits {
		for i := range a.order {
			linalg.MulVector(f, c.left.Row(i)[which*a.slot:][:a.slot], split, falling.Row(i))
		}
	}
	return c
}

type assembly struct {
	space  Space
	target *quad.Target
	mesh   *layered
	order  int
}

func assemble[T any](ctx context.Context, f arith.Field[T], job assembly) (system, error) {
	defer arith.Phase(ctx, "assemble", f.Bits())()
	k, mesh := job.space.Kernel, job.mesh
	a, sampler := newAssembler(f, k, job.order), quad.NewSampler(f, job.target)
	g := &galerkin[T]{f: f, mesh: mesh, order: job.order, slot: a.slot, logSigma: k.Sigma.Log10() * math.Ln10}
	g.states = (mesh.folds(0) + len(a.splits) - 1) * a.slot
	points, weights := centredGauss(f, job.order)
	analysis := newTabulator(f, &basis{steps: toBig(f, a.steps)}).recur(job.order, points, weights)
	start, length, half, middle, root := f.New(), f.New(), f.New(), f.New(), f.New()
	sigma, x, samples := f.New(), f.Vector(1), f.Vector(job.order)
	f.SetDecimal(sigma, k.Sigma)
	for i := range mesh.edges[1:] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p := panel{lo: mesh.edges[i], hi: mesh.edges[i+1]}
		f.SetRat(start, p.lo)
		f.SetRat(half, p.half())
		f.Ldexp(length, half, 1)
		f.Sqrt(root, half)
		f.Mul(half, half, sigma)
		c := a.cell(start, length)
		c.loads = f.Vector(mesh.folds(i) * job.order)
		centre := p.middle()
		centre.Add(centre.Mul(centre, k.Sigma.Rat()), job.space.Domain.Lo.Rat())
		for loads := c.loads; len(loads) > 0; loads = loads[job.order:] {
			f.SetRat(middle, centre)
			for j := range samples {
				f.Mul(&x[0], half, &points[j])
				f.Add(&x[0], &x[0], middle)
				if err := sampler.Eval(&samples[j], x); err != nil {
					return nil, err
				}
			}
			f.Scale(samples, root, samples)
			linalg.MulVector(f, loads[:job.order], analysis, samples)
			centre.Add(centre, k.Sigma.Rat())
		}
		g.cells = append(g.cells, c)
	}
	return g, nil
}
