package expr

import "math"

// bound describes a computed value by base-2 logarithms, which hold at any magnitude.
type bound struct {
	// size is from Log2Abs, and so may be low by sizeSlack.
	size float64
	// err bounds the distance to the true value: -Inf if it is exact, +Inf if nothing is known.
	err float64
}

const sizeSlack = 0.09

var (
	exact   = math.Inf(-1)
	unknown = math.Inf(1)
)

// logSum returns an upper bound on log2(2^a + 2^b).
func logSum(a, b float64) float64 {
	larger, gap := max(a, b), math.Abs(a-b)
	if !(gap < 60) {
		return larger
	}
	return larger + min(1, math.Log2E/float64(uint64(1)<<int(gap)))
}

// Log2Error returns log2 of a bound on the rounding error of the last Eval, by
// running error analysis: -Inf if the value is exact, and +Inf if rounding may
// have crossed a pole or the edge of a domain. The point is taken as exact.
func (p *Program[T]) Log2Error() float64 {
	for i := range p.tape {
		if p.tape[i].varies {
			p.bound(i)
		}
	}
	return p.bounds[len(p.bounds)-1].err
}

func (p *Program[T]) bound(i int) {
	step := &p.tape[i]
	size := Log2Abs(p.field, &p.values[i])
	x, y := p.bounds[step.left], p.bounds[step.right]
	rounding := size + sizeSlack - float64(p.field.Bits())
	err := exact
	switch {
	case size == unknown || step.source.left != nil && max(x.err, y.err) == unknown:
		err = unknown
	case step.op == opVariable, step.op == opRatio && isShortDyadic(step.source):
	case step.op < opNeg:
		err = logSum(rounding+2, p.underflow)
	case step.op == opNeg || step.op == opAbs:
		err = x.err
	case step.op == opMin || step.op == opMax:
		err = p.selectionError(i)
	case step.op == opFloor || step.op == opSign || step.op == opStep:
		if x.err != exact && p.distanceToJump(i) <= x.err {
			err = logSum(x.err, 1)
		}
	case step.op == opAdd || step.op == opSub:
		err = logSum(logSum(x.err, y.err), rounding)
	default:
		err = logSum(p.propagated(step, p.blurred(x), p.blurred(y), size+sizeSlack), rounding+step.op.log2Roundings(y.size))
		if size < p.underflow+200 && x.size != exact && (y.size != exact || step.op == opPow) && !step.op.isLog() {
			err = logSum(err, p.underflow)
		}
	}
	if math.IsNaN(err) {
		err = unknown
	}
	p.bounds[i] = bound{size, err}
}

// blurred allows for the digits that a rung loses on operands near underflow.
func (p *Program[T]) blurred(x bound) bound {
	if x.size != exact && x.size < p.underflow+200 {
		x.err = logSum(x.err, p.underflow)
	}
	return x
}

func (op operation) isLog() bool { return op == opLog || op == opLog10 || op == opLog2 }

func isShortDyadic(n *node) bool {
	denominator := n.ratio.Denom()
	return n.ratio.Num().BitLen() <= 53 && denominator.BitLen() < 500 && int(denominator.TrailingZeroBits()) == denominator.BitLen()-1
}

// log2Roundings says how many roundings' worth of error the operation itself commits.
func (op operation) log2Roundings(exponentSize float64) float64 {
	switch op {
	case opMul, opDiv, opSqrt:
		return 0
	case opPow:
		return logSum(3, exponentSize+1)
	}
	return 4
}

// selectionError is the error of min or max: that of the chosen operand, unless the choice is in doubt.
func (p *Program[T]) selectionError(i int) float64 {
	f, left, right := p.field, p.tape[i].left, p.tape[i].right
	x, y := p.bounds[left].err, p.bounds[right].err
	f.Sub(p.first, &p.values[left], &p.values[right])
	switch {
	case Log2Abs(f, p.first) <= logSum(x, y)+1:
		return max(x, y)
	case f.Cmp(&p.values[i], &p.values[left]) == 0:
		return x
	}
	return y
}

// distanceToJump returns log2 of the distance from the operand of floor, sign or
// step to the nearest jump.
func (p *Program[T]) distanceToJump(i int) float64 {
	f, step := p.field, &p.tape[i]
	if step.op != opFloor {
		return p.bounds[step.left].size
	}
	p.nearestInteger(p.first, &p.values[step.left])
	f.Sub(p.first, p.first, &p.values[step.left])
	return Log2Abs(f, p.first)
}

func (p *Program[T]) nearestInteger(z, x *T) {
	p.field.Ldexp(z, p.one, -1)
	p.field.Add(z, z, x)
	p.field.Floor(z, z)
}

// propagated bounds what the errors of the operands do to a result of the given size.
func (p *Program[T]) propagated(step *instruction, x, y bound, size float64) float64 {
	if x.err == exact && y.err == exact {
		return exact
	}
	switch step.op {
	case opMul:
		return logSum(logSum(x.size+y.err, y.size+x.err)+sizeSlack, x.err+y.err)
	case opDiv:
		return logSum(x.err, size+y.err) - y.size + growth(y.err-y.size)
	case opSqrt:
		return powerError(x, bound{-1, exact}, size, 0.5, false)
	case opPow:
		_, whole := p.tape[step.right].source.smallInteger()
		return powerError(x, y, size, p.field.Float64(&p.values[step.right]), whole)
	case opLog, opLog10, opLog2:
		return x.err - x.size + growth(x.err-x.size) + 0.6
	case opLog1p:
		p.field.Add(p.first, p.one, &p.values[step.left])
		relative := x.err - Log2Abs(p.field, p.first)
		return relative + growth(relative)
	case opExp:
		if x.err > -1 && x.err < x.size-2 && p.field.Sign(&p.values[step.left]) < 0 {
			return max(-math.Exp2(x.size), p.underflow) // far out in the tail, however inexact
		}
		return size + x.err + growth(x.err)
	case opExpm1:
		if x.err < x.size-2 && p.field.Sign(&p.values[step.left]) < 0 {
			return x.err - min(math.Exp2(x.size), 1<<30)
		}
		return logSum(size, 0) + x.err + growth(x.err)
	case opSinh, opCosh:
		return logSum(size, 0) + x.err + growth(x.err)
	case opTan:
		return logSum(2*size, 0) + x.err + 2*growth(logSum(size, 0)+x.err)
	case opAtan, opTanh: // both slopes are at most min(1, 1/x²)
		if x.err < x.size-1 {
			return x.err - max(0, 2*(x.size-1))
		}
	}
	return min(x.err, 2)
}

// growth bounds log2 of 1/(1 - r), and so of exp(r), for r = 2^relative: it
// covers the terms beyond the first order.
func growth(relative float64) float64 {
	switch {
	case relative < -20:
		return 0x1p-18
	case relative < -1:
		return math.Exp2(relative + 1)
	}
	return unknown
}

func powerError(base, power bound, size, exponent float64, whole bool) float64 {
	relative := base.err - base.size
	if !(relative < -2) { // the base may be zero
		if exponent > 0 && (whole || power.err < power.size-30) {
			return exponent*(logSum(base.size+sizeSlack, base.err)) + 1
		}
		return unknown
	}
	// x^y = exp(y·log x)
	shift := logSum(power.size+sizeSlack+relative+growth(relative), power.err+math.Log2(math.Abs(base.size)+1))
	return size + shift + growth(shift)
}
