package kernel

import (
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// calculator does multiprecision arithmetic by value. That allocates, but lets
// the Fourier transforms, which are needed a few times a row, read as formulas.
type calculator struct {
	field arith.Field[arith.Multi]
	// accuracy is the number of bits to which sums and integrals must converge.
	accuracy int
}

type number struct {
	*calculator
	value *arith.Multi
}

func (c *calculator) result(set func(z *arith.Multi)) number {
	z := c.field.New()
	set(z)
	return number{c, z}
}

func (c *calculator) whole(n int) number {
	return c.result(func(z *arith.Multi) { c.field.SetInt(z, n) })
}

func (c *calculator) real(x float64) number {
	return c.result(func(z *arith.Multi) { c.field.SetFloat64(z, x) })
}

func (c *calculator) rat(x *big.Rat) number {
	return c.result(func(z *arith.Multi) { c.field.SetRat(z, x) })
}

func (c *calculator) pi() number { return c.result(c.field.Pi) }

func (x number) apply(op func(z, x *arith.Multi)) number {
	return x.result(func(z *arith.Multi) { op(z, x.value) })
}

func (x number) with(op func(z, x, y *arith.Multi), y number) number {
	return x.result(func(z *arith.Multi) { op(z, x.value, y.value) })
}

func (x number) withInt(op func(z, x *arith.Multi, n int), n int) number {
	return x.result(func(z *arith.Multi) { op(z, x.value, n) })
}

func (x number) add(y number) number { return x.with(x.field.Add, y) }
func (x number) sub(y number) number { return x.with(x.field.Sub, y) }
func (x number) mul(y number) number { return x.with(x.field.Mul, y) }
func (x number) quo(y number) number { return x.with(x.field.Quo, y) }
func (x number) plus(n int) number   { return x.add(x.whole(n)) }
func (x number) times(n int) number  { return x.withInt(x.field.MulInt, n) }
func (x number) over(n int) number   { return x.withInt(x.field.QuoInt, n) }
func (x number) pow(n int) number    { return x.withInt(x.field.PowInt, n) }
func (x number) neg() number         { return x.apply(x.field.Neg) }
func (x number) sqrt() number        { return x.apply(x.field.Sqrt) }
func (x number) exp() number         { return x.apply(x.field.Exp) }
func (x number) reciprocal() number  { return x.whole(1).quo(x) }
func (x number) float() float64      { return x.field.Float64(x.value) }

func (x number) cosh() number {
	growth := x.exp()
	return growth.add(growth.reciprocal()).over(2)
}

func (x number) sinCos() (sin, cos number) {
	sin, cos = x.whole(0), x.whole(0)
	x.field.SinCos(sin.value, cos.value, x.value)
	return sin, cos
}

// below reports whether x is at most 2^-bits of sum, or either is undefined.
func (x number) below(sum number, bits int) bool {
	if x.field.Sign(x.value) == 0 || !x.field.Finite(sum.value) {
		return true
	}
	_, small := x.field.Frexp(x.value)
	_, large := x.field.Frexp(sum.value)
	return small < large-bits
}

// lostIn reports whether adding x to sum changes nothing.
func (x number) lostIn(sum number) bool { return x.below(sum, x.field.Bits()) }
