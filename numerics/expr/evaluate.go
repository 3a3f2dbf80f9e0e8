package expr

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Digits is the number of significant digits to which formulas are rounded.
const Digits = 12

// Value is what a name stands for: a word if Word is set, else inf if Infinite
// is, else Number.
type Value struct {
	Number   arith.Decimal
	Infinite bool
	Word     string
}

func (v Value) isFinite() bool { return v.Word == "" && !v.Infinite }

func (v Value) String() string {
	switch {
	case v.Word != "":
		return v.Word
	case v.Infinite:
		return "inf"
	}
	return v.Number.String()
}

// Lookup gives the value of a name. A nil Lookup knows no names.
type Lookup func(name string) (Value, bool)

func (lookup Lookup) find(name string) (Value, bool) {
	if lookup == nil {
		return Value{}, false
	}
	return lookup(name)
}

// Evaluate returns the expression's true value, rounded to [Digits] significant
// digits with ties to even. It may be inf, or a word where the whole expression
// is one name. Most values come from float64 intervals; only those in doubt pay
// for exact or multiprecision arithmetic.
func (e *Expr) Evaluate(lookup Lookup) (Value, error) {
	if bounds, ok := e.root.enclose(lookup); ok {
		if number, ok := roundInterval(bounds); ok {
			return Value{Number: number}, nil
		}
	}
	if word, ok := e.root.word(lookup); ok {
		return Value{Word: word}, nil
	}
	constant, err := e.root.constant(lookup)
	switch {
	case err != nil:
		return Value{}, err
	case constant.infinity() > 0:
		return Value{Infinite: true}, nil
	case constant.infinity() < 0:
		return Value{}, errors.New("the value is -inf; only numbers and inf are allowed")
	}
	number, err := roundConstant(constant)
	return Value{Number: number}, err
}

// word returns the word for which a lone name or a quoted text stands.
func (n *node) word(lookup Lookup) (string, bool) {
	if n.op == opVariable {
		value, _ := lookup.find(n.name)
		return value.Word, value.Word != ""
	}
	return n.name, n.op == opText
}

// constant puts numbers in place of all names and folds the result.
func (n *node) constant(lookup Lookup) (*node, error) {
	var err error
	bound := n.substitute(func(name string) *node {
		switch value, known := lookup.find(name); {
		case !known:
			err = fmt.Errorf("%s has no value here", name)
		case value.Word != "":
			err = fmt.Errorf("%s is %s, not a number", name, value.Word)
		case value.Infinite:
			return &node{op: opInf}
		default:
			return literal(value.Number)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return fold(bound)
}

func roundInterval(bounds Interval) (arith.Decimal, bool) {
	if bounds == (Interval{}) {
		return arith.Decimal{}, true
	}
	if !(bounds.Smallest() > 1e-290 && bounds.Largest() < 1e290) {
		return arith.Decimal{}, false
	}
	exponent := int(math.Floor(math.Log10(bounds.Largest()))) - (Digits - 1)
	scaled := bounds.mul(computed(math.Pow10(-exponent), 2))
	whole := math.Round(scaled.Lo)
	// Just below 1e11 the digits are a tenth as wide, so the margin is too.
	sure := scaled.Lo > whole-0.5 && scaled.Hi < whole+0.5 && scaled.Smallest() > 1e11-0.04 && scaled.Largest() < 1e12+0.5
	return arith.NewDecimal(int64(whole), exponent), sure
}

func roundConstant(constant *node) (number arith.Decimal, err error) {
	if constant.op == opRatio {
		return Round(constant.ratio)
	}
	round := func(x *big.Float) (arith.Decimal, error) {
		if size := x.MantExp(nil); max(size, -size) > 4*arith.MaxDecimalExponent {
			return arith.Decimal{}, arith.ErrExponentLimit
		}
		return Round(x)
	}
	estimate, err := approximate(constant, 128, func(value *big.Float, log2Err float64) bool {
		if log2Err > float64(value.MantExp(nil))-60 || value.Sign() == 0 {
			return false
		}
		radius := powerOfTwo(log2Err + 1)
		low, _ := round(new(big.Float).Sub(value, radius))
		high, _ := round(new(big.Float).Add(value, radius))
		return low == high
	})
	if err != nil {
		return number, err
	}
	return round(estimate.Value)
}

// Round returns x to [Digits] significant digits, with ties to even, or an error
// if its exponent is past the limit.
func Round[X *big.Float | *big.Rat](x X) (arith.Decimal, error) {
	number := arith.Round(x, Digits)
	if size := number.Log10(); number.Sign() != 0 && (size >= arith.MaxDecimalExponent+1 || size < -arith.MaxDecimalExponent) {
		return arith.Decimal{}, arith.ErrExponentLimit
	}
	return number, nil
}
