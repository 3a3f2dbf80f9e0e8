package expr

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// No precision proves that sqrt(2)^2 - 2 is zero. A difference counts as zero
// once it is lost in rounding at tieBits more than the constant's own scales
// call for; a constant that calls for more than maxBits is refused.
const (
	tieBits = 1024
	maxBits = 1 << 14
	// maxSize is log2 of the largest intermediate result.
	maxSize = 1 << 22
)

// ErrUndecided is wrapped where a constant's digits cancel beyond the precision ceiling.
var ErrUndecided = errors.New("too many digits cancel to decide its value")

var (
	errTooLarge = fmt.Errorf("too large: %w", arith.ErrExponentLimit)
	errTooSmall = fmt.Errorf("too small: %w", arith.ErrExponentLimit)
)

// At returns the value where the variables take the given exact values, with a
// relative error below 2^-bits. Jumps are decided exactly: step(x - 0.3) is 1 at 3/10.
func (e *Expr) At(point map[string]*big.Rat, bits int) (arith.Estimate, error) {
	constant, err := fold(e.root.substitute(func(name string) *node {
		if value, ok := point[name]; ok {
			return ratio(value)
		}
		return nil
	}))
	if err != nil {
		return arith.Estimate{}, err
	}
	return constantValue(constant, bits)
}

// constantValue returns a folded constant with a relative error below 2^-bits.
func constantValue(constant *node, bits int) (arith.Estimate, error) {
	return approximate(constant, bits+64, func(value *big.Float, log2Err float64) bool {
		return value.Sign() != 0 && log2Err < float64(value.MantExp(nil)-bits-1)
	})
}

func constantSign(constant *node) (int, error) {
	if constant.op == opRatio {
		return constant.ratio.Sign(), nil
	}
	if bounds, ok := constant.enclose(nil); ok && !bounds.Contains(0) {
		return int(math.Copysign(1, bounds.Lo)), nil
	}
	estimate, err := constantValue(constant, 8)
	if err != nil {
		return 0, err
	}
	return estimate.Value.Sign(), nil
}

func powerOfTwo(log2 float64) *big.Float {
	if log2 == exact {
		return new(big.Float)
	}
	return new(big.Float).SetMantExp(big.NewFloat(1), int(math.Ceil(log2)))
}

// approximate raises the precision of a folded constant until it is good enough.
func approximate(constant *node, bits int, enough func(value *big.Float, log2Err float64) bool) (arith.Estimate, error) {
	steps, err := newTape(constant.rewrite(stabilize), nil)
	if err != nil {
		return arith.Estimate{}, err
	}
	wanted := bits
	for settle := false; ; {
		attempt := evaluateConstant(arith.Multiprecision(bits), steps, settle)
		known := attempt.log2Err != unknown
		switch {
		case known && (attempt.log2Err == exact || enough(attempt.value, attempt.log2Err)):
			return arith.Estimate{Value: attempt.value, Err: powerOfTwo(attempt.log2Err)}, nil
		case attempt.failure != nil:
			return arith.Estimate{}, attempt.failure
		case settle && known && attempt.value.Sign() != 0 && attempt.log2Err < float64(attempt.value.MantExp(nil)-wanted):
			// The value lies on the very boundary that the caller asks about.
			return arith.Estimate{Value: attempt.value, Err: powerOfTwo(attempt.log2Err)}, nil
		case settle || bits >= maxBits+wanted:
			return arith.Estimate{}, fmt.Errorf("%s: %w", constant.brief(), ErrUndecided)
		}
		ceiling := wanted + tieBits + 4*int(min(attempt.spread, maxBits))
		settle = 4*bits >= ceiling && ceiling <= maxBits+wanted
		if bits = min(4*bits, maxBits+wanted); settle {
			bits = ceiling
		}
	}
}

type attempt struct {
	value   *big.Float
	log2Err float64
	// spread is log2 of the greatest ratio between 1 and an intermediate result.
	spread float64
	// failure is set where no precision can help.
	failure error
}

// evaluateConstant runs a tape without variables. With settle, whatever is lost
// in rounding is taken as exactly zero, or as exactly on a jump.
func evaluateConstant[T any](field arith.Field[T], steps tape, settle bool) attempt {
	p := allocateProgram(field, steps, 0)
	result := attempt{log2Err: unknown}
	for i, step := range steps {
		p.execute(i)
		if p.bound(i); settle {
			p.settle(i)
		}
		own := p.bounds[i]
		if own.size > maxSize {
			result.failure = p.diagnose(i, settle)
			return result
		}
		if own.size > own.err+2 {
			result.spread = max(result.spread, math.Abs(own.size))
		}
		if step.op == opRatio {
			result.spread = max(result.spread, bitLength(step.source.ratio)/2)
		}
	}
	last := len(steps) - 1
	result.value, result.log2Err = field.Big(&p.values[last]), p.bounds[last].err
	if result.value.Sign() == 0 && result.log2Err != exact && result.log2Err < -maxSize {
		result.failure = fmt.Errorf("%s is %w", steps[last].source.brief(), errTooSmall)
	}
	return result
}

func (p *Program[T]) settle(i int) {
	step, own := &p.tape[i], &p.bounds[i]
	switch {
	case step.op == opFloor && own.err != exact && p.bounds[step.left].err < -tieBits/2:
		p.nearestInteger(&p.values[i], &p.values[step.left])
		*own = bound{Log2Abs(p.field, &p.values[i]), exact}
	case step.op == opTan && own.err == unknown && p.bounds[step.left].err < -tieBits/2:
		own.size = unknown
	case own.size <= own.err && own.err < -tieBits/2 && own.err > -maxSize:
		p.field.SetInt(&p.values[i], 0)
		*own = bound{exact, exact}
	}
}

// diagnose explains a register that is huge or not finite, unless more precision may mend it.
func (p *Program[T]) diagnose(i int, final bool) error {
	step := &p.tape[i]
	x, y := p.bounds[step.left], p.bounds[step.right]
	negativeBase := step.op == opPow && p.field.Sign(&p.values[step.left]) < 0
	if !final && (x.err > x.size-2 || y.err > y.size-2 || negativeBase) {
		return nil
	}
	outsideDomain := step.op == opSqrt || step.op.isLog() || step.op == opLog1p || step.op == opTan
	if outsideDomain || negativeBase && y.size < 20 || x.size == exact || y.size == exact {
		return fmt.Errorf("%s is %w", step.source.brief(), ErrUndefined)
	}
	return fmt.Errorf("%s is %w", step.source.brief(), errTooLarge)
}
