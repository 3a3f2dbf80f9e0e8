package approx

import (
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// mesher finds the panels, and their degrees, on which polynomials match every
// function in the unit ball of a space in dim 1. It bounds those functions on
// Bernstein ellipses: one that is below M on the ellipse of radius ρ is within
// about M/ρ^n of a polynomial of degree n.
type mesher struct {
	space Space
	// ball and section are the logarithms of the accuracy wanted for the unit ball,
	// and for the single sections that would give it.
	ball, section float64
	// width is σ, and centres are the nodes in order, as fractions of the domain.
	width   float64
	centres []float64
	// terms are those of a dot-product kernel that count, with x in units of reach.
	terms []monomial
	reach *big.Rat
}

// monomial is exp(logSize)·x^exponent, a function of norm 1.
type monomial struct{ logSize, exponent float64 }

// maxBasis bounds the number of functions on one axis.
const maxBasis = 1 << 22

// newMesher returns a mesher for an accuracy in bits below the scale. A function
// of norm 1 has weights of up to 2^weightBits on the sections.
func newMesher(s Space, bits, weightBits float64) *mesher {
	m := &mesher{space: s, ball: bits * math.Ln2, section: (bits + weightBits) * math.Ln2, width: math.Exp2(s.widthBits())}
	if s.Nodes != nil && s.Kernel.Form == kernel.Radial && s.Kernel.Dim == 1 {
		m.centres = s.fractions()
		slices.Sort(m.centres)
	}
	if s.Kernel.Form == kernel.DotProduct {
		m.collectTerms()
	}
	return m
}

func (m *mesher) collectTerms() {
	const mostTerms = 1 << 15
	lo, hi := m.space.Domain.Lo.Rat(), m.space.Domain.Hi.Rat()
	m.reach = slices.MaxFunc([]*big.Rat{lo.Abs(lo), hi.Abs(hi)}, (*big.Rat).Cmp)
	// Along the diagonal, x·y is dim·x².
	productBits, peak := 2*ratLog2(m.reach)+math.Log2(float64(m.space.Kernel.Dim)), m.space.peakBits()
	for count := 32; ; count *= 2 {
		terms, last, largest := m.space.Kernel.Terms(count, arith.Float64Bits), 0.0, logZero
		m.terms = m.terms[:0]
		for _, term := range terms {
			exponent, _ := term.Exponent.Float64()
			last = (arith.BigLog2(term.Coefficient) + exponent*productBits - peak) * math.Ln2 / 2
			if largest = max(largest, last); last > -m.ball {
				m.terms = append(m.terms, monomial{last, exponent})
			}
		}
		if len(terms) < count || last < -m.ball-4 && last < largest && len(m.terms) > 0 || count == mostTerms {
			return
		}
	}
}

// panels returns the mesh, or false if it would be too large.
func (m *mesher) panels(e effort) ([]panel, bool) {
	var panels []panel
	edges, total := m.edges(), 0
	var cover func(p panel, size float64, depth int) bool
	cover = func(p panel, size float64, depth int) bool {
		const plainSize, deepest = 48, 1200
		if size > plainSize && depth < deepest && (m.centres != nil || m.terms != nil) {
			left, right := panel{lo: p.lo, hi: p.middle()}, panel{lo: p.middle(), hi: p.hi}
			if a, b := m.size(left), m.size(right); size > maxBasis || a+b < 1.1*size {
				return cover(left, a, depth+1) && cover(right, b, depth+1)
			}
		}
		if !(size < maxBasis) {
			return false
		}
		p.size = int(size*(1+0.04*float64(e.level))) + 1 + e.level
		panels, total = append(panels, p), total+p.size
		return total < maxBasis
	}
	for i := range edges[1:] {
		if p := (panel{lo: edges[i], hi: edges[i+1]}); !cover(p, m.size(p), 0) {
			return nil, false
		}
	}
	return panels, true
}

// edges returns the domain's ends and the points between them at which a section is not analytic.
func (m *mesher) edges() []*big.Rat {
	lo, hi := m.space.Domain.Lo.Rat(), m.space.Domain.Hi.Rat()
	edges := []*big.Rat{lo, hi}
	if m.space.analytic() {
		return edges
	}
	for _, centre := range coordinatesOf(m.space.Nodes, int(m.section/math.Ln2)+m.space.offsetBits()) {
		edges = append(edges, centre)
		if m.space.Kernel.Compact {
			sigma := m.space.Kernel.Sigma.Rat()
			edges = append(edges, new(big.Rat).Sub(centre, sigma), new(big.Rat).Add(centre, sigma))
		}
	}
	return sortedWithin(edges, lo, hi)
}

// coordinatesOf returns every coordinate of the nodes, exactly or to more than the given bits.
func coordinatesOf(set *nodes.Set, bits int) []*big.Rat {
	coordinates := make([]*big.Rat, set.Len()*set.Dim)
	if _, rational := set.Exact(0, 0); rational {
		for i := range coordinates {
			coordinates[i], _ = set.Exact(i/set.Dim, i%set.Dim)
		}
		return coordinates
	}
	f := arith.Multiprecision(bits + 16)
	for i, x := range nodes.Points(f, set) {
		coordinates[i] = exact(f, &x)
	}
	return coordinates
}

func sortedWithin(points []*big.Rat, lo, hi *big.Rat) []*big.Rat {
	points = slices.DeleteFunc(points, func(x *big.Rat) bool { return x.Cmp(lo) < 0 || x.Cmp(hi) > 0 })
	slices.SortFunc(points, (*big.Rat).Cmp)
	return slices.CompactFunc(points, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
}

func quotient(a, b *big.Rat) float64 {
	x, _ := new(big.Rat).Quo(a, b).Float64()
	return x
}

// size returns how many polynomials a panel needs.
func (m *mesher) size(p panel) float64 {
	k, length := m.space.Kernel, m.space.Domain.Length()
	if k.Form == kernel.DotProduct {
		return m.seriesSize(quotient(p.lo, m.reach), quotient(p.hi, m.reach), quotient(p.half(), m.reach))
	}
	// From here on lengths are in units of σ.
	half := quotient(p.half(), length) / m.width
	gap := max(0, m.nearest(quotient(new(big.Rat).Sub(p.middle(), m.space.Domain.Lo.Rat()), length))/m.width-half)
	switch {
	case k.Polynomial != nil:
		return float64(len(k.Polynomial) - 1)
	case k.MaternOrder > 0:
		rate, degree := math.Sqrt(float64(2*k.MaternOrder-1)), float64(k.MaternOrder-1)
		return leastDegree(m.section, func(logRho float64) float64 {
			return rate*(half*(math.Cosh(logRho)-1)-gap) + degree*math.Log1p(rate*(gap+2*half*math.Cosh(logRho)))
		})
	case k.Strip > 0 && !math.IsInf(k.Strip, 1):
		size := m.ball / math.Asinh(k.Strip/(2*half))
		if m.centres != nil {
			x, y := 0.0, k.Strip/half
			if gap > 0 {
				x = 1 + gap/half
			}
			size = min(size, m.section/math.Acosh((math.Hypot(x-1, y)+math.Hypot(x+1, y))/2))
		}
		return size + 2
	}
	size := leastDegree(m.ball, func(logRho float64) float64 { return 2 * square(half*math.Sinh(logRho)) })
	if m.space.Nodes != nil {
		size = min(size, leastDegree(m.section, func(logRho float64) float64 {
			return square(half*math.Sinh(logRho)) - square(max(0, gap-half*(math.Cosh(logRho)-1)))
		}))
	}
	return size
}

func square(x float64) float64 { return x * x }

// nearest returns the distance from x to the nearest centre, or 0 if the mesher has none.
func (m *mesher) nearest(x float64) float64 {
	if m.centres == nil {
		return 0
	}
	i, _ := slices.BinarySearch(m.centres, x)
	return min(math.Abs(m.centres[max(i-1, 0)]-x), math.Abs(m.centres[min(i, len(m.centres)-1)]-x))
}

// leastDegree returns the degree that the best ellipse gives. growth is log M.
func leastDegree(accuracy float64, growth func(logRho float64) float64) float64 {
	least := math.Inf(1)
	for logRho := 600.0; logRho > 1e-7; logRho /= 1.25 {
		if degree := (accuracy + growth(logRho)) / logRho; degree < least {
			least = degree
		} else if degree > 1.5*least && least > 0 {
			break
		}
	}
	return max(least, 0) + 1
}

func (m *mesher) seriesSize(lo, hi, half float64) float64 {
	far, logShare := max(math.Abs(lo), math.Abs(hi)), math.Log(half)/2
	terms := slices.DeleteFunc(slices.Clone(m.terms), func(t monomial) bool {
		return t.logSize+t.exponent*math.Log(far)+logShare < -m.ball
	})
	if len(terms) == 0 {
		return 0
	}
	exact := terms[len(terms)-1].exponent
	fractional := slices.ContainsFunc(terms, func(t monomial) bool { return t.exponent != math.Floor(t.exponent) })
	if fractional {
		exact = math.Inf(1)
	}
	return min(exact, leastDegree(m.ball, func(logRho float64) float64 {
		beyond := half * (math.Cosh(logRho) - 1)
		if fractional && beyond >= lo {
			return math.Inf(1) // the ellipse would hold the branch point at 0
		}
		logRadius, largest := math.Log(far)+math.Log1p(beyond/far), logZero
		for _, t := range terms {
			largest = max(largest, t.logSize+t.exponent*logRadius)
		}
		return largest + logShare + math.Log(float64(len(terms)))/2
	}))
}
