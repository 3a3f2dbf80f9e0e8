package expr

import (
	"fmt"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Envelope encloses an expression of one variable j for all j from some index
// on, as an interval times a positive function such as j^a·exp(b·j), exp(-j^2) or
// j^-j. Plain intervals fail there even on j·exp(-j).
type Envelope struct {
	from  float64
	lead  term
	reach Interval
	// defined says that the expression surely has a value at each of these j.
	defined bool
	kinked  bool
}

// Envelopes start at indices from FirstEnvelope to LastEnvelope.
const (
	FirstEnvelope = 16
	LastEnvelope  = 1 << 62
)

// Envelope encloses the expression for all j >= from, which is at least
// [FirstEnvelope]. It tightens as from grows.
func (e *Expr) Envelope(from float64) Envelope {
	x := expander{from: from}
	root, err := fold(e.root)
	if err != nil {
		return Envelope{from: from, lead: term{factor: everything}, reach: everything}
	}
	whole := x.expand(root)
	return Envelope{from, x.collapse(whole), x.values(whole), !x.doubt, x.kinked}
}

// Range holds all the values.
func (v Envelope) Range() Interval { return v.reach }

// Signs is an interval that has the same signs as the values, even if those tend to zero.
func (v Envelope) Signs() Interval { return v.lead.factor }

// Least is a lower bound on the size of the values.
func (v Envelope) Least() arith.Magnitude {
	return arith.Size(v.lead.factor.Smallest()).Times(arith.Magnitude(-v.lead.scale.inverse().logSupremum(v.from) * math.Log2E))
}

// Most is an upper bound on the size of the values.
func (v Envelope) Most() arith.Magnitude {
	return arith.Size(v.lead.factor.Largest()).Times(arith.Magnitude(v.lead.scale.logSupremum(v.from) * math.Log2E))
}

// Smooth says Yes if the expression has no kink or jump here, and is otherwise undecided.
func (v Envelope) Smooth() Verdict {
	if v.kinked {
		return Undecided
	}
	return Yes
}

// Sum is an upper bound on the sum of the sizes of the values at the integers.
func (v Envelope) Sum() arith.Magnitude {
	return arith.Size(v.lead.factor.Largest()).Times(arith.Magnitude(v.lead.scale.logSum(v.from) * math.Log2E))
}

// decide carries a verdict on the smallness of the scale over to the values.
func (v Envelope) decide(small Verdict) Verdict {
	switch {
	case v.lead.factor == Interval{}:
		return Yes
	case small == Yes && v.lead.factor.Bounded(), small == No && !v.lead.factor.Contains(0):
		return small
	}
	return Undecided
}

// Vanishes says whether the values tend to zero.
func (v Envelope) Vanishes() Verdict {
	switch direction, known := v.lead.scale.trend(); {
	case !known:
		return v.decide(Undecided)
	case direction < 0:
		return v.decide(Yes)
	}
	return v.decide(No)
}

// Summable says whether the sizes of the values at the integers have a finite sum.
func (v Envelope) Summable() Verdict { return v.decide(v.lead.scale.summable()) }

// Zero says whether the values are all zero (Yes) or none of them is (No).
func (v Envelope) Zero() Verdict { return v.decide(No) }

// Eventually asks of later and later envelopes until one decides, and returns where it starts.
func (e *Expr) Eventually(ask func(Envelope) Verdict) (answer Verdict, from float64) {
	for from = FirstEnvelope; from <= LastEnvelope; from *= 4 {
		if v := e.Envelope(from); v.defined {
			if answer = ask(v); answer != Undecided {
				break
			}
		}
	}
	return answer, from
}

// MostlyZero says whether the expression is zero at all large integers (Yes), or at finitely many (No).
func (e *Expr) MostlyZero(name string) Verdict {
	if answer, _ := e.Eventually(Envelope.Zero); answer != Undecided {
		return answer
	}
	for _, factor := range e.root.factors() {
		if answer, _ := (&Expr{factor}).Eventually(Envelope.Zero); answer != No && !factor.isWave(name) {
			return answer
		}
	}
	return No
}

// isWave reports whether n is an analytic function, other than zero, of one angle
// that never repeats. It then has finitely many zeros, each met at most once.
func (n *node) isWave(name string) bool {
	angles := map[string]bool{}
	rest := n.rewrite(func(part *node) *node {
		if (part.op == opSin || part.op == opCos) && part.left.constantSlope(name) != nil && part.period(name) == 0 {
			angles[part.left.String()] = true
			return integer(1)
		}
		return part
	})
	value, err := (&Expr{n}).At(map[string]*big.Rat{name: big.NewRat(1009, 1)}, 8)
	return !n.piecewise() && len(angles) == 1 && len(rest.variables()) == 0 && err == nil && value.Value.Sign() != 0
}

// Oscillates reports whether some sine's angle or some floor's operand grows without bound.
func (e *Expr) Oscillates() (found bool) {
	e.root.walk(func(n *node) {
		switch {
		case n.op == opSin || n.op == opCos || n.op == opTan || n.op == opFloor:
			found = found || !(&Expr{n.left}).Envelope(LastEnvelope).Range().Bounded()
		case n.op == opPow && len(n.right.variables()) > 0:
			found = found || (&Expr{n.left}).Envelope(LastEnvelope).Signs().Lo < 0
		}
	})
	return found
}

// CheckTerms returns an error that names the first integer from first to last at
// which the expression, taken for those integers in steps of stride, is undefined,
// or negative if that is forbidden. Intervals clear long stretches at once, and
// the search gives up silently after a few thousand doubtful terms.
func (e *Expr) CheckTerms(name string, first, last, stride int64, allowNegative bool) error {
	encloser, err := NewEncloser(e, []string{name}, []Interval{{float64(first), float64(last)}})
	if err != nil {
		return err
	}
	budget := 1 << 16
	var check func(first, count int64) error
	check = func(first, count int64) error {
		values, defined := encloser.Enclose([]Interval{{float64(first), float64(first + (count-1)*stride)}})
		if defined && (allowNegative || values.Lo >= 0) || budget <= 0 {
			return nil
		}
		if budget--; count > 1 {
			if err := check(first, count/2); err != nil {
				return err
			}
			return check(first+count/2*stride, count-count/2)
		}
		budget -= 16
		value, err := e.Term(name, first, 8)
		if err == nil && !allowNegative && value.Sign() < 0 {
			return fmt.Errorf("at %s = %d it is negative", name, first)
		}
		return err
	}
	return check(first, (last-first)/stride+1)
}

// Term returns the value at an integer, to the given precision.
func (e *Expr) Term(name string, index int64, bits int) (*big.Float, error) {
	value, err := e.At(map[string]*big.Rat{name: big.NewRat(index, 1)}, bits)
	if err != nil {
		return nil, fmt.Errorf("at %s = %d, %w", name, index, err)
	}
	return value.Value, nil
}

// Piecewise reports whether the expression applies abs, min, max, floor, sign or step to a variable.
func (e *Expr) Piecewise() bool { return e.root.piecewise() }

func (n *node) piecewise() (found bool) {
	n.walk(func(part *node) { found = found || part.op.isPiecewise() && len(part.variables()) > 0 })
	return found
}
