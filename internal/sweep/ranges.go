package sweep

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

const (
	// rangeDigits is what the values of a range are rounded to.
	rangeDigits = 12
	// rangeBits leaves room for the rounding of MaxRows steps.
	rangeBits = 192
	// rangeSlack is the relative size, as a power of 2, of what is only rounding:
	// it lets 0.1..0.7 by 0.1 reach its end, and -0.3..0.3 by 0.1 pass through 0.
	rangeSlack = -128
)

// span is a range: count values from first to last, evenly spaced or in
// geometric progression.
type span struct {
	first, last *big.Float
	count       int
	geometric   bool
}

var (
	dottedRange = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)^(.*?)\.\.(.*?)(?:\s+(by|times)\s+(.*))?$`)
	})
	errTooManyValues = fmt.Errorf("the range has more values than the limit of %d million rows", MaxRows/1_000_000)
)

// parseRange reads text if it has the form of a range.
func parseRange(text string) (s span, isRange bool, err error) {
	name, arguments, _ := strings.Cut(text, "(")
	if name = strings.ToLower(strings.TrimSpace(name)); name == "linspace" || name == "geomspace" {
		s, err = parseSpacing(name, arguments)
		return s, true, err
	}
	if !strings.Contains(text, "..") {
		return s, false, nil
	}
	match := dottedRange().FindStringSubmatch(text)
	if match[3] == "" {
		match[4] = "1"
	}
	if strings.Contains(text, "...") {
		return s, true, errors.New("a range has two dots, as in 0.1..0.5 by 0.1")
	}
	bounds, err := rangeNumbers(match[1], match[2], match[4])
	if err != nil {
		return s, true, err
	}
	if strings.EqualFold(match[3], "times") {
		s, err = multiples(bounds[0], bounds[1], bounds[2])
	} else {
		s, err = steps(bounds[0], bounds[1], bounds[2])
	}
	return s, true, err
}

func parseSpacing(name, arguments string) (span, error) {
	arguments, closed := strings.CutSuffix(arguments, ")")
	parts := splitArguments(arguments)
	if !closed || len(parts) != 3 {
		return span{}, fmt.Errorf("write %s(first, last, count), with nothing after it", name)
	}
	numbers, err := rangeNumbers(parts...)
	if err != nil {
		return span{}, err
	}
	count, _ := numbers[2].Float64()
	s := span{first: numbers[0], last: numbers[1], geometric: name == "geomspace"}
	switch {
	case count > MaxRows:
		return s, errTooManyValues
	case count < 1 || count != math.Floor(count):
		return s, errors.New("the count of values, which comes last, must be a whole number from 1")
	case s.geometric && s.first.Sign()*s.last.Sign() <= 0:
		return s, errors.New("the ends of a geomspace must have one sign and not be 0; list 0 beside it, as in [0, geomspace(1e-6, 1, 7)]")
	}
	s.count = int(count)
	return s, nil
}

func splitArguments(text string) []string {
	var parts []string
	open, start := 0, 0
	for i, character := range text {
		switch {
		case character == '(':
			open++
		case character == ')':
			open--
		case character == ',' && open == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// rangeNumbers evaluates a range's ends and step, which are not rounded first:
// 0..1 by 1/3 ends at 1.
func rangeNumbers(texts ...string) ([]*big.Float, error) {
	field := arith.Multiprecision(rangeBits)
	numbers := make([]*big.Float, len(texts))
	for i, text := range texts {
		formula, err := expr.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("in %q: %w", strings.TrimSpace(text), err)
		}
		if names := formula.Variables(); len(names) > 0 {
			return nil, fmt.Errorf("a range is made of fixed numbers, not %s; to tie keys together, sweep widely and add `where`", names[0])
		}
		rounded, err := formula.Evaluate(nil)
		if err != nil {
			return nil, err
		}
		if rounded.Infinite {
			return nil, errors.New("a range must be finite; list inf beside it, as in [4..64, inf]")
		}
		program, err := expr.Compile(field, formula, nil)
		if err != nil {
			return nil, err
		}
		value := field.New()
		if rounded.Number.Sign() != 0 {
			program.Eval(value, nil)
		}
		if !field.Finite(value) {
			field.SetDecimal(value, rounded.Number)
		}
		numbers[i] = newFloat().Set(field.Big(value))
	}
	return numbers, nil
}

func newFloat() *big.Float { return new(big.Float).SetPrec(rangeBits) }

// countSteps returns how many values there are in so many steps, less any
// fraction of one.
func countSteps(steps *big.Float) (int, error) {
	steps.Add(steps, newFloat().SetMantExp(steps, rangeSlack/2))
	if steps.Cmp(big.NewFloat(MaxRows)) >= 0 {
		return 0, errTooManyValues
	}
	whole, _ := steps.Int64()
	return int(whole) + 1, nil
}

func steps(first, end, step *big.Float) (span, error) {
	if step.Sign() == 0 {
		return span{}, errors.New("the step of a range must not be 0")
	}
	length := newFloat().Sub(end, first)
	if length.Sign()*step.Sign() < 0 {
		return span{}, errors.New("the range steps away from its end; swap the ends, or step the other way, as in 8..1 by -1")
	}
	count, err := countSteps(length.Quo(length, step))
	last := newFloat().Mul(step, big.NewFloat(float64(count-1)))
	return span{first: first, last: addCleanly(last, last, first), count: count}, err
}

func multiples(first, end, factor *big.Float) (span, error) {
	if first.Sign()*end.Sign() <= 0 || factor.Sign() <= 0 || factor.Cmp(big.NewFloat(1)) == 0 {
		return span{}, errors.New("a range with `times` needs ends of one sign that are not 0, and a positive factor other than 1")
	}
	length, step := logarithm(newFloat().Quo(end, first)), logarithm(factor)
	if length.Sign()*step.Sign() < 0 {
		return span{}, errors.New("the range steps away from its end; swap the ends, or invert the factor, as in 64..4 times 0.5")
	}
	count, err := countSteps(length.Quo(length, step))
	last := exponential(step.Mul(step, big.NewFloat(float64(count-1))))
	return span{first: first, last: last.Mul(last, first), count: count, geometric: true}, err
}

func logarithm(x *big.Float) *big.Float   { return apply(arith.Field[arith.Multi].Log, x) }
func exponential(x *big.Float) *big.Float { return apply(arith.Field[arith.Multi].Exp, x) }

func apply(function func(field arith.Field[arith.Multi], z, x *arith.Multi), x *big.Float) *big.Float {
	field := arith.Multiprecision(rangeBits)
	z := field.New()
	field.SetBig(z, x)
	function(field, z, z)
	return newFloat().Set(field.Big(z))
}

// addCleanly sets z to x + y, or to 0 if all that is left is rounding.
func addCleanly(z, x, y *big.Float) *big.Float {
	size := x.MantExp(nil)
	cancels := x.Sign()*y.Sign() < 0
	if z.Add(x, y); cancels && z.MantExp(nil) < size+rangeSlack {
		z.SetInt64(0)
	}
	return z
}

// appendTo adds the range's values, as whole numbers if the key is a count.
func (s span) appendTo(values []arith.Decimal, whole bool) []arith.Decimal {
	next := s.evenValues()
	if s.geometric {
		next = s.geometricValues()
	}
	for range s.count {
		value := arith.Round(next(), rangeDigits)
		if rounded := math.Round(value.Float64()); whole && math.Abs(rounded) < 1e15 {
			value = arith.NewDecimal(int64(rounded), 0)
		}
		values = append(values, value)
	}
	return values
}

// evenValues weighs the two ends, so that each is met exactly however small it is.
func (s span) evenValues() func() *big.Float {
	gaps := max(s.count-1, 1)
	share := func(end *big.Float) *big.Float { return newFloat().Quo(end, big.NewFloat(float64(gaps))) }
	ofFirst, ofLast := share(s.first), share(s.last)
	i, weight, left, right, value := 0, new(big.Float), newFloat(), newFloat(), newFloat()
	return func() *big.Float {
		left.Mul(ofFirst, weight.SetInt64(int64(gaps-i)))
		right.Mul(ofLast, weight.SetInt64(int64(i)))
		i++
		return addCleanly(value, left, right)
	}
}

func (s span) geometricValues() func() *big.Float {
	step := logarithm(newFloat().Quo(s.last, s.first))
	ratio := exponential(step.Quo(step, big.NewFloat(float64(max(s.count-1, 1)))))
	value, next := newFloat(), newFloat().Set(s.first)
	return func() *big.Float {
		value, next = next, value.Mul(next, ratio)
		return value
	}
}
