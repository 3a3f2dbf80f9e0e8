package arith

import (
	"math"
	"sync"
)

var smallMultiFields = sync.Pool{New: func() any { return &multiField{limbs: 2} }}

// viaMulti applies a function of the multiprecision rung to x.
func viaMulti(x Double, function func(f *multiField, z, x *Multi)) Double {
	f := smallMultiFields.Get().(*multiField)
	defer smallMultiFields.Put(f)
	defer f.release(f.used)
	z := f.temp(2)
	function(f, z, f.tempDouble(x))
	return f.double(z)
}

// tempDouble returns a temporary that holds x exactly.
func (f *multiField) tempDouble(x Double) *Multi {
	high, low := f.temp(2), f.temp(2)
	f.SetFloat64(high, x.Hi)
	f.SetFloat64(low, x.Lo)
	if high.sign != 0 && low.sign != 0 {
		sum := f.temp(max(2, (high.exp-low.exp+54+63)/64))
		f.Add(sum, high, low)
		return sum
	}
	f.Add(high, high, low)
	return high
}

func (f *multiField) double(x *Multi) Double {
	high := f.Float64(x)
	if !finite(high) {
		return Double{Hi: high}
	}
	defer f.release(f.used)
	rest := f.temp(2)
	f.SetFloat64(rest, high)
	f.Sub(rest, x, rest)
	return quickSum(high, f.Float64(rest))
}

// expSteps is the number of parts into which exp divides ln 2.
const expSteps = 1024

// powersOfTwo lists 2^(j/expSteps) for j from 0 to expSteps-1.
var powersOfTwo = sync.OnceValue(func() []Double {
	f := &multiField{limbs: 2}
	powers, power, ratio := make([]Double, expSteps), f.New(), f.New()
	f.SetInt(power, 1)
	f.SetInt(ratio, 2)
	for steps := 1; steps < expSteps; steps *= 2 {
		f.Sqrt(ratio, ratio)
	}
	for j := range powers {
		powers[j] = f.double(power)
		f.Mul(power, power, ratio)
	}
	return powers
})

// expParts returns k and e^r - 1, where x = k·ln(2)/expSteps + r, for |x| < 750.
func (x Double) expParts() (k int, expm1 Double) {
	const (
		ln2High, ln2Middle = 0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56
		sixth              = 0x1.5555555555555p-3
	)
	whole := math.RoundToEven(x.Hi * (expSteps * math.Log2E))
	middle := twoProduct(whole, -ln2Middle/expSteps)
	small := twoSum(x.Lo, middle.Hi)
	r := twoSum(math.FMA(whole, -ln2High/expSteps, x.Hi), small.Hi)
	r.Lo += small.Lo + math.FMA(whole, -(math.Ln2-ln2High-ln2Middle)/expSteps, middle.Lo)

	// From r⁴ on, the terms of Taylor's series are small enough for float64.
	series := quickSum(sixth, float64(r.Hi*(1.0/24+r.Hi*(1.0/120+r.Hi*(1.0/720+r.Hi*(1.0/5040))))))
	series.Lo += 1.0/6 - sixth
	series = series.horner(r.Hi, 0.5).horner(r.Hi, 1).horner(r.Hi, 0)
	series.Lo += math.FMA(r.Lo, series.Hi, r.Lo)
	return int(whole), series
}

// horner returns x·r + c, not normalised, where c is 0 or dominates.
func (x Double) horner(r, c float64) Double {
	product := twoProduct(x.Hi, r)
	sum := quickSum(c, product.Hi)
	return Double{sum.Hi, sum.Lo + math.FMA(x.Lo, r, product.Lo)}
}

func (x Double) exp() Double {
	if !(math.Abs(x.Hi) < 750) {
		return Double{Hi: math.Exp(x.Hi)}
	}
	k, expm1 := x.expParts()
	power := powersOfTwo()[k&(expSteps-1)]
	change := power.Mul(expm1)
	sum := quickSum(power.Hi, change.Hi)
	return quickSum(sum.Hi, sum.Lo+(power.Lo+change.Lo)).ldexp((k &^ (expSteps - 1)) / expSteps)
}

func (x Double) expm1() Double {
	if math.Abs(x.Hi) < 0.5 {
		return viaMulti(x, (*multiField).Expm1)
	}
	return x.exp().Sub(Double{Hi: 1})
}

// log corrects float64's logarithm by the series in x·e^-guess - 1.
func (x Double) log() Double {
	guess := math.Log(x.Hi)
	if size := math.Abs(guess); !(size > 0.4 && size < 600) {
		return viaMulti(x, (*multiField).Log)
	}
	rest := x.Mul(Double{Hi: -guess}.exp()).Sub(Double{Hi: 1})
	rest.Lo -= rest.Hi * rest.Hi / 2
	return rest.Add(Double{Hi: guess})
}

func (x Double) sinCos() (sin, cos Double) {
	sin = viaMulti(x, func(f *multiField, z, x *Multi) {
		c := f.temp(2)
		f.SinCos(z, c, x)
		cos = f.double(c)
	})
	return sin, cos
}

func (x Double) powInt(n int) Double {
	if n == 2 {
		return x.Mul(x)
	}
	return viaMulti(x, func(f *multiField, z, x *Multi) { f.PowInt(z, x, n) })
}

func (x Double) pow(y Double) Double {
	return viaMulti(x, func(f *multiField, z, x *Multi) { f.Pow(z, x, f.tempDouble(y)) })
}
