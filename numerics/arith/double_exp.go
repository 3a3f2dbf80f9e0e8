package arith

import (
	"math"
	"sync"
)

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
