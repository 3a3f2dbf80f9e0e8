package expr

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Interval is the set of reals from Lo to Hi. Its operations round outwards, so
// a result holds every value that the operation takes on its operands.
type Interval struct{ Lo, Hi float64 }

var (
	everything = Interval{math.Inf(-1), math.Inf(1)}
	piInterval = Interval{math.Pi, up(math.Pi)}
)

// Point returns the interval that holds x alone.
func Point(x float64) Interval { return Interval{x, x} }

// Width returns Hi - Lo.
func (a Interval) Width() float64 { return a.Hi - a.Lo }

// Mid returns the midpoint.
func (a Interval) Mid() float64 { return a.Lo/2 + a.Hi/2 }

// Largest returns the greatest magnitude in the interval.
func (a Interval) Largest() float64 { return max(-a.Lo, a.Hi) }

// Smallest returns the least magnitude in the interval.
func (a Interval) Smallest() float64 { return max(a.Lo, -a.Hi, 0) }

// Contains reports whether x lies in the interval.
func (a Interval) Contains(x float64) bool { return a.Lo <= x && x <= a.Hi }

// Bounded reports whether both ends are finite.
func (a Interval) Bounded() bool { return a.Largest() <= math.MaxFloat64 }

func up(x float64) float64   { return math.Nextafter(x, math.Inf(1)) }
func down(x float64) float64 { return math.Nextafter(x, math.Inf(-1)) }

// rounded encloses the true result of an operation that gave x and left out
// residual. An exact result stays a point, so that integers compare quickly.
func rounded(x, residual float64) Interval {
	switch {
	case math.IsNaN(x):
		return everything
	case residual == 0:
		return Point(x)
	case residual > 0 && !math.IsInf(x, 0):
		return Interval{x, up(x)}
	case residual < 0 && !math.IsInf(x, 0):
		return Interval{down(x), x}
	}
	return Interval{down(x), up(x)}
}

// residualFloor is the size below which a product's residual may itself underflow.
const residualFloor = 0x1p-960

func sum(x, y float64) Interval {
	total := x + y
	part := total - x
	return rounded(total, (x-(total-part))+(y-part))
}

func product(x, y float64) Interval {
	if x == 0 || y == 0 {
		return Interval{}
	}
	result := float64(x * y)
	if math.Abs(result) < residualFloor {
		return nearest(result)
	}
	return rounded(result, math.FMA(x, y, -result))
}

func quotient(x, y float64) Interval {
	if x == 0 || math.IsInf(y, 0) {
		return Interval{}
	}
	result := x / y
	if min(math.Abs(result), math.Abs(x)) < residualFloor {
		return nearest(result)
	}
	return rounded(result, math.FMA(-result, y, x)*math.Copysign(1, y))
}

// nearest encloses a number that rounds to x, and has its sign even if x is zero.
func nearest(x float64) Interval {
	if math.Signbit(x) {
		return Interval{down(x), min(up(x), 0)}
	}
	return Interval{max(down(x), 0), up(x)}
}

// computed encloses the true value of a library function that gave x.
func computed(x, ulps float64) Interval {
	const nearOverflow = 1e307 // the library overflows a little early
	switch {
	case math.IsNaN(x):
		return everything
	case math.IsInf(x, 1):
		return Interval{nearOverflow, x}
	case math.IsInf(x, -1):
		return Interval{x, -nearOverflow}
	}
	slack := math.Abs(x)*ulps*0x1p-52 + 0x1p-1070
	return Interval{x - slack, x + slack}
}

func (a Interval) hull(b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }

func (a Interval) clamp(lo, hi float64) Interval {
	return Interval{min(max(a.Lo, lo), hi), max(min(a.Hi, hi), lo)}
}

func (a Interval) neg() Interval           { return Interval{-a.Hi, -a.Lo} }
func (a Interval) abs() Interval           { return Interval{a.Smallest(), a.Largest()} }
func (a Interval) add(b Interval) Interval { return Interval{sum(a.Lo, b.Lo).Lo, sum(a.Hi, b.Hi).Hi} }
func (a Interval) sub(b Interval) Interval { return a.add(b.neg()) }

func (a Interval) corners(b Interval, op func(x, y float64) Interval) Interval {
	result := op(a.Lo, b.Lo)
	if a.Lo != a.Hi {
		result = result.hull(op(a.Hi, b.Lo))
	}
	if b.Lo != b.Hi {
		result = result.hull(op(a.Lo, b.Hi)).hull(op(a.Hi, b.Hi))
	}
	return result
}

func (a Interval) mul(b Interval) Interval { return a.corners(b, product) }

func (a Interval) div(b Interval) Interval {
	switch {
	case !b.Contains(0):
		return a.corners(b, quotient)
	case b.Lo == 0 && b.Hi > 0:
		return a.mul(Interval{quotient(1, b.Hi).Lo, math.Inf(1)})
	case b.Hi == 0 && b.Lo < 0:
		return a.neg().div(b.neg())
	}
	return everything
}

// increasing encloses a library function that never decreases and is exact at one point.
func (a Interval) increasing(f func(float64) float64, exactAt float64) Interval {
	at := func(x float64) Interval {
		if x == exactAt {
			return Point(f(x))
		}
		return computed(f(x), 4)
	}
	return Interval{at(a.Lo).Lo, at(a.Hi).Hi}
}

func (a Interval) nonNegative() Interval { return a.clamp(0, math.Inf(1)) }
func (a Interval) exp() Interval         { return a.increasing(math.Exp, 0).nonNegative() }
func (a Interval) log() Interval         { return a.nonNegative().increasing(logarithm, 1) }

// logarithm is math.Log, which on amd64 is wrong for subnormal numbers.
func logarithm(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

func (a Interval) sqrt() Interval {
	root := func(x float64) Interval {
		result := math.Sqrt(x)
		if 0 < x && x < residualFloor {
			return nearest(result)
		}
		return rounded(result, math.FMA(-result, result, x))
	}
	a = a.nonNegative()
	return Interval{root(a.Lo).Lo, root(a.Hi).Hi}
}

// wave encloses sin or cos, whose maxima lie at (peak + 2k)·pi.
func (a Interval) wave(f func(float64) float64, peak float64) Interval {
	turns := a.div(piInterval).sub(Point(peak))
	if !(turns.Width() < 2 && turns.Largest() < 1<<50) {
		return Interval{-1, 1}
	}
	reduction := a.Largest() * 0x1p-70
	result := computed(f(a.Lo), 4).hull(computed(f(a.Hi), 4)).add(Interval{-reduction, reduction})
	for k := math.Ceil(turns.Lo); k <= turns.Hi; k++ {
		result = result.hull(Point(1 - 2*math.Abs(math.Mod(k, 2))))
	}
	return result.clamp(-1, 1)
}

func (a Interval) sin() Interval { return a.wave(math.Sin, 0.5) }
func (a Interval) cos() Interval { return a.wave(math.Cos, 0) }

func (a Interval) isInteger() bool { return a.Lo == a.Hi && a.Lo == math.Floor(a.Lo) && a.Bounded() }

func (a Interval) powInt(n int) Interval {
	if n < 0 {
		return Point(1).div(a.powInt(-n))
	}
	if n%2 == 0 {
		a = a.abs()
	}
	power := func(x float64) Interval {
		result := Point(1)
		for base, rest := Point(x), n; rest > 0; base, rest = base.mul(base), rest/2 {
			if rest%2 == 1 {
				result = result.mul(base)
			}
		}
		return result
	}
	return Interval{power(a.Lo).Lo, power(a.Hi).Hi}
}

func (a Interval) pow(b Interval) (result Interval, defined bool) {
	if b.isInteger() && b.Largest() < 1<<30 {
		return a.powInt(int(b.Lo)), b.Lo >= 0 || !a.Contains(0)
	}
	result = b.mul(a.abs().log()).exp()
	if a.Lo < 0 && math.Ceil(b.Lo) <= b.Hi {
		return result.hull(result.neg()), false
	}
	if a.Lo == 0 && b.Lo > 0 {
		result.Lo = 0
	}
	return result, a.Lo > 0 || a.Lo == 0 && b.Lo > 0
}

// apply encloses op's values on the part of its operands where it is defined,
// and reports whether that is surely all of them.
func (op operation) apply(a, b Interval) (result Interval, defined bool) {
	switch op {
	case opSqrt:
		return a.sqrt(), a.Lo >= 0
	case opLog:
		return a.log(), a.Lo > 0
	case opLog10:
		return a.log().div(computed(math.Ln10, 1)), a.Lo > 0
	case opLog2:
		return a.log().div(computed(math.Ln2, 1)), a.Lo > 0
	case opLog1p:
		return a.clamp(-1, math.Inf(1)).increasing(math.Log1p, 0), a.Lo > -1
	case opTan:
		if a.cos().Contains(0) {
			return everything, false
		}
		at := func(x Interval) Interval { return x.sin().div(x.cos()) }
		return at(Point(a.Lo)).hull(at(Point(a.Hi))), true
	case opDiv:
		return a.div(b), !b.Contains(0)
	case opPow:
		return a.pow(b)
	}
	return op.applyTotal(a, b), true
}

// applyTotal is apply for the operations that are defined everywhere.
func (op operation) applyTotal(a, b Interval) Interval {
	switch op {
	case opNeg:
		return a.neg()
	case opAbs:
		return a.abs()
	case opExp:
		return a.exp()
	case opExpm1:
		return a.increasing(math.Expm1, 0).clamp(-1, math.Inf(1))
	case opSin:
		return a.sin()
	case opCos:
		return a.cos()
	case opAtan:
		return a.increasing(math.Atan, 0)
	case opSinh:
		return a.increasing(math.Sinh, 0)
	case opCosh:
		return a.abs().increasing(math.Cosh, 0).clamp(1, math.Inf(1))
	case opTanh:
		return a.increasing(math.Tanh, 0).clamp(-1, 1)
	case opFloor, opSign, opStep:
		return Interval{op.applyFloat(a.Lo, 0), op.applyFloat(a.Hi, 0)}
	case opMin, opMax:
		return Interval{op.applyFloat(a.Lo, b.Lo), op.applyFloat(a.Hi, b.Hi)}
	case opAdd:
		return a.add(b)
	case opSub:
		return a.sub(b)
	case opMul:
		return a.mul(b)
	}
	return everything
}

var floatFunctions = map[operation]func(float64) float64{
	opAbs: math.Abs, opSqrt: math.Sqrt, opExp: math.Exp, opLog: math.Log, opLog10: math.Log10, opLog2: math.Log2,
	opSin: math.Sin, opCos: math.Cos, opTan: math.Tan, opAtan: math.Atan,
	opSinh: math.Sinh, opCosh: math.Cosh, opTanh: math.Tanh, opExpm1: math.Expm1, opLog1p: math.Log1p,
}

// applyFloat is op in float64, with its rules for infinities.
func (op operation) applyFloat(x, y float64) float64 {
	switch op {
	case opNeg:
		return -x
	case opFloor:
		return math.Floor(x)
	case opSign, opStep:
		if x > 0 || x == 0 && op == opStep {
			return 1
		}
		if x < 0 && op == opSign {
			return -1
		}
		return 0
	case opAdd:
		return x + y
	case opSub:
		return x - y
	case opMul:
		return x * y
	case opDiv:
		return x / y
	case opPow:
		return math.Pow(x, y)
	case opMin:
		return min(x, y)
	case opMax:
		return max(x, y)
	}
	return floatFunctions[op](x)
}

func decimalInterval(d arith.Decimal) Interval {
	if n, ok := d.Int(); ok {
		return Point(float64(n))
	}
	return nearest(d.Float64())
}

// EncloseRat returns the narrowest interval that holds x, or one a step wider.
func EncloseRat(x *big.Rat) Interval {
	value, exact := x.Float64()
	if exact {
		return Point(value)
	}
	return nearest(math.Copysign(value, float64(x.Sign())))
}

// enclose evaluates the tree directly. It gives up where a name is not a finite
// number or an operation may be undefined.
func (n *node) enclose(lookup Lookup) (result Interval, ok bool) {
	switch n.op {
	case opNumber:
		return decimalInterval(n.number), true
	case opRatio:
		return EncloseRat(n.ratio), true
	case opPi:
		return piInterval, true
	case opE:
		return nearest(math.E), true
	case opInf, opText:
		return everything, false
	case opVariable:
		value, known := lookup.find(n.name)
		return decimalInterval(value.Number), known && value.isFinite()
	}
	var left, right Interval
	if left, ok = n.left.enclose(lookup); ok && n.right != nil {
		right, ok = n.right.enclose(lookup)
	}
	if !ok {
		return everything, false
	}
	return n.op.apply(left, right)
}

// Plus returns a + b.
func (a Interval) Plus(b Interval) Interval { return a.add(b) }

// Times returns x·a.
func (a Interval) Times(x float64) Interval { return a.mul(Point(x)) }

// Within returns the part of a that lies in b.
func (a Interval) Within(b Interval) Interval { return a.clamp(b.Lo, b.Hi) }
