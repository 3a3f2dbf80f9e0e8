package arith

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// taylor sums first·Π ratio(k) over k >= 0 with math/big, where ratio(k) = x·p/q.
func taylor(first, x *big.Float, precision uint, ratio func(k int64) (p, q int64)) *big.Float {
	sum, term := new(big.Float).SetPrec(precision).Set(first), new(big.Float).SetPrec(precision).Set(first)
	for k := int64(1); term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(precision); k++ {
		p, q := ratio(k)
		term.Mul(term, x).Mul(term, big.NewFloat(float64(p))).Quo(term, big.NewFloat(float64(q)))
		sum.Add(sum, term)
	}
	return sum
}

// oracle computes the functions plainly from their Taylor series, at a lavish precision.
type oracle uint

func (o oracle) new() *big.Float { return new(big.Float).SetPrec(uint(o)) }

func (o oracle) expm1(x *big.Float) *big.Float {
	return taylor(x, x, uint(o), func(k int64) (int64, int64) { return 1, k + 1 })
}

func (o oracle) exp(x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return o.new().Quo(big.NewFloat(1), o.exp(o.new().Neg(x)))
	}
	return o.new().Add(o.expm1(x), big.NewFloat(1))
}

func (o oracle) sinCos(x *big.Float) (sin, cos *big.Float) {
	square := o.new().Mul(x, x)
	return taylor(x, square, uint(o), func(k int64) (int64, int64) { return -1, 2 * k * (2*k + 1) }),
		taylor(big.NewFloat(1), square, uint(o), func(k int64) (int64, int64) { return -1, 2 * k * (2*k - 1) })
}

// log corrects the guess y by a Newton step, which doubles its digits.
func (o oracle) log(x, y *big.Float) *big.Float {
	step := o.new().Quo(x, o.exp(y))
	return step.Sub(step, big.NewFloat(1)).Add(step, y)
}

// atan corrects the guess y likewise.
func (o oracle) atan(x, y *big.Float) *big.Float {
	sin, cos := o.sinCos(y)
	step := o.new().Mul(x, cos)
	step.Sub(step, sin).Quo(step, cos.Add(cos, sin.Mul(sin, x)))
	return step.Add(step, y)
}

func (o oracle) pi() *big.Float {
	half := big.NewFloat(0.5)
	return taylor(big.NewFloat(3), half, uint(o), func(k int64) (int64, int64) { return (2*k - 1) * (2*k - 1), 4 * k * (2*k + 1) })
}

func (o oracle) erf(x *big.Float) *big.Float {
	sum := taylor(x, o.new().Mul(x, x), uint(o), func(k int64) (int64, int64) { return 1 - 2*k, k * (2*k + 1) })
	return sum.Add(sum, sum).Quo(sum, o.new().Sqrt(o.pi()))
}

func TestFunctionsMatchTheirSeries(t *testing.T) {
	onEveryRung(t, checkFunctions[float64], checkFunctions[Double], checkFunctions[Multi])
}

func TestHugeAnglesKeepTheirRelativeAccuracy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		angle := (float64(rapid.Int64Range(1, 1<<45).Draw(t, "half turns")) + 1e-3) * math.Pi
		var sin, cos float64
		Float64.SinCos(&sin, &cos, &angle)
		f := Multiprecision(128)
		want := f.New()
		f.SetFloat64(want, angle)
		f.SinCos(want, f.New(), want)
		expect(t, Float64, "Sin", &sin, f.Big(want), f.Big(want), 4)
	})
}

func TestHugePowerOfANumberNextToOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y, o := Double{1, rapid.Float64Range(1, 2).Draw(t, "x") * 0x1p-60}, Double{Hi: 0x1.1p68}, oracle(400)
		want := o.log(DoubleDouble.Big(&x), o.log(DoubleDouble.Big(&x), big.NewFloat(x.Lo)))
		want = o.exp(want.Mul(want, big.NewFloat(y.Hi)))
		DoubleDouble.Pow(&x, &x, &y)
		expect(t, DoubleDouble, "Pow", &x, want, want, 4)
	})
}

func checkFunctions[T any](t *rapid.T, f Field[T]) {
	o, one := oracle(2*f.Bits()+500), big.NewFloat(1)
	x, y, z := f.New(), f.New(), f.New()
	a := draw(t, f, x, rapid.SampledFrom([]int{-2, -20, -100}).Draw(t, "least"), 6)
	check := func(name string, want *big.Float) { t.Helper(); expect(t, f, name, z, want, want, 4) }
	apply := func(function func(z, x *T)) { f.Set(z, x); function(z, z) }
	switch rapid.IntRange(0, 5).Draw(t, "function") {
	case 0:
		apply(f.Exp)
		check("Exp", o.exp(a))
		apply(f.Expm1)
		check("Expm1", o.expm1(a))
	case 1:
		f.Abs(x, x)
		apply(f.Log)
		check("Log", o.log(f.Big(x), f.Big(z)))
		apply(f.Log1p)
		check("Log1p", o.log(o.new().Add(f.Big(x), one), f.Big(z)))
	case 2:
		if rapid.Bool().Draw(t, "next to a zero") {
			f.Pi(x)
			f.MulInt(x, x, rapid.IntRange(-20, 20).Draw(t, "quarter turns"))
			f.Ldexp(x, x, -1)
		}
		sin, cos := o.sinCos(f.Big(x))
		apply(func(z, x *T) { f.SinCos(z, y, x) })
		check("Sin", sin)
		apply(func(z, x *T) { f.SinCos(y, z, x) })
		check("Cos", cos)
	case 3:
		apply(f.Atan)
		check("Atan", o.atan(a, f.Big(z)))
	case 4:
		f.Ldexp(x, x, -2)
		apply(f.Erf)
		check("Erf", o.erf(f.Big(x)))
		f.Pi(z)
		check("Pi", o.pi())
	case 5:
		a, b := draw(t, f, x, -3, 3), draw(t, f, y, -3, 6)
		n, power := rapid.IntRange(-70, 70).Draw(t, "n"), o.new().Set(one)
		for range max(n, -n) {
			power.Mul(power, a)
		}
		if n < 0 {
			power.Quo(one, power)
		}
		apply(func(z, x *T) { f.PowInt(z, x, n) })
		check("PowInt", power)
		f.Abs(x, x)
		apply(f.Log)
		log := o.log(f.Big(x), f.Big(z))
		apply(func(z, x *T) { f.Pow(z, x, y) })
		expect(t, f, "Pow", z, o.exp(log.Mul(log, b)), f.Big(z), 8)
	}
}
