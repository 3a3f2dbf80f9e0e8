package expr

import (
	"math"
	"slices"
)

// term is a scale times a function of j whose values lie in an interval.
type term struct {
	factor Interval
	scale  scale
}

// expansion is a sum of terms, the largest first where that is known. Keeping
// the lesser terms apart lets exp(1 - j/30) and sqrt(j^2 + 1) - j come out right.
type expansion []term

// mostTerms bounds an expansion; later terms are merged into the last.
const mostTerms = 6

func constantExpansion(value Interval) expansion {
	if value == (Interval{}) {
		return nil
	}
	return expansion{{factor: value}}
}

// unbounded is the expansion of something about which nothing is known.
var unbounded = constantExpansion(everything)

// expander encloses expressions in one variable j for all j >= from.
type expander struct {
	from float64
	// doubt is set once an operation may be undefined.
	doubt bool
	// kinked is set once an operation may switch between its branches.
	kinked bool
}

func (x *expander) expand(n *node) expansion {
	switch value, constant := n.enclose(nil); {
	case n.op == opVariable:
		return expansion{{Point(1), powerOfIndex(1)}}
	case constant || n.left == nil:
		if !value.thin() { // its digits have cancelled
			if precise, err := constantValue(n, 64); err == nil {
				rational, _ := precise.Value.Rat(nil)
				value = EncloseRat(rational)
			}
		}
		return constantExpansion(value)
	case n.right == nil:
		return x.function(n.op, x.expand(n.left))
	}
	a, b := x.expand(n.left), x.expand(n.right)
	switch n.op {
	case opAdd:
		return x.add(a, b)
	case opSub:
		return x.add(a, x.scaled(b, Point(-1)))
	case opMul:
		return x.mul(a, b)
	case opDiv:
		return x.mul(a, x.power(b, Point(-1)))
	case opPow:
		return x.raise(a, b)
	}
	return x.choose(n.op, a, b)
}

func (x *expander) add(a, b expansion) (sum expansion) {
	for _, next := range slices.Concat(a, b) {
		if i := slices.IndexFunc(sum, func(t term) bool { return len(t.scale.over(next.scale)) == 0 }); i >= 0 {
			sum[i].factor = sum[i].factor.cancel(next.factor)
		} else {
			sum = append(sum, next)
		}
	}
	sum = slices.DeleteFunc(sum, func(t term) bool { return t.factor == Interval{} })
	slices.SortStableFunc(sum, func(s, t term) int {
		direction, _ := t.scale.over(s.scale).trend()
		return direction
	})
	if len(sum) > mostTerms {
		sum = append(sum[:mostTerms-1], x.collapse(sum[mostTerms-1:]))
	}
	return sum
}

// collapse merges all terms into the first.
func (x *expander) collapse(a expansion) term {
	if len(a) == 0 {
		return term{}
	}
	merged := a[0]
	for _, t := range a[1:] {
		merged.factor = merged.factor.add(t.factor.mul(t.scale.over(merged.scale).values(x.from)))
	}
	return merged
}

func (x *expander) values(a expansion) Interval {
	merged := x.collapse(a)
	together, apart := merged.factor.mul(merged.scale.values(x.from)), Interval{}
	for _, t := range a {
		apart = apart.add(t.factor.mul(t.scale.values(x.from)))
	}
	return together.clamp(apart.Lo, apart.Hi)
}

func (x *expander) mul(a, b expansion) expansion {
	var products expansion
	for _, s := range a {
		for _, t := range b {
			products = append(products, term{s.factor.mul(t.factor), s.scale.times(t.scale)})
		}
	}
	return x.add(products, nil)
}

func (x *expander) scaled(a expansion, by Interval) expansion { return x.mul(a, constantExpansion(by)) }

// factored writes a as lead·(1 + rest), and encloses 1 + rest. It fails unless that stays positive.
func (x *expander) factored(a expansion) (lead term, rest expansion, ratio Interval, ok bool) {
	if len(a) == 0 || a[0].factor.Contains(0) {
		return lead, nil, ratio, false
	}
	rest = x.mul(a[1:], expansion{{Point(1).div(a[0].factor), a[0].scale.inverse()}})
	ratio = x.values(rest).hull(Interval{}).add(Point(1))
	return a[0], rest, ratio, ratio.Lo > 0 && ratio.Bounded()
}

// power raises to a constant.
func (x *expander) power(a expansion, exponent Interval) expansion {
	if exponent.isInteger() && exponent.Lo >= 0 && exponent.Lo <= 8 && len(a) > 1 {
		result := constantExpansion(Point(1))
		for range int(exponent.Lo) {
			result = x.mul(result, a)
		}
		return result
	}
	if len(a) == 0 && exponent.Lo > 0 {
		return nil
	}
	lead, rest, ratio, ok := x.factored(a)
	if !ok {
		lead, rest = x.collapse(a), nil
	}
	factor, defined := lead.factor.pow(exponent)
	x.doubt = x.doubt || !defined
	// By the mean value theorem, (1 + rest)^p is 1 + p·ratio^(p-1)·rest.
	slope, _ := ratio.pow(exponent.sub(Point(1)))
	return x.mul(expansion{{factor, lead.scale.pow(exponent)}}, x.add(constantExpansion(Point(1)), x.scaled(rest, slope.mul(exponent))))
}

func (x *expander) raise(base, exponent expansion) expansion {
	switch {
	case len(exponent) == 0:
		return constantExpansion(Point(1))
	case len(exponent) == 1 && len(exponent[0].scale) == 0 && exponent[0].factor.thin():
		return x.power(base, exponent[0].factor)
	case len(base) == 0 && x.collapse(exponent).factor.Lo > 0:
		return nil
	case x.collapse(base).factor.Hi < 0:
		// The terms themselves show whether the exponent is an integer.
		return x.scaled(x.raise(x.scaled(base, Point(-1)), exponent), Interval{-1, 1})
	}
	return x.exp(x.mul(exponent, x.log(base)))
}

func (x *expander) log(a expansion) expansion {
	lead, rest, ratio, ok := x.factored(a)
	if !ok || lead.factor.Lo <= 0 {
		x.doubt = true
		return unbounded
	}
	result := x.add(constantExpansion(lead.factor.log()), x.scaled(rest, Point(1).div(ratio)))
	for _, m := range lead.scale {
		part, ok := m.of.asScale()
		if !ok { // log log j, which has no scale of its own, lies between 0 and √log j
			part, m.by = scale{{doubleLog, Point(0.5)}}, m.by.mul(Interval{0, 1})
		}
		result = x.add(result, expansion{{m.by, part}})
	}
	return result
}

func (x *expander) exp(a expansion) expansion {
	lead := term{factor: Point(1)}
	var small expansion
	for _, t := range a {
		direction, _ := t.scale.trend()
		stick, ok := t.scale.asYardstick()
		switch {
		case direction < 0:
			small = append(small, t)
		case direction > 0 && ok:
			lead.scale = lead.scale.times(scale{{stick, t.factor}})
		case direction > 0 && !math.IsInf(powerOfIndex(2).over(t.scale).logSupremum(x.from), 1):
			// Beyond all yardsticks, it is enough to know that it outgrows j².
			lead.scale = lead.scale.times(scale{{yardstick{power: 2}, t.factor.mul(t.scale.over(powerOfIndex(2)).values(x.from))}})
		default:
			lead.factor = lead.factor.mul(x.values(expansion{t}).exp())
		}
	}
	return x.mul(expansion{lead}, x.add(constantExpansion(Point(1)), x.scaled(small, x.values(small).hull(Interval{}).exp())))
}

// choose is min or max.
func (x *expander) choose(op operation, a, b expansion) expansion {
	if gap := x.collapse(x.add(a, x.scaled(b, Point(-1)))).factor; gap.Lo >= 0 || gap.Hi <= 0 {
		if (gap.Lo >= 0) == (op == opMax) {
			return a
		}
		return b
	}
	x.kinked = true
	return x.add(x.scaled(a, Interval{0, 1}), x.scaled(b, Interval{0, 1}))
}

func (x *expander) function(op operation, a expansion) expansion {
	merged := x.collapse(a)
	direction, _ := merged.scale.trend()
	if op == opFloor {
		whole := op.applyTotal(x.values(a), Interval{})
		x.kinked = x.kinked || whole.Width() != 0
	} else if op.isPiecewise() && merged.factor.Lo < 0 && merged.factor.Hi > 0 {
		x.kinked = true
	}
	switch {
	case op == opNeg, op == opAbs && merged.factor.Hi <= 0:
		return x.scaled(a, Point(-1))
	case op == opAbs && merged.factor.Lo >= 0:
		return a
	case op == opAbs:
		return expansion{{merged.factor.abs(), merged.scale}}
	case op == opSign || op == opStep:
		return constantExpansion(op.applyTotal(merged.factor, merged.factor))
	case op == opSqrt:
		return x.power(a, Point(0.5))
	case op == opExp:
		return x.exp(a)
	case op.isLog():
		base, _ := op.apply(nearest(math.E), Interval{})
		if op == opLog {
			base = Point(1)
		}
		return x.scaled(x.log(a), base)
	case op == opFloor && direction > 0:
		return x.add(a, constantExpansion(Interval{-1, 0}))
	case (op == opSinh || op == opCosh) && direction > 0:
		falling := x.scaled(x.exp(x.scaled(a, Point(-1))), Point(2*op.applyFloat(0, 0)-1))
		return x.scaled(x.add(x.exp(a), falling), Point(0.5))
	case op == opTanh && direction > 0 && !merged.factor.Contains(0): // ±(1 - 2/(exp(2|a|) + 1))
		sign, one := Point(math.Copysign(1, merged.factor.Lo)), constantExpansion(Point(1))
		return x.scaled(x.add(one, x.scaled(x.power(x.add(x.exp(x.scaled(a, sign.add(sign))), one), Point(-1)), Point(-2))), sign)
	case op == opAtan && direction > 0 && !merged.factor.Contains(0): // ±pi/2 - atan(1/a)
		limit := constantExpansion(piInterval.mul(Point(math.Copysign(0.5, merged.factor.Lo))))
		return x.add(limit, x.scaled(x.nearLimit(op, x.power(a, Point(-1))), Point(-1)))
	}
	return x.nearLimit(op, a)
}

// nearLimit applies a function to first order about its operand's limit, or just encloses it if there is none.
func (x *expander) nearLimit(op operation, a expansion) expansion {
	operand := x.values(a)
	limit, small := Interval{}, a
	if len(a) > 0 && len(a[0].scale) == 0 {
		limit, small = a[0].factor, a[1:]
	}
	operand = operand.hull(limit)
	values, defined := op.apply(operand, operand)
	x.doubt = x.doubt || !defined
	if direction, _ := x.collapse(small).scale.trend(); op == opFloor || len(small) > 0 && direction >= 0 || !defined || !limit.thin() {
		if op == opFloor { // the limit itself is not among the operand's values
			values, _ = op.apply(x.values(a), operand)
		}
		return constantExpansion(values)
	}
	atLimit, _ := op.apply(limit, limit)
	if limit == (Interval{}) {
		if op == opCos { // 1 - cos(1/j) is of second order
			return x.add(constantExpansion(Point(1)), x.scaled(x.power(small, Point(2)), values.mul(Point(-0.5))))
		}
		atLimit = Point(op.applyFloat(0, 0))
	}
	return x.add(constantExpansion(atLimit), x.scaled(small, op.slope(operand, values)))
}
