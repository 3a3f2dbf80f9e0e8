package functional

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// Sums replaces sums over all j of |g(j)|^q, for combinations g of the sequences,
// by finite sums with positive weights.
//
// A smooth window hands each residue class over from a sum to an integral. Where
// g is smooth, Poisson's formula makes that exact to exp(-(pi·windowWidth)²). The
// integral is taken on Gauss panels in log j, however far the tail reaches. A
// sequence that oscillates for ever has no such integral, and its tail is bounded instead.
type Sums struct {
	set   *Set
	power *expr.Expr
	q     float64
	// oscillates marks the rows that are left out beyond the window.
	oscillates []bool
	// Start is the least index at which the window may begin.
	Start int64
	// breaks are the ends of panels on which no sequence has a hidden feature.
	breaks []float64
}

const (
	// windowWidth is in periods, and the window reaches windowReach widths to each side.
	windowWidth, windowReach = 2.5, 6.5
	// MaxStart bounds the number of terms that are summed one by one.
	MaxStart = 1 << 20
	// lastOctave ends the panels that double j; later ones double log j.
	lastOctave = 64
)

// Sums prepares the set as functionals on lp(N), where 1/p + 1/q = 1.
func (s *Set) Sums(q *big.Rat) (*Sums, error) {
	u := &Sums{set: s, power: expr.Rational(q), oscillates: make([]bool, s.Rows()), Start: 64}
	u.q, _ = q.Float64()
	if err := s.require(u.power, expr.Envelope.Summable, fmt.Sprintf("the sum of |v(j)|^%.6g must converge at this p", u.q)); err != nil {
		return nil, err
	}
	for octave := 4; octave <= lastOctave; octave++ {
		u.breaks = append(u.breaks, math.Ldexp(1, octave))
	}
	for row := range s.formulas {
		for _, class := range s.classes {
			smooth, from := class[row].Eventually(expr.Envelope.Smooth)
			if class[row].Oscillates() || smooth != expr.Yes {
				u.oscillates[row] = true
				continue
			}
			if from > expr.FirstEnvelope && class[row].Piecewise() {
				u.Start = max(u.Start, int64(from))
			}
			if err := u.resolve(class[row]); err != nil || u.Start > MaxStart {
				return nil, s.blame(row, fmt.Errorf("%w: it has a kink or a narrow peak beyond the first %d terms, which is the limit for p above 1", ErrTail, MaxStart))
			}
		}
	}
	slices.Sort(u.breaks)
	u.breaks = slices.Compact(u.breaks)
	return u, nil
}

// resolve adds the breaks that a formula's features need, and moves Start past those only a few terms wide.
func (u *Sums) resolve(formula *expr.Expr) error {
	encloser, err := expr.NewEncloser(formula, []string{Index}, []expr.Interval{{Lo: expr.FirstEnvelope, Hi: math.Ldexp(1, lastOctave)}})
	if err != nil {
		return err
	}
	var visit func(panel expr.Interval)
	visit = func(panel expr.Interval) {
		switch {
		case panel.Hi <= float64(u.Start) || u.Start > MaxStart || !encloser.Feature([]expr.Interval{panel}).Possible:
		case panel.Width() <= float64(64*u.set.period()) || len(u.breaks) > 4096:
			u.Start = int64(min(panel.Hi+panel.Width(), 2*MaxStart))
		default:
			u.breaks = append(u.breaks, panel.Mid())
			visit(expr.Interval{Lo: panel.Mid(), Hi: panel.Hi})
			visit(expr.Interval{Lo: panel.Lo, Hi: panel.Mid()})
		}
	}
	for from := float64(expr.FirstEnvelope); from < math.Ldexp(1, lastOctave) && formula.Envelope(from).Most() > -600; from *= 2 {
		visit(expr.Interval{Lo: from, Hi: 2 * from})
	}
	return nil
}

// Mesh says how finely to take the sums.
type Mesh struct {
	// Start is where the window begins, at least that of the Sums.
	Start int64
	// Order is the number of points on each panel.
	Order int
	// Zeros are the points of the tail at which g changes sign, and |g|^q has a kink.
	Zeros []float64
}

// Table holds the sequences at the nodes of a mesh, each column times the q-th
// root of its weight, so that a plain q-norm of a combination is the whole sum.
type Table[T any] struct {
	arith.Matrix[T]
	Mesh
	sums  *Sums
	terms *terms[T]
	// nodes describes the columns of the integrals, which come last.
	nodes []node
}

// node is a point of a class's integral, with the q-th root of its weight.
type node struct {
	residue   int
	at, scale *big.Float
}

// Tabulate evaluates the sequences on a mesh. The first mesh.Start columns are the first terms themselves.
func Tabulate[T any](ctx context.Context, field arith.Field[T], u *Sums, mesh Mesh) (*Table[T], error) {
	t := &Table[T]{Mesh: mesh, sums: u, terms: newTerms(field, u.set)}
	width := windowWidth * float64(u.set.period())
	centre, direct := float64(mesh.Start)+windowReach*width, int(mesh.Start)+int(2*windowReach*width)
	integrals, err := t.integrate(ctx, centre, width)
	if err != nil {
		return nil, err
	}
	t.Matrix = arith.NewMatrix(field, u.set.Rows(), direct+len(t.nodes))
	scale := field.New()
	for row := range t.Rows {
		line := t.Row(row)
		for k := range direct {
			if k%1024 == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if k >= int(mesh.Start) && u.oscillates[row] {
				break
			}
			if err := t.terms.term(&line[k], row, int64(k+1)); err != nil {
				return nil, err
			}
			if k >= int(mesh.Start) {
				field.SetFloat64(scale, math.Pow(math.Erfc((float64(k+1)-centre)/width)/2, 1/u.q))
				field.Mul(&line[k], &line[k], scale)
			}
		}
		for k, column := range integrals {
			field.SetBig(&line[direct+k], column[row])
		}
	}
	return t, nil
}

// panels returns the ends of the panels up to the last octave.
func (t *Table[T]) panels(centre, width float64) (ends []float64) {
	for i := -3; i <= 3; i++ {
		ends = append(ends, centre+float64(i)*windowReach*width/3)
	}
	start := ends[0]
	ends = append(ends, t.sums.breaks...)
	for _, zero := range t.Zeros {
		ends = append(ends, zero)
		for share := 0.125; share > 1e-4; share /= 8 {
			ends = append(ends, zero*(1-share), zero*(1+share))
		}
	}
	slices.Sort(ends)
	return slices.Compact(slices.DeleteFunc(ends, func(x float64) bool { return x < start }))
}

// integrate lays the nodes of the integrals until what is left of every sequence
// is far below rounding, and returns their columns.
func (t *Table[T]) integrate(ctx context.Context, centre, width float64) (columns [][]*big.Float, err error) {
	u, ends := t.sums, t.panels(centre, width)
	points, weights := quad.GaussLegendre(arith.Float64, t.Order)
	// Relative to a row, a combination is no smaller than the rung's rounding.
	small := t.sizes() - arith.Magnitude(float64(t.terms.field.Bits())/2+64/u.q)
	for panel, lo := 1, math.Log(ends[0]); lo < 1<<27 && ctx.Err() == nil; panel++ {
		hi, largest := 2*lo, arith.Nothing
		if panel < len(ends) {
			hi = math.Log(ends[panel])
		}
		for residue := range u.set.classes {
			for i, share := range points {
				log := lo + share*(hi-lo)
				weight := weights[i] * (hi - lo) * math.Erfc((centre-math.Exp(log))/width) / 2 / float64(u.set.period())
				next := node{residue, arith.Magnitude(log * math.Log2E).Big(), arith.Magnitude((math.Log2(weight) + log*math.Log2E) / u.q).Big()}
				column, err := t.column(next)
				if err != nil {
					return nil, err
				}
				for _, entry := range column {
					largest = max(largest, arith.SizeOfBig(entry))
				}
				t.nodes, columns = append(t.nodes, next), append(columns, column)
			}
		}
		if lo = hi; largest < small && (panel >= len(ends) || slices.Max(u.tails(ends[panel], false)) < small) {
			break
		}
	}
	return columns, ctx.Err()
}

// sizes returns a lower bound on the least norm of a row that is not zero, from a few of its terms.
func (t *Table[T]) sizes() arith.Magnitude {
	least := arith.Unbounded
	for row := range t.sums.set.Rows() {
		largest := arith.Nothing
		for j := int64(1); j < 1<<40; j += 1 + j/2 {
			if value, err := t.terms.between(int(j%int64(t.sums.set.period())), row, new(big.Float).SetInt64(j)); err == nil {
				largest = max(largest, arith.SizeOfBig(value))
			}
		}
		if largest > arith.Nothing {
			least = min(least, largest)
		}
	}
	return min(least, 0)
}

func (t *Table[T]) column(at node) (column []*big.Float, err error) {
	for row, oscillates := range t.sums.oscillates {
		value := new(big.Float)
		if !oscillates {
			if value, err = t.terms.between(at.residue, row, at.at); err != nil {
				return nil, err
			}
		}
		column = append(column, value.Mul(value, at.scale))
	}
	return column, nil
}

// tails bounds the q-norm, from an index on, of each row that oscillates or of each that does not.
func (u *Sums) tails(from float64, oscillating bool) []arith.Magnitude {
	norms := make([]arith.Magnitude, u.set.Rows())
	for row := range norms {
		norms[row] = arith.Nothing
		for _, class := range u.set.classes {
			if u.oscillates[row] == oscillating {
				norms[row] = norms[row].Plus(raised(class[row], u.power).Envelope(from).Sum())
			}
		}
		norms[row] /= arith.Magnitude(u.q)
	}
	return norms
}

// Review is what a combination shows of a Table's faults that a finer mesh would not.
type Review struct {
	// Zeros are for the next Mesh.
	Zeros []float64
	// Near bounds the share of the sum that is in doubt unless the window starts later, and Far that which lies beyond the last panel.
	Near, Far float64
}

// Review examines the combination with the given weights, whose values in the columns are g, scaled to have q-norm 1.
func (t *Table[T]) Review(weights []*big.Float, g []float64) (Review, error) {
	u, integrals := t.sums, g[len(g)-len(t.nodes):]
	var review Review
	mass := func(values []float64) (sum float64) {
		for _, value := range values {
			sum += math.Pow(math.Abs(value), u.q)
		}
		return sum
	}
	review.Far = 4 * mass(integrals[len(integrals)-t.Order*u.set.period():])

	// By Minkowski's inequality, for the rows that were left out.
	left, kept := arith.Nothing, mass(g[t.Start:])
	for row, norm := range u.tails(float64(t.Start+1), true) {
		left = left.Plus(norm.Times(arith.SizeOfBig(weights[row])))
	}
	if left > arith.Nothing {
		review.Near = math.Pow(math.Pow(kept, 1/u.q)+left.Float64(), u.q) - kept
	}

	previous := slices.Repeat([]int{-1}, u.set.period())
	for i, here := range t.nodes {
		before := previous[here.residue]
		if previous[here.residue] = i; before < 0 || !(integrals[i]*integrals[before] < 0) || mass(integrals[before:i+1]) < 1e-24 {
			continue
		}
		zero, slope, err := t.crossing(weights, t.nodes[before], here)
		if err != nil {
			return review, err
		}
		if zero < math.Ldexp(1, lastOctave-1) {
			review.Zeros = append(review.Zeros, zero)
			// The sum of |j - zero|^q differs from its integral by a value of Hurwitz's zeta function, below 1/6.
			review.Near += math.Pow(slope*float64(u.set.period()), u.q) / 6
		}
	}
	return review, nil
}

// crossing bisects for the zero of a combination between two nodes, and returns its slope too.
func (t *Table[T]) crossing(weights []*big.Float, lower, upper node) (zero, slope float64, err error) {
	at := func(x float64) float64 {
		column, failure := t.column(node{lower.residue, big.NewFloat(min(x, 1e300)), big.NewFloat(1)})
		sum := arith.Exact(0)
		for row, entry := range column {
			sum = sum.Add(arith.Estimate{Value: entry.Mul(entry, weights[row])})
		}
		if failure != nil {
			err = failure
		}
		return sum.Float64()
	}
	lo, _ := lower.at.Float64()
	hi, _ := upper.at.Float64()
	atLo := at(lo)
	slope = math.Abs(at(hi)-atLo) / (hi - lo)
	for hi-lo > 1e-7*lo && err == nil && hi < 1e300 {
		if middle := lo/2 + hi/2; (at(middle) > 0) == (atLo > 0) {
			lo = middle
		} else {
			hi = middle
		}
	}
	return hi, 2 * slope, err
}
