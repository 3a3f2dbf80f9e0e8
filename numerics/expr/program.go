package expr

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Program evaluates an expression on one rung of the precision ladder, without
// allocating. Like a Field, it serves one goroutine.
type Program[T any] struct {
	field     arith.Field[T]
	tape      tape
	variables int
	values    []T
	// bounds holds the size and rounding error of each value; see Log2Error.
	bounds []bound
	// underflow is log2 of the error of a result that is too small for the rung.
	underflow              float64
	one, first, second, ln *T
}

// Compile prepares e for evaluation at points whose coordinates are the given
// variables. Rational subexpressions are computed exactly, and forms such as
// exp(u) - 1, log(1 + u) and 1 - cos(u) without cancellation.
func Compile[T any](field arith.Field[T], e *Expr, variables []string) (*Program[T], error) {
	steps, err := prepare(e.root, variables)
	if err != nil {
		return nil, err
	}
	return newProgram(field, steps, len(variables)), nil
}

func allocateProgram[T any](field arith.Field[T], steps tape, variables int) *Program[T] {
	scratch := field.Vector(4)
	p := &Program[T]{
		field: field, tape: steps, variables: variables,
		values: field.Vector(len(steps)), bounds: make([]bound, len(steps)), underflow: -1 << 30,
		one: &scratch[0], first: &scratch[1], second: &scratch[2], ln: &scratch[3],
	}
	field.SetInt(p.one, 1)
	if field.Ldexp(p.first, p.one, -5000); field.Sign(p.first) == 0 {
		p.underflow = -1020
	}
	return p
}

func newProgram[T any](field arith.Field[T], steps tape, variables int) *Program[T] {
	p := allocateProgram(field, steps, variables)
	for i, step := range steps {
		if !step.varies {
			p.execute(i)
			p.bound(i)
		}
	}
	return p
}

// Clone returns the same program on another field of the same type, for another
// goroutine or another precision.
func (p *Program[T]) Clone(field arith.Field[T]) *Program[T] {
	return newProgram(field, p.tape, p.variables)
}

// Eval sets z to the value at the given point. Where the expression is undefined
// or overflows, z is not Finite.
func (p *Program[T]) Eval(z *T, at []T) {
	for i := range p.variables {
		p.field.Set(&p.values[i], &at[i])
	}
	for i := p.variables; i < len(p.tape); i++ {
		if p.tape[i].varies {
			p.execute(i)
		}
	}
	p.field.Set(z, &p.values[len(p.values)-1])
}

func (p *Program[T]) undefined(z *T) {
	p.field.SetInt(z, 0)
	p.field.Quo(z, z, z)
}

func (p *Program[T]) execute(i int) {
	f, step := p.field, &p.tape[i]
	z, x, y := &p.values[i], &p.values[step.left], &p.values[step.right]
	switch step.op {
	case opNumber:
		f.SetDecimal(z, step.source.number)
	case opRatio:
		f.SetRat(z, step.source.ratio)
	case opPi:
		f.Pi(z)
	case opE:
		f.Exp(z, p.one)
	case opNeg:
		f.Neg(z, x)
	case opAbs:
		f.Abs(z, x)
	case opAdd:
		f.Add(z, x, y)
	case opSub:
		f.Sub(z, x, y)
	case opMul:
		f.Mul(z, x, y)
	case opDiv:
		f.Quo(z, x, y)
	case opSqrt:
		f.Sqrt(z, x)
	case opPow:
		p.power(z, x, y, p.tape[step.right].source)
	case opMin, opMax, opFloor, opSign, opStep:
		p.piecewise(step.op, z, x, y)
	case opSin, opCos, opTan:
		p.trigonometric(step.op, z, x)
	case opSinh, opCosh, opTanh:
		p.hyperbolic(step.op, z, x)
	default:
		p.transcendental(step.op, z, x)
	}
}

func (p *Program[T]) power(z, x, y *T, exponent *node) {
	if n, ok := exponent.smallInteger(); ok {
		p.field.PowInt(z, x, n)
		return
	}
	// Halves, as in abs(x)^1.5, are common, and a root is far quicker than a logarithm.
	if r := exponent.ratio; r != nil && r.Num().BitLen() < 6 && r.Denom().BitLen() == 2 && r.Denom().Bit(0) == 0 {
		p.field.Sqrt(z, x)
		p.field.PowInt(z, z, int(r.Num().Int64()))
		return
	}
	p.field.Pow(z, x, y)
}

func (p *Program[T]) piecewise(op operation, z, x, y *T) {
	f := p.field
	switch {
	case !f.Finite(x) || !f.Finite(y):
		p.undefined(z)
	case op == opFloor:
		f.Floor(z, x)
	case op == opSign || op == opStep:
		f.SetInt(z, int(op.applyFloat(float64(f.Sign(x)), 0)))
	case (f.Cmp(x, y) < 0) == (op == opMin):
		f.Set(z, x)
	default:
		f.Set(z, y)
	}
}

func (p *Program[T]) trigonometric(op operation, z, x *T) {
	f := p.field
	if _, size := f.Frexp(x); size > f.Bits() && f.Finite(x) {
		f.SetInt(z, 0) // the angle is lost in rounding, as the error bound will say
		return
	}
	f.SinCos(p.first, p.second, x)
	switch op {
	case opSin:
		f.Set(z, p.first)
	case opCos:
		f.Set(z, p.second)
	default:
		f.Quo(z, p.first, p.second)
	}
}

func (p *Program[T]) hyperbolic(op operation, z, x *T) {
	f, grown, other := p.field, p.first, p.second
	f.Abs(grown, x)
	switch op {
	case opCosh:
		f.Exp(grown, grown)
		f.Quo(other, p.one, grown)
		f.Add(z, grown, other)
		f.Ldexp(z, z, -1)
		return
	case opSinh: // (m + m/(m + 1))/2 with m = exp|x| - 1
		f.Expm1(grown, grown)
		f.Add(other, grown, p.one)
		f.Quo(other, grown, other)
		f.Add(z, grown, other)
		f.Ldexp(z, z, -1)
	default: // -m/(m + 2) with m = exp(-2|x|) - 1
		f.MulInt(grown, grown, -2)
		f.Expm1(grown, grown)
		f.SetInt(other, -2)
		f.Sub(other, other, grown)
		f.Quo(z, grown, other)
	}
	if f.Sign(x) < 0 {
		f.Neg(z, z)
	}
}

func (p *Program[T]) transcendental(op operation, z, x *T) {
	f := p.field
	switch op {
	case opExp:
		f.Exp(z, x)
	case opExpm1:
		f.Expm1(z, x)
	case opLog:
		f.Log(z, x)
	case opLog1p:
		f.Log1p(z, x)
	case opAtan:
		f.Atan(z, x)
	default:
		base := 2
		if op == opLog10 {
			base = 10
		}
		f.SetInt(p.ln, base)
		f.Log(p.ln, p.ln)
		f.Log(z, x)
		f.Quo(z, z, p.ln)
	}
}

// Log2Abs returns a number between log2|x| - 0.09 and log2|x|, at any magnitude:
// -Inf for zero and +Inf if x is not Finite.
func Log2Abs[T any](field arith.Field[T], x *T) float64 {
	if !field.Finite(x) {
		return math.Inf(1)
	}
	frac, exp := field.Frexp(x)
	if frac == 0 {
		return math.Inf(-1)
	}
	return float64(exp) + 2*(math.Abs(frac)-1) // the chord of log2 over [1/2, 1]
}
