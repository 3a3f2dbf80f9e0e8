package quad

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// samplerSlack is how many of its rung's bits a Sampler lets an expression lose
// before it turns to a higher precision.
const samplerSlack = 10

// Sampler evaluates a target on one rung, to nearly that rung's precision
// relative to the target's size, however much the expression cancels. Like its
// Field, it serves one goroutine.
type Sampler[T any] struct {
	target  *Target
	field   arith.Field[T]
	program *expr.Program[T]
	// wide has more bits and a far wider range of exponents.
	wide      *expr.Program[arith.Multi]
	wideField arith.Field[arith.Multi]
	widePoint []arith.Multi
	log2Err   float64
}

// NewSampler returns a Sampler of the target.
func NewSampler[T any](field arith.Field[T], target *Target) *Sampler[T] {
	program, _ := expr.Compile(field, target.expr, target.variables) // NewTarget has compiled it once
	return &Sampler[T]{target: target, field: field, program: program}
}

// Log2Error returns log2 of a bound on the absolute error of the last value.
func (s *Sampler[T]) Log2Error() float64 { return s.log2Err }

func (s *Sampler[T]) accurate(log2Size float64) bool {
	return s.log2Err < math.Inf(1) && s.log2Err <= max(log2Size, s.target.log2Scale)+samplerSlack-float64(s.field.Bits())
}

// Eval sets z to the value at x, or the limit if there is no value. The error is
// [arith.ErrPrecision] if the value is too large for the rung.
func (s *Sampler[T]) Eval(z *T, x []T) error {
	s.program.Eval(z, x)
	if s.log2Err = s.program.Log2Error(); s.accurate(expr.Log2Abs(s.field, z)) {
		return nil
	}
	if s.wide == nil {
		s.wideField = arith.Multiprecision(s.field.Bits() + 64)
		s.wide, _ = expr.Compile(s.wideField, s.target.expr, s.target.variables)
		s.widePoint = s.wideField.Vector(len(x) + 1)
	}
	point, value := s.widePoint[:len(x)], &s.widePoint[len(x)]
	arith.ConvertInto(s.wideField, point, s.field, x)
	s.wide.Eval(value, point)
	// Far below the smallest float64, a value is as good as zero to every caller.
	const negligible = -1 << 20
	if s.log2Err = s.wide.Log2Error(); s.accurate(expr.Log2Abs(s.wideField, value)) || s.log2Err < negligible {
		return s.store(z, s.wideField.Big(value))
	}
	exact := make([]*big.Rat, len(x))
	for i := range x {
		if exact[i], _ = s.field.Big(&x[i]).Rat(nil); exact[i] == nil {
			return arith.ErrPrecision
		}
		// A point that was rounded on its way to the rung may have left the box.
		if lo := s.target.box.Lo.Rat(); exact[i].Cmp(lo) < 0 {
			exact[i] = lo
		} else if hi := s.target.box.Hi.Rat(); exact[i].Cmp(hi) > 0 {
			exact[i] = hi
		}
	}
	return s.Exact(z, exact)
}

// Exact is Eval at an exact point, where it decides jumps exactly: step(x - 0.3) is 1 at 3/10.
func (s *Sampler[T]) Exact(z *T, x []*big.Rat) error {
	value, err := s.target.At(x, s.field.Bits()+2)
	if err != nil {
		return err
	}
	if s.log2Err = math.Inf(-1); !value.IsExact() {
		s.log2Err = arith.BigLog2(value.Err)
	}
	return s.store(z, value.Value)
}

func (s *Sampler[T]) store(z *T, value *big.Float) error {
	if s.field.SetBig(z, value); !s.field.Finite(z) {
		return arith.ErrPrecision
	}
	size := arith.BigLog2(value)
	switch {
	case size < -900 && s.field.Bits() <= arith.DoubleBits:
		s.log2Err = max(s.log2Err, min(size, -1000)) + 1
	case s.field.Big(z).Cmp(value) != 0:
		s.log2Err = max(s.log2Err, size-float64(s.field.Bits())) + 1
	}
	return nil
}
