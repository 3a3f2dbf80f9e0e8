package expr

import (
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Every root is found to rootBits of the interval searched, and two that agree
// to sameBits are taken to be one.
const (
	rootBits = 256
	sameBits = 200
)

// Root is a point on the line that can be had to any precision: a rational, or
// the place where an expression changes sign. It is immutable.
type Root struct {
	exact *big.Rat
	near  *big.Float
	// An irrational root lies within radius of near, at a sign change of curve.
	curve  *node
	name   string
	radius *big.Float
}

// RationalRoot returns the point x.
func RationalRoot(x *big.Rat) *Root {
	return &Root{exact: x, near: new(big.Float).SetPrec(2 * rootBits).SetRat(x)}
}

// Rat returns the point if it is known to be rational, and otherwise nil.
func (r *Root) Rat() *big.Rat { return r.exact }

// Float64 returns the nearest float64.
func (r *Root) Float64() float64 {
	x, _ := r.near.Float64()
	return x
}

// Enclosure returns a narrow interval that holds the point.
func (r *Root) Enclosure() Interval {
	if r.exact != nil {
		return EncloseRat(r.exact)
	}
	return nearest(r.Float64())
}

// Cmp returns the sign of r - other.
func (r *Root) Cmp(other *Root) int { return r.near.Cmp(other.near) }

// Big returns the point to the given precision.
func (r *Root) Big(bits int) *big.Float {
	result := new(big.Float).SetPrec(uint(bits))
	switch {
	case r.exact != nil:
		return result.SetRat(r.exact)
	case r.radius.MantExp(nil) < r.near.MantExp(nil)-bits:
		return result.Set(r.near)
	}
	c, err := newCurve(r.curve, r.name, bits+64)
	if err != nil {
		return result.Set(r.near) // unreachable: the same curve gave near
	}
	lo, hi := c.number().Sub(r.near, r.radius), c.number().Add(r.near, r.radius)
	return result.Set(c.refine(lo, hi, scaled(r.near, -bits-1)))
}

func (r *Root) String() string {
	if r.exact != nil {
		if digits, exact := r.exact.FloatPrec(); exact && digits < 20 {
			return arith.Round(r.exact, 40).String()
		}
		if r.exact.Denom().BitLen() < 14 {
			return r.exact.RatString()
		}
	}
	return arith.Round(r.near, Digits).String()
}

// scaled returns |x|·2^exp.
func scaled(x *big.Float, exp int) *big.Float {
	result := new(big.Float).SetMantExp(x, exp)
	return result.Abs(result)
}

// curve is an expression of one variable whose sign is wanted at exact points.
type curve struct {
	root *node
	name string
	tape tape
	// bits is the precision of the points.
	bits int
	// programs are compiled on demand, each twice as precise as the last.
	programs [3]*Program[arith.Multi]
}

func newCurve(root *node, name string, bits int) (*curve, error) {
	steps, err := prepare(root, []string{name})
	return &curve{root: root, name: name, tape: steps, bits: bits}, err
}

func (c *curve) number() *big.Float { return new(big.Float).SetPrec(uint(c.bits)) }

// between returns the point that lies the given share of the way from lo to hi.
func (c *curve) between(lo, hi *big.Float, share float64) *big.Float {
	x := c.number().Sub(hi, lo)
	return x.Add(x.Mul(x, big.NewFloat(share)), lo)
}

// at returns the value with a sure sign, zero if it is lost in rounding at every
// precision tried, or an infinity if it is undefined.
func (c *curve) at(x *big.Float) (value *big.Float) {
	for i := range c.programs {
		if c.programs[i] == nil {
			c.programs[i] = newProgram(arith.Multiprecision(c.bits<<i), c.tape, 1)
		}
		p := c.programs[i]
		p.field.SetBig(&p.values[0], x)
		p.Eval(p.first, p.values[:1])
		value = p.field.Big(p.first)
		if log2Err := p.Log2Error(); log2Err == exact || !value.IsInf() && log2Err < arith.BigLog2(value)-8 {
			return value
		}
	}
	if value.IsInf() {
		return value
	}
	return new(big.Float)
}

// refine narrows a sign change to within tolerance by secant steps, with a
// bisection whenever three of them have failed to shrink the step eightfold.
func (c *curve) refine(lo, hi, tolerance *big.Float) *big.Float {
	previous, previousValue, x, value := lo, c.at(lo), hi, c.at(hi)
	loSign, lastStride := previousValue.Sign(), c.number().Sub(hi, lo)
	for count := 1; value.Sign() != 0 && c.number().Sub(hi, lo).Cmp(tolerance) > 0; count++ {
		next, middle := c.secant(previous, previousValue, x, value, tolerance), c.between(lo, hi, 0.5)
		if middle.Cmp(lo) == 0 || middle.Cmp(hi) == 0 {
			break
		}
		stride := scaled(c.number().Sub(next, x), 0)
		if next.Cmp(lo) <= 0 || next.Cmp(hi) >= 0 || count%3 == 0 && scaled(stride, 3).Cmp(lastStride) > 0 {
			next = middle
		}
		if count%3 == 0 {
			lastStride = stride
		}
		previous, previousValue, x, value = x, value, next, c.at(next)
		if value.Sign() == loSign {
			lo = x
		} else {
			hi = x
		}
	}
	return x
}

// secant steps from x, by at least half the tolerance so as to close the bracket.
func (c *curve) secant(previous, previousValue, x, value, tolerance *big.Float) *big.Float {
	if value.IsInf() || previousValue.IsInf() || value.Cmp(previousValue) == 0 {
		return x
	}
	step := c.number().Sub(previous, x)
	step.Mul(step, value).Quo(step, c.number().Sub(value, previousValue))
	if least := scaled(tolerance, -1); scaled(step, 0).Cmp(least) < 0 {
		step.Mul(least, big.NewFloat(float64(step.Sign())))
	}
	return step.Add(step, x)
}

// rootAt returns the root known to lie within radius of x. A fraction with a small
// denominator that agrees to so many digits is taken to be the root itself.
func (c *curve) rootAt(x, radius *big.Float) *Root {
	if simple := simplest(x, scaled(radius, 2)); simple.Denom().BitLen() < rootBits/4 && simple.Num().BitLen() < rootBits/4 {
		return RationalRoot(simple)
	}
	return &Root{near: x, curve: c.root, name: c.name, radius: scaled(radius, 1)}
}

// simplest returns the first convergent of x's continued fraction that lies within radius of it.
func simplest(x, radius *big.Float) *big.Rat {
	target, _ := x.Rat(nil)
	numerator, denominator := new(big.Int).Set(target.Num()), new(big.Int).Set(target.Denom())
	p, q, pBefore, qBefore := big.NewInt(1), big.NewInt(0), big.NewInt(0), big.NewInt(1)
	for whole, rest := new(big.Int), new(big.Int); ; numerator, denominator, rest = denominator, rest, numerator {
		whole.DivMod(numerator, denominator, rest)
		p, pBefore = pBefore.Add(pBefore, new(big.Int).Mul(whole, p)), p
		q, qBefore = qBefore.Add(qBefore, new(big.Int).Mul(whole, q)), q
		// The convergent is off by exactly rest/(q·target's denominator).
		if rest.Sign() == 0 || rest.BitLen()-q.BitLen()-target.Denom().BitLen()+3 < radius.MantExp(nil) {
			return new(big.Rat).SetFrac(p, q)
		}
	}
}
