package expr

import (
	"errors"
	"fmt"
	"math"
	"math/big"
)

// ErrUndefined is wrapped by the errors of operations such as 1/0 and log(-1).
var ErrUndefined = errors.New("undefined")

// foldBudget bounds the work of exact arithmetic on one expression, counted as
// the sum of the squared bit lengths of the results. What lies beyond it is left
// to floating point.
const foldBudget = 1 << 39

// folder replaces each rational subexpression by its exact value.
type folder struct {
	spent float64
	err   error
}

func fold(n *node) (*node, error) {
	var f folder
	return n.rewrite(f.fold), f.err
}

func (f *folder) afford(bits float64) bool {
	if f.spent+bits*bits > foldBudget {
		return false
	}
	f.spent += bits * bits
	return true
}

func bitLength(x *big.Rat) float64 { return float64(x.Num().BitLen() + x.Denom().BitLen()) }

func (f *folder) fold(n *node) *node {
	switch {
	case n.op == opNumber && (n.number.Sign() == 0 || f.afford(math.Abs(n.number.Log10()))):
		return ratio(n.number.Rat())
	case n.left == nil || f.err != nil:
		return n
	case n.left.infinity() != 0 || n.right.infinity() != 0:
		return f.foldInfinite(n)
	}
	var x, y *big.Rat
	if x = n.left.ratio; n.right != nil {
		y = n.right.ratio
	}
	if reason := n.op.undefinedAt(x, y); reason != "" {
		f.err = fmt.Errorf("%s is %w: %s", n.brief(), ErrUndefined, reason)
		return n
	}
	var value *big.Rat
	switch {
	case n.right == nil && x != nil:
		value = foldUnary(n.op, x)
	case x == nil || y == nil:
	case n.op == opPow:
		value = f.power(x, y)
	case f.afford(bitLength(x) + bitLength(y)):
		value = foldBinary(n.op, x, y)
	}
	if value == nil {
		return n
	}
	return ratio(value)
}

// brief returns the node's text, cut to suit a message.
func (n *node) brief() string {
	const longest = 60
	text := []rune(n.String())
	if len(text) > longest {
		return string(text[:longest]) + "..."
	}
	return string(text)
}

// undefinedAt says why op has no value, if its exact operands (nil if not known) show that.
func (op operation) undefinedAt(x, y *big.Rat) string {
	switch {
	case op == opDiv && y != nil && y.Sign() == 0, op == opPow && x != nil && y != nil && x.Sign() == 0 && y.Sign() < 0:
		return "it divides by zero"
	case x == nil:
		return ""
	case op == opSqrt && x.Sign() < 0:
		return "a square root needs a number that is not negative"
	case (op == opLog || op == opLog10 || op == opLog2) && x.Sign() <= 0:
		return "a logarithm needs a positive number"
	case op == opPow && y != nil && x.Sign() < 0 && !y.IsInt():
		return "a negative number takes only integer powers"
	}
	return ""
}

var ratOne = big.NewRat(1, 1)

// foldUnary returns nil where the value is not rational.
func foldUnary(op operation, x *big.Rat) *big.Rat {
	switch op {
	case opNeg:
		return new(big.Rat).Neg(x)
	case opAbs:
		return new(big.Rat).Abs(x)
	case opFloor:
		return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom()))
	case opSign, opStep:
		return big.NewRat(int64(op.applyFloat(float64(x.Sign()), 0)), 1)
	case opSqrt:
		return exactRoot(x, 2)
	case opLog10:
		return exactLog(x, 10)
	case opLog2:
		return exactLog(x, 2)
	case opLog:
		if x.Cmp(ratOne) == 0 {
			return new(big.Rat)
		}
		return nil
	}
	if x.Sign() == 0 {
		return big.NewRat(int64(op.applyFloat(0, 0)), 1)
	}
	return nil
}

func foldBinary(op operation, x, y *big.Rat) *big.Rat {
	switch op {
	case opAdd:
		return new(big.Rat).Add(x, y)
	case opSub:
		return new(big.Rat).Sub(x, y)
	case opMul:
		return new(big.Rat).Mul(x, y)
	case opDiv:
		return new(big.Rat).Quo(x, y)
	}
	if (x.Cmp(y) < 0) == (op == opMin) {
		return x
	}
	return y
}

func (f *folder) power(base, exponent *big.Rat) *big.Rat {
	switch {
	case exponent.Sign() == 0:
		return ratOne
	case base.Sign() == 0:
		return base
	case base.IsInt() && base.Num().BitLen() == 1: // 1 or -1
		if exponent.Num().Bit(0) == 0 {
			return ratOne
		}
		return base
	case exponent.Num().BitLen() > 30 || exponent.Denom().BitLen() > 10:
		return nil
	}
	if base = exactRoot(base, exponent.Denom().Int64()); base == nil {
		return nil
	}
	count := new(big.Int).Abs(exponent.Num())
	if !f.afford((bitLength(base) - 1) * float64(count.Int64())) {
		return nil
	}
	result := new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), count, nil), new(big.Int).Exp(base.Denom(), count, nil))
	if exponent.Sign() < 0 {
		return result.Inv(result)
	}
	return result
}

// exactRoot returns the root of x if it is rational and easy to find.
func exactRoot(x *big.Rat, degree int64) *big.Rat {
	if degree == 1 {
		return x
	}
	var roots [2]*big.Int
	for i, part := range []*big.Int{x.Num(), x.Denom()} {
		switch {
		case degree == 2 && part.BitLen() < 1<<14:
			roots[i] = new(big.Int).Sqrt(part)
		case part.BitLen() < min(1000, 45*int(degree)):
			value, _ := part.Float64()
			roots[i] = big.NewInt(int64(math.Round(math.Pow(value, 1/float64(degree)))))
		default:
			return nil
		}
		if new(big.Int).Exp(roots[i], big.NewInt(degree), nil).Cmp(part) != 0 {
			return nil
		}
	}
	return new(big.Rat).SetFrac(roots[0], roots[1])
}

// exactLog returns the logarithm of x if it is an integer.
func exactLog(x *big.Rat, base int64) *big.Rat {
	power, sign := x.Num(), int64(1)
	if power.BitLen() == 1 {
		power, sign = x.Denom(), -1
	} else if !x.IsInt() {
		return nil
	}
	// Each factor 2 or 10 brings one trailing zero bit.
	count := int64(power.TrailingZeroBits())
	if new(big.Int).Exp(big.NewInt(base), big.NewInt(count), nil).Cmp(power) != 0 {
		return nil
	}
	return big.NewRat(sign*count, 1)
}

// infinity returns 1 for inf, -1 for -inf and otherwise 0.
func (n *node) infinity() int {
	switch {
	case n == nil:
		return 0
	case n.op == opInf:
		return 1
	case n.op == opNeg && n.left.op == opInf:
		return -1
	}
	return 0
}

// foldInfinite takes the limit of an operation with an infinite operand, so that
// 1/N and min(N, 64) have values at N = inf.
func (f *folder) foldInfinite(n *node) *node {
	x, xKnown := n.left.extended()
	y, yKnown := n.right.extended()
	if !xKnown || !yKnown {
		return n
	}
	result := n.op.applyFloat(x, y)
	switch {
	case math.IsNaN(result) || n.op == opDiv && y == 0 || n.op == opPow && x < 0 && y > 0 && !Point(y).isInteger():
		f.err = fmt.Errorf("%s is %w", n.brief(), ErrUndefined)
		return n
	case math.IsInf(result, 1):
		return &node{op: opInf}
	case math.IsInf(result, -1):
		return unary(opNeg, &node{op: opInf})
	case (n.op == opMin || n.op == opMax) && result == x:
		return n.left
	case n.op == opMin || n.op == opMax:
		return n.right
	case n.op == opAtan:
		return binary(opDiv, &node{op: opPi}, integer(int64(math.Copysign(2, x))))
	}
	return integer(int64(result))
}

// extended returns a float64 that behaves like the constant n beside an infinity.
func (n *node) extended() (value float64, ok bool) {
	if n == nil {
		return 0, true
	}
	if sign := n.infinity(); sign != 0 {
		return math.Inf(sign), true
	}
	bounds, ok := n.enclose(nil)
	value = math.Copysign(min(bounds.Largest(), math.MaxFloat64), bounds.Lo+bounds.Hi)
	return value, ok && (bounds.Lo >= 0 || bounds.Hi <= 0)
}
