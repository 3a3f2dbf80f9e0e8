package kernel

// Formula is a function of one variable, written once and run on any rung. Go
// has no generic methods, so a kernel describes its arithmetic and an Evaluator
// performs it. A Formula that is used twice is computed once.
type Formula struct {
	op          operation
	left, right *Formula
	// number is the integer operand of shift, scale, divide and power.
	number int
	terms  Truncation
}

type operation int

const (
	opVariable operation = iota
	opShift
	opScale
	opDivide
	opPower
	opAdd
	opMul
	opReciprocal
	opSqrt
	opExp
	opPositivePart
	opSeries
)

// Truncation returns enough terms of a series, rounded to bits, that for
// |t| <= radius the rest is below 2^-bits of the sum of the terms' magnitudes.
// It returns nil if the series diverges there.
type Truncation func(radius float64, bits int) []Term

// Plus returns x + n.
func (x *Formula) Plus(n int) *Formula { return &Formula{op: opShift, left: x, number: n} }

// Times returns n·x.
func (x *Formula) Times(n int) *Formula { return &Formula{op: opScale, left: x, number: n} }

// Over returns x/n.
func (x *Formula) Over(n int) *Formula { return &Formula{op: opDivide, left: x, number: n} }

// Neg returns -x.
func (x *Formula) Neg() *Formula { return x.Times(-1) }

// Pow returns x^n for n >= 0.
func (x *Formula) Pow(n int) *Formula { return &Formula{op: opPower, left: x, number: n} }

// Add returns x + y.
func (x *Formula) Add(y *Formula) *Formula { return &Formula{op: opAdd, left: x, right: y} }

// Mul returns x·y.
func (x *Formula) Mul(y *Formula) *Formula { return &Formula{op: opMul, left: x, right: y} }

// Reciprocal returns 1/x.
func (x *Formula) Reciprocal() *Formula { return &Formula{op: opReciprocal, left: x} }

// Sqrt returns √x.
func (x *Formula) Sqrt() *Formula { return &Formula{op: opSqrt, left: x} }

// Exp returns exp(x).
func (x *Formula) Exp() *Formula { return &Formula{op: opExp, left: x} }

// PositivePart returns max(0, x).
func (x *Formula) PositivePart() *Formula { return &Formula{op: opPositivePart, left: x} }

// Series returns the sum of a power series at x, with 0^0 = 1.
func (x *Formula) Series(terms Truncation) *Formula {
	return &Formula{op: opSeries, left: x, terms: terms}
}
