package arith

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// cancelling computes sqrt(n² + 1) - n for n = 10^tens, which loses 2·tens digits.
func cancelling[T any](ctx context.Context, f Field[T], tens int) ([]*big.Float, error) {
	defer Phase(ctx, "subtract", f.Bits())()
	n, z := f.New(), f.New()
	f.SetDecimal(n, NewDecimal(1, tens))
	f.SetInt(z, 1)
	square := f.New()
	f.Mul(square, n, n)
	f.Add(z, z, square)
	f.Sqrt(z, z)
	f.Sub(z, z, n)
	return []*big.Float{f.Big(z)}, nil
}

func compareCancelling(ctx context.Context, tens, digits int) ([]Estimate, error) {
	rungs := Rungs[int, []*big.Float]{Float64: cancelling[float64], Double: cancelling[Double], Multi: cancelling[Multi]}
	return Compare(ctx, Float64Bits, digits, func(bits int) ([]*big.Float, error) { return rungs.At(ctx, bits, tens) })
}

func ExampleCompare() {
	for _, tens := range []int{1, 20, 400} {
		estimates, err := compareCancelling(context.Background(), tens, 8)
		fmt.Println(estimates[0].Format(8), err)
	}
	// Output:
	// 4.9875621e-02 <nil>
	// 5.0000000e-21 <nil>
	// 5.0000000e-401 <nil>
}

func TestEasyProblemsStayOnTheLowRungs(t *testing.T) {
	var seen []int
	ctx := WithObserver(t.Context(), func(_ context.Context, _ string, bits int) func() {
		return func() { seen = append(seen, bits) }
	})
	if _, err := compareCancelling(ctx, 1, 8); err != nil || !slices.Equal(seen, []int{Float64Bits, DoubleBits}) {
		t.Errorf("ran at %v bits: %v", seen, err)
	}
}

func TestTheLadderEnds(t *testing.T) {
	if estimates, err := compareCancelling(t.Context(), 3000, 8); !errors.Is(err, ErrCeiling) || estimates[0].Digits() > 0 {
		t.Errorf("past the ceiling: %v, %v", estimates, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	estimates, err := Climb(ctx, Float64Bits, 30, func(bits int) ([]Estimate, error) {
		if bits == Float64Bits {
			return nil, ErrPrecision
		}
		cancel()
		return []Estimate{Relative(2, 1e-5)}, nil
	})
	if !errors.Is(err, context.Canceled) || estimates[0].Digits() != 5 {
		t.Errorf("after cancellation: %v, %v", estimates, err)
	}
}

func TestConvertKeepsEveryBitThatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wide := Multiprecision(512)
		x := wide.Vector(1)
		want := draw(t, wide, &x[0], -500, 500)
		doubles := Convert(DoubleDouble, wide, x)
		expect(t, DoubleDouble, "to double-double", &doubles[0], want, want, 0.1)
		expect(t, Float64, "to float64", &Convert(Float64, wide, x)[0], want, want, 1)
		expect(t, wide, "from double-double", &Convert(wide, DoubleDouble, doubles)[0], DoubleDouble.Big(&doubles[0]), want, 1)
		narrow := Multiprecision(192)
		expect(t, narrow, "to fewer limbs", &Convert(narrow, wide, x)[0], want, want, 1)
	})
}

func TestEdgesOfEveryRung(t *testing.T) {
	checkEdges(t, Float64)
	checkEdges(t, DoubleDouble)
	checkEdges(t, Multiprecision(192))
	checkEdges(t, Multiprecision(2048))
}

func checkEdges[T any](t *testing.T, f Field[T]) {
	z, undefined := f.New(), math.NaN()
	number := func(x float64) *T {
		z := f.New()
		f.SetFloat64(z, x)
		return z
	}
	check := func(name string, want float64, operands ...float64) {
		if f.Finite(z) == math.IsNaN(want) || f.Finite(z) && f.Cmp(z, number(want)) != 0 {
			t.Errorf("%s%v at %d bits is %v, want %v", name, operands, f.Bits(), f.Float64(z), want)
		}
	}
	dot := func(z, x, y *T) { f.Dot(z, slices.Repeat([]T{*x}, 40), slices.Repeat([]T{*y}, 40)) }
	unary := func(function func(z, x *T)) func(z, x, _ *T) { return func(z, x, _ *T) { function(z, x) } }
	for _, c := range []struct {
		name     string
		function func(z, x, y *T)
		// Each case holds x, y and the exact result.
		cases [][3]float64
	}{
		{"Sub", f.Sub, [][3]float64{{0.1, 0.1, 0}, {0, 2, -2}, {0, undefined, undefined}}},
		{"Mul", f.Mul, [][3]float64{{0, 3, 0}, {0, undefined, undefined}}},
		{"Quo", f.Quo, [][3]float64{{21, 7, 3}, {1, 0, undefined}, {0, 0, undefined}, {0, 5, 0}}},
		{"Dot", dot, [][3]float64{{3, -5, -600}, {0, 1, 0}, {0, undefined, undefined}}},
		{"Sqrt", unary(f.Sqrt), [][3]float64{{0, 0, 0}, {49, 0, 7}, {-1, 0, undefined}}},
		{"Exp", unary(f.Exp), [][3]float64{{0, 0, 1}, {-1e300, 0, 0}, {1e300, 0, undefined}, {undefined, 0, undefined}}},
		{"Expm1", unary(f.Expm1), [][3]float64{{0, 0, 0}, {-1e300, 0, -1}}},
		{"Log", unary(f.Log), [][3]float64{{1, 0, 0}, {0, 0, undefined}, {-1, 0, undefined}}},
		{"Log1p", unary(f.Log1p), [][3]float64{{0, 0, 0}, {-1, 0, undefined}}},
		{"Cos", func(z, x, y *T) { f.SinCos(y, z, x) }, [][3]float64{{0, 0, 1}, {undefined, 0, undefined}}},
		{"Atan", unary(f.Atan), [][3]float64{{0, 0, 0}, {undefined, 0, undefined}}},
		{"Erf", unary(f.Erf), [][3]float64{{0, 0, 0}, {-1e300, 0, -1}, {undefined, 0, undefined}}},
		{"Pow", f.Pow, [][3]float64{{0, 0, 1}, {0, 2.5, 0}, {0, -1, undefined}, {-2, 5, -32}, {-2, 0.5, undefined}, {-1, 1e15 + 1, -1},
			{4, 1.5, 8}, {0.5, 1e300, 0}, {2, 1e300, undefined}, {1, 1e300, 1}, {1e-300, 1e9, 0}}},
		{"PowInt", func(z, x, y *T) { f.PowInt(z, x, int(f.Float64(y))) }, [][3]float64{{0, 0, 1}, {2, -3, 0.125}, {0, 3, 0}, {0, -2, undefined}, {0x1p600, 1, 0x1p600}}},
	} {
		for _, values := range c.cases {
			c.function(z, number(values[0]), number(values[1]))
			check(c.name, values[2], values[0], values[1])
		}
	}
}

func TestCompensatedDot(t *testing.T) {
	onEverySet(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.Float64Range(-1, 1), 0, 70).Draw(t, "x")
		x = slices.Repeat(x, rapid.SampledFrom([]int{1, 50}).Draw(t, "copies"))
		y, want := slices.Clone(x), exactly(DoubleDouble)
		slices.Reverse(y)
		for i := range x {
			want.Add(want, exactly(DoubleDouble).Mul(big.NewFloat(x[i]), big.NewFloat(y[i])))
		}
		got := CompensatedDot(x, y)
		expect(t, DoubleDouble, "CompensatedDot", &got, want, big.NewFloat(float64(len(x))), float64(len(x)))
	})
}

// Long sums of large, equal terms are the worst case for columns that carry late.
func TestLongSumsDoNotOverflow(t *testing.T) {
	onEverySet(t, func(t *rapid.T) {
		f := Multiprecision(rapid.SampledFrom([]int{192, 384, 1024, 2560}).Draw(t, "bits"))
		x, y, n := f.New(), f.New(), rapid.IntRange(1, 300).Draw(t, "n")
		for i := range x.limbs {
			x.limbs[i] = math.MaxUint64
		}
		x.exp, x.sign = 0, 1
		f.MulInt(y, x, rapid.SampledFrom([]int{1, -1}).Draw(t, "sign"))
		want := exactly(f).Mul(f.Big(x), f.Big(y))
		want.Mul(want, big.NewFloat(float64(n)))
		f.Dot(y, slices.Repeat([]Multi{*x}, n), slices.Repeat([]Multi{*y}, n))
		expect(t, f, "Dot", y, want, want, 2)
	})
}

func TestFunctionsAtTheCeiling(t *testing.T) {
	f := Multiprecision(MaxBits)
	x, y, z := f.New(), f.New(), f.New()
	f.SetDecimal(x, MustDecimal("0.7"))
	agrees := func(name string) {
		if f.Sub(z, z, x); Log2(f, z) > 4-MaxBits {
			t.Errorf("%s is off by 2^%.0f", name, Log2(f, z))
		}
	}
	f.Exp(z, x)
	f.Log(z, z)
	agrees("log(exp x)")
	f.SinCos(z, y, x)
	f.Quo(z, z, y)
	f.Atan(z, z)
	agrees("atan(tan x)")
	f.Sqrt(z, x)
	f.Mul(z, z, z)
	agrees("sqrt(x)²")
}
