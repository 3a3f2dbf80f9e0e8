package loss

import "github.com/kernsweep/kernsweep/numerics/arith"

// Evaluator computes a Loss on one rung. A result may alias an operand. Like
// its Field, it holds scratch space and serves one goroutine.
type Evaluator[T any] struct {
	Loss
	field           arith.Field[T]
	one, tube, a, b *T
	term, total     *T
}

// On returns the evaluator of l in field.
func On[T any](field arith.Field[T], l Loss) *Evaluator[T] {
	v := field.Vector(6)
	field.SetInt(&v[0], 1)
	field.SetDecimal(&v[1], l.Tube())
	return &Evaluator[T]{Loss: l, field: field, one: &v[0], tube: &v[1], a: &v[2], b: &v[3], term: &v[4], total: &v[5]}
}

// Value sets z to ℓ(t, y).
func (e *Evaluator[T]) Value(z, t, y *T) {
	f := e.field
	switch e.Kind {
	case Square:
		f.Sub(z, t, y)
		f.Mul(z, z, z)
		f.Ldexp(z, z, -1)
	case Logistic:
		// max(0, -m) + log(1 + exp(-|m|)) overflows at no margin m.
		f.Mul(e.b, y, t)
		e.decay(e.a, e.b)
		f.Log1p(z, e.a)
		if f.Sign(e.b) < 0 {
			f.Sub(z, z, e.b)
		}
	default:
		if e.excess(z, t, y); f.Sign(z) < 0 {
			f.SetInt(z, 0)
		}
	}
}

// excess sets z to a piecewise linear loss before it is cut off at zero.
func (e *Evaluator[T]) excess(z, t, y *T) {
	f := e.field
	if e.Kind == Hinge {
		f.Mul(z, y, t)
		f.Sub(z, e.one, z)
		return
	}
	f.Sub(z, t, y)
	f.Abs(z, z)
	f.Sub(z, z, e.tube)
}

// decay sets z to exp(-|margin|).
func (e *Evaluator[T]) decay(z, margin *T) {
	e.field.Abs(z, margin)
	e.field.Neg(z, z)
	e.field.Exp(z, z)
}

// Derivative sets z to ℓ'(t, y); at a kink, to the subgradient of least size.
func (e *Evaluator[T]) Derivative(z, t, y *T) {
	f := e.field
	switch e.Kind {
	case Square:
		f.Sub(z, t, y)
	case Logistic:
		f.Mul(e.b, y, t)
		right := f.Sign(e.b) > 0
		e.decay(e.a, e.b)
		f.Add(e.b, e.one, e.a)
		if !right {
			f.Set(e.a, e.one)
		}
		f.Quo(e.a, e.a, e.b)
		f.Mul(z, e.a, y)
		f.Neg(z, z)
	default:
		slope := 0
		if e.excess(e.a, t, y); f.Sign(e.a) > 0 {
			slope = f.Cmp(t, y)
		}
		f.SetInt(z, slope)
	}
}

// Curvature sets z to the second derivative of ℓ in t, which is 0 unless the
// loss is Smooth.
func (e *Evaluator[T]) Curvature(z, t *T) {
	f := e.field
	switch e.Kind {
	case Square:
		f.SetInt(z, 1)
	case Logistic:
		e.decay(e.a, t)
		f.Add(e.b, e.one, e.a)
		f.Mul(e.b, e.b, e.b)
		f.Quo(z, e.a, e.b)
	default:
		f.SetInt(z, 0)
	}
}

// Dual sets z to the dual value D(c) = -ℓ*(-c) of a c inside the Box.
func (e *Evaluator[T]) Dual(z, c, y *T) {
	f := e.field
	switch e.Kind {
	case Square:
		f.Ldexp(e.a, c, -1)
		f.Sub(e.a, y, e.a)
		f.Mul(z, c, e.a)
	case Logistic:
		e.entropy(z, c)
	default:
		f.Abs(e.a, c)
		f.Mul(e.a, e.a, e.tube)
		f.Mul(z, c, y)
		f.Sub(z, z, e.a)
	}
}

// entropy sets z to -p log p - (1-p) log(1-p) for p = |c|.
func (e *Evaluator[T]) entropy(z, c *T) {
	f := e.field
	if f.Sign(c) == 0 || f.CmpAbs(c, e.one) == 0 {
		f.SetInt(z, 0)
		return
	}
	f.Abs(e.a, c)
	f.Log(e.b, e.a)
	f.Mul(e.b, e.b, e.a)
	f.Neg(z, e.a)
	f.Log1p(z, z)
	f.Sub(e.a, e.a, e.one)
	f.Mul(z, z, e.a)
	f.Sub(z, z, e.b)
}

// Clamp moves c to the nearest point of the Box of y.
func (e *Evaluator[T]) Clamp(c, y *T) {
	if e.Kind == Square {
		return
	}
	f := e.field
	switch {
	case e.Kind.Classifies() && f.Sign(c) != f.Sign(y):
		f.SetInt(c, 0)
	case f.CmpAbs(c, e.one) > 0:
		f.SetInt(c, f.Sign(c))
	}
}

// Sum sets z to the sum of ℓ(t[i], y[i]).
func (e *Evaluator[T]) Sum(z *T, t, y []T) { e.sum(z, e.Value, t, y) }

// DualSum sets z to the sum of the dual values of c[i] at y[i].
func (e *Evaluator[T]) DualSum(z *T, c, y []T) { e.sum(z, e.Dual, c, y) }

func (e *Evaluator[T]) sum(z *T, term func(z, x, y *T), x, y []T) {
	e.field.SetInt(e.total, 0)
	for i := range x {
		term(e.term, &x[i], &y[i])
		e.field.Add(e.total, e.total, e.term)
	}
	e.field.Set(z, e.total)
}
