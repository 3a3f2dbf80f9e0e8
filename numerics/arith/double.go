package arith

import "math"

// Double is a number of the double-double rung: the unevaluated sum Hi + Lo,
// where Hi is that sum rounded to float64. It has float64's range, and loses
// precision below about 1e-290. The error bounds of its operations are those of
// Joldes, Muller and Popescu (2017).
type Double struct{ Hi, Lo float64 }

// The float64 conversions around products below keep the compiler from fusing
// them into a later sum, which would break the error terms.

// twoSum returns a + b exactly.
func twoSum(a, b float64) Double {
	sum := a + b
	part := sum - a
	return Double{sum, (a - (sum - part)) + (b - part)}
}

// quickSum returns a + b exactly, for |a| >= |b|.
func quickSum(a, b float64) Double {
	sum := a + b
	return Double{sum, b - (sum - a)}
}

// twoProduct returns a·b exactly.
func twoProduct(a, b float64) Double {
	product := float64(a * b)
	return Double{product, math.FMA(a, b, -product)}
}

// Add returns x + y.
func (x Double) Add(y Double) Double {
	high, low := twoSum(x.Hi, y.Hi), twoSum(x.Lo, y.Lo)
	high = quickSum(high.Hi, high.Lo+low.Hi)
	return quickSum(high.Hi, high.Lo+low.Lo)
}

// Sub returns x - y.
func (x Double) Sub(y Double) Double { return x.Add(y.Neg()) }

// Neg returns -x.
func (x Double) Neg() Double { return Double{-x.Hi, -x.Lo} }

// Abs returns |x|.
func (x Double) Abs() Double {
	if x.Hi < 0 {
		return x.Neg()
	}
	return x
}

// Mul returns x·y.
func (x Double) Mul(y Double) Double {
	product := float64(x.Hi * y.Hi)
	return quickSum(product, math.FMA(x.Hi, y.Hi, -product)+math.FMA(x.Lo, y.Hi, float64(x.Hi*y.Lo)))
}

// Quo returns x/y.
func (x Double) Quo(y Double) Double {
	quotient := x.Hi / y.Hi
	rest := math.FMA(-quotient, y.Hi, x.Hi) + math.FMA(-quotient, y.Lo, x.Lo)
	return quickSum(quotient, rest/y.Hi)
}

// Sqrt returns the square root of x.
func (x Double) Sqrt() Double {
	root := math.Sqrt(x.Hi)
	if root == 0 {
		return Double{}
	}
	return quickSum(root, (math.FMA(-root, root, x.Hi)+x.Lo)/(2*root))
}

func (x Double) ldexp(exp int) Double { return Double{ldexp(x.Hi, exp), ldexp(x.Lo, exp)} }

func doubleOfInt(n int) Double { return quickSum(float64(n&^(1<<32-1)), float64(n&(1<<32-1))) }
