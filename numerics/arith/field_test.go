package arith

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/cpu/cputest"
)

// onEveryRung runs a generic test on each instruction set and rung, and on several lengths of the last.
func onEveryRung(t *testing.T, low func(*rapid.T, Field[float64]), middle func(*rapid.T, Field[Double]), high func(*rapid.T, Field[Multi])) {
	cputest.Each(t, func(t *testing.T) {
		t.Run("float64", rapid.MakeCheck(func(t *rapid.T) { low(t, Float64) }))
		t.Run("double-double", rapid.MakeCheck(func(t *rapid.T) { middle(t, DoubleDouble) }))
		for _, limbs := range [][2]int{{2, 4}, {5, 9}, {10, 48}} {
			t.Run(fmt.Sprintf("%d to %d limbs", limbs[0], limbs[1]), rapid.MakeCheck(func(t *rapid.T) {
				high(t, Multiprecision(64*rapid.IntRange(limbs[0], limbs[1]).Draw(t, "limbs")))
			}))
		}
	})
}

func onEverySet(t *testing.T, test func(*rapid.T)) { cputest.Each(t, rapid.MakeCheck(test)) }

// awkwardLimb favours the patterns that make carries run and quotient digits overshoot.
var awkwardLimb = rapid.OneOf(rapid.SampledFrom([]uint64{0, 1, 1 << 63, 1<<63 - 1, 1<<64 - 1, 1<<64 - 2}),
	rapid.Map(rapid.Uint64(), func(x uint64) uint64 { return x * 0x9e3779b97f4a7c15 }))

// draw sets z to a number with an exponent between low and high, and returns it exactly.
func draw[T any](t *rapid.T, f Field[T], z *T, low, high int) *big.Float {
	limbs := (f.Bits() + 63) / 64
	x := Multi{
		limbs: rapid.SliceOfN(awkwardLimb, limbs, limbs).Draw(t, "limbs"),
		exp:   rapid.IntRange(low, high).Draw(t, "exp"),
		sign:  rapid.SampledFrom([]int{1, -1}).Draw(t, "sign"),
	}
	x.limbs[limbs-1] |= 1 << 63
	f.SetBig(z, new(multiField).Big(&x))
	return f.Big(z)
}

func exactly[T any](f Field[T]) *big.Float { return new(big.Float).SetPrec(uint(6*f.Bits() + 1200)) }

// expect fails unless got is within units·2^-Bits·|scale| of want.
func expect[T any](t *rapid.T, f Field[T], name string, got *T, want, scale *big.Float, units float64) {
	t.Helper()
	difference := exactly(f).Sub(f.Big(got), want)
	if difference.Sign() == 0 {
		return
	}
	if off := math.Exp2(BigLog2(difference) - BigLog2(scale) + float64(f.Bits())); !(off <= units*1.000001) {
		t.Fatalf("%s at %d bits is off by %.3g units: got %.40g, want %.40g", name, f.Bits(), off, f.Big(got), want)
	}
}

func TestScalarsMatchMathBig(t *testing.T) {
	onEveryRung(t, checkScalars[float64], checkScalars[Double], checkScalars[Multi])
}

func checkScalars[T any](t *rapid.T, f Field[T]) {
	x, y, z := f.New(), f.New(), f.New()
	spread := rapid.SampledFrom([]int{0, 2, 70, 300}).Draw(t, "spread")
	a, b := draw(t, f, x, -spread, spread), draw(t, f, y, -spread, spread)
	n := rapid.IntRange(-1<<52, 1<<52).Filter(func(n int) bool { return n != 0 }).Draw(t, "n")
	whole := new(big.Float).SetInt64(int64(n))
	check := func(name string, operation func(), want *big.Float) {
		f.Set(z, x) // the result overwrites an operand
		operation()
		expect(t, f, name, z, want, want, 1)
	}
	check("Add", func() { f.Add(z, z, y) }, exactly(f).Add(a, b))
	check("Sub", func() { f.Sub(z, y, z) }, exactly(f).Sub(b, a))
	check("Mul", func() { f.Mul(z, z, y) }, exactly(f).Mul(a, b))
	check("square", func() { f.Mul(z, z, z) }, exactly(f).Mul(a, a))
	check("Quo", func() { f.Quo(z, y, z) }, exactly(f).Quo(b, a))
	check("MulInt", func() { f.MulInt(z, z, n) }, exactly(f).Mul(a, whole))
	check("QuoInt", func() { f.QuoInt(z, z, n) }, exactly(f).Quo(a, whole))
	check("Sqrt", func() { f.Abs(z, z); f.Sqrt(z, z) }, exactly(f).Sqrt(exactly(f).Abs(a)))
	check("Ldexp", func() { f.Ldexp(z, z, n%100) }, exactly(f).SetMantExp(a, n%100))
	floor, accuracy := a.Int(nil)
	if accuracy == big.Above {
		floor.Sub(floor, big.NewInt(1))
	}
	check("Floor", func() { f.Floor(z, z) }, exactly(f).SetInt(floor))
	decimal := NewDecimal(int64(n), rapid.IntRange(-60, 60).Draw(t, "tens"))
	check("SetDecimal", func() { f.SetDecimal(z, decimal) }, exactly(f).SetRat(decimal.Rat()))
	check("SetRat", func() { f.SetRat(z, decimal.Rat()) }, exactly(f).SetRat(decimal.Rat()))
	if want, _ := a.Float64(); f.Float64(x) != want && f.Bits() != DoubleBits {
		t.Fatalf("Float64 = %v, want %v", f.Float64(x), want)
	}
	if f.Cmp(x, y) != a.Cmp(b) || f.CmpAbs(x, y) != exactly(f).Abs(a).Cmp(exactly(f).Abs(b)) || f.Sign(x) != a.Sign() {
		t.Fatalf("%v and %v compare wrongly", a, b)
	}
}

func TestVectorsMatchMathBig(t *testing.T) {
	onEveryRung(t, checkVectors[float64], checkVectors[Double], checkVectors[Multi])
}

func checkVectors[T any](t *rapid.T, f Field[T]) {
	n, spread := rapid.IntRange(0, 100).Draw(t, "n"), rapid.SampledFrom([]int{0, 3, 70, 300}).Draw(t, "spread")
	if f.Bits() > DoubleBits && spread == 300 {
		spread = f.Bits()
	}
	x, y, z, c := f.Vector(n), f.Vector(n), f.New(), f.New()
	constant := draw(t, f, c, -spread, spread)
	dot, size, norm := exactly(f), exactly(f), exactly(f)
	for i := range n {
		if rapid.IntRange(0, 9).Draw(t, "zero") != 9 {
			draw(t, f, &x[i], -spread, spread)
		}
		term := exactly(f).Mul(f.Big(&x[i]), draw(t, f, &y[i], -spread, spread))
		dot.Add(dot, term)
		size.Add(size, term.Abs(term))
		norm.Add(norm, term.Abs(f.Big(&x[i])))
	}
	f.Dot(z, x, y)
	expect(t, f, "Dot", z, dot, size, float64(n))
	f.Set(z, c)
	f.SubDot(z, z, y, x)
	expect(t, f, "SubDot", z, dot.Sub(constant, dot), size.Add(size, exactly(f).Abs(constant)), float64(n+1))
	f.SumAbs(z, x)
	expect(t, f, "SumAbs", z, norm, norm, float64(n))

	sums, scaled, products, u, v := CloneVector(f, y), CloneVector(f, x), CloneVector(f, x), CloneVector(f, x), CloneVector(f, y)
	f.AddScaled(sums, c, x)
	f.Scale(scaled, c, scaled)
	f.MulEach(products, products, y)
	arguments := f.Vector(n)
	for i := range arguments {
		draw(t, f, &arguments[i], -12, 9)
	}
	exponentials := CloneVector(f, arguments)
	f.ExpEach(exponentials, exponentials)
	wide := Multiprecision(f.Bits() + 64)
	for i, want := range Convert(wide, f, arguments) {
		wide.Exp(&want, &want)
		expect(t, f, "ExpEach", &exponentials[i], wide.Big(&want), wide.Big(&want), 4)
	}
	f.SetInt(z, 1)
	f.Rotate(u, v, z, c)
	for i := range n {
		a, b := f.Big(&x[i]), f.Big(&y[i])
		ca, cb, ab := exactly(f).Mul(constant, a), exactly(f).Mul(constant, b), exactly(f).Mul(a, b)
		expect(t, f, "AddScaled", &sums[i], exactly(f).Add(b, ca), sumAbs(b, ca), 2)
		expect(t, f, "Scale", &scaled[i], ca, ca, 1)
		expect(t, f, "MulEach", &products[i], ab, ab, 1)
		expect(t, f, "Rotate x", &u[i], exactly(f).Add(a, cb), sumAbs(a, cb), 2)
		expect(t, f, "Rotate y", &v[i], exactly(f).Sub(b, ca), sumAbs(b, ca), 2)
	}
}

func sumAbs(a, b *big.Float) *big.Float { return bound().Add(magnitude(a), magnitude(b)) }
