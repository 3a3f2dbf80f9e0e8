package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

func init() {
	Register(Definition{
		Name:       "series",
		Summary:    "sum over k >= 0 of coefficients(k) (x.y)^exponents(k)",
		Parameters: []Parameter{Coefficients, Exponents},
		Build:      buildSeries,
	})
}

// index is the variable of a series' formulas.
const index = "k"

// powerSeries is a sum of coefficient(k)·t^exponent(k). Whatever is said about all
// large k comes from the envelopes of the formulas; the early terms are checked one by one.
type powerSeries struct {
	seriesFormulas
	dim int
	// classes holds the formulas on each residue class of k whose coefficients do
	// not end in zeros, with periodic parts such as (-1)^k resolved.
	classes []seriesFormulas
	period  int
	// end is an index from which only those classes have terms.
	end   int64
	known termCache
}

type seriesFormulas struct {
	coefficient, exponent *expr.Expr
	residue               int
}

func buildSeries(spec Spec) (Traits, error) {
	s := &powerSeries{dim: spec.Dim}
	var err error
	if s.coefficient, err = parseInIndex(Coefficients, cmp.Or(spec.Coefficients, fmt.Sprintf("%d^-k", 2*spec.Dim))); err != nil {
		return Traits{}, err
	}
	if s.exponent, err = parseInIndex(Exponents, cmp.Or(spec.Exponents, index)); err != nil {
		return Traits{}, err
	}
	if err := s.classify(); err != nil {
		return Traits{}, err
	}
	first, err := s.checkEarlyTerms()
	if err != nil {
		return Traits{}, err
	}
	traits := Traits{Form: DotProduct, Smoothness: Analytic, Terms: s.firstTerms, Admits: s.admits, Profile: s.profile()}
	if len(s.classes) == 0 {
		traits.Rank = s.rank()
		return traits, nil
	}
	traits.Reciprocals = s.reciprocals
	// The constant and infinitely many even and odd powers separate any points.
	sums := s.reciprocals()
	traits.Strict = first.Exponent.Sign() == 0 && sums.Even == Diverges && sums.Odd == Diverges
	return traits, nil
}

func parseInIndex(parameter Parameter, text string) (*expr.Expr, error) {
	e, err := expr.Parse(text)
	if err == nil {
		err = e.CheckVariables(index)
	}
	if err != nil {
		return nil, &ParameterError{parameter, err}
	}
	return e, nil
}

// classify takes the series apart by residue class, and checks the coefficients' signs.
func (s *powerSeries) classify() error {
	// The factor 2 gives an affine exponent one parity on each class.
	s.period = 2 * expr.Period(index, s.coefficient, s.exponent)
	for residue := range s.period {
		class := seriesFormulas{s.coefficient.OnClass(index, s.period, residue), s.exponent.OnClass(index, s.period, residue), residue}
		_, settled := class.coefficient.Eventually(func(v expr.Envelope) expr.Verdict {
			if v.Signs().Lo >= 0 || v.Signs().Hi < 0 {
				return expr.Yes
			}
			return expr.Undecided
		})
		last := int64(min(settled, 1<<50)) + int64(s.period)
		if err := class.coefficient.CheckTerms(index, int64(residue), last, int64(s.period), false); err != nil {
			return &ParameterError{Coefficients, fmt.Errorf("%w; each coefficient must be a number of at least 0", err)}
		}
		if zero, from := class.coefficient.Eventually(expr.Envelope.Zero); zero == expr.Yes {
			s.end = max(s.end, int64(from))
		} else {
			s.classes = append(s.classes, class)
		}
	}
	if s.end > maxSeriesTerms {
		return &ParameterError{Coefficients, fmt.Errorf("they end only after more than %d terms, which is the limit", maxSeriesTerms)}
	}
	return nil
}

// checkEarlyTerms checks that the exponents are distinct and grow, and returns the term with the least.
func (s *powerSeries) checkEarlyTerms() (Term, error) {
	const checked = 256
	terms, err := s.known.upTo(s, max(s.end, checked), 64)
	if err != nil && (len(terms) == 0 || !errors.Is(err, arith.ErrExponentLimit)) {
		return Term{}, err
	}
	terms = sortedTerms(terms)
	for i := 1; i < len(terms); i++ {
		if a, b := terms[i-1], terms[i]; a.Exponent.Cmp(b.Exponent) == 0 {
			return Term{}, &ParameterError{Exponents, fmt.Errorf("k = %d and k = %d both give %.12g; the exponents must differ", a.index, b.index, a.Exponent)}
		}
	}
	for _, class := range s.classes {
		if grows, _ := formula("1/n", class, nil).Eventually(expr.Envelope.Vanishes); grows != expr.Yes {
			return Term{}, &ParameterError{Exponents, fmt.Errorf("%s cannot be shown to grow without bound; try k, 2*k + 1, k^2 or 2^k", s.exponent)}
		}
	}
	first := s.firstTerms(1, 64)
	if len(first) == 0 {
		return Term{}, &ParameterError{Coefficients, errors.New("they are all 0; at least one must be above 0")}
	}
	return first[0], nil
}

// formula builds an expression from a class's coefficient c and exponent n, and a number t.
func formula(text string, class seriesFormulas, t *big.Rat) *expr.Expr {
	parts := map[string]*expr.Expr{"c": class.coefficient, "n": class.exponent}
	if t != nil {
		parts["t"] = expr.Rational(t)
	}
	return expr.MustParse(text).Substitute(parts)
}

// admits checks convergence at the largest x·y on the box, which is dim times the square of its farther end.
func (s *powerSeries) admits(lo, hi arith.Decimal) error {
	radius := new(big.Rat).Abs(lo.Rat())
	if upper := new(big.Rat).Abs(hi.Rat()); upper.Cmp(radius) > 0 {
		radius = upper
	}
	radius.Mul(radius, radius).Mul(radius, big.NewRat(int64(s.dim), 1))
	for _, class := range s.classes {
		switch summable, _ := formula("c*t^n", class, radius).Eventually(expr.Envelope.Summable); summable {
		case expr.No:
			return &ParameterError{Coefficients, fmt.Errorf(
				"the series diverges where x.y is %s, which the domain reaches; make the coefficients fall faster, or shrink the domain", arith.Round(radius, expr.Digits))}
		case expr.Undecided:
			return &ParameterError{Coefficients, fmt.Errorf(
				"the series cannot be shown to converge where x.y is %s; make the coefficients fall faster, or shrink the domain", arith.Round(radius, expr.Digits))}
		}
	}
	return nil
}

func (s *powerSeries) reciprocals() Reciprocals {
	sums := Reciprocals{Converges, Converges, Converges}
	// One class that diverges decides the matter, and one in doubt leaves it open.
	add := func(total *Sum, part Sum) {
		if *total != Diverges && part != Converges {
			*total = part
		}
	}
	for _, class := range s.classes {
		part, even, odd := Undecided, Undecided, Undecided
		switch summable, _ := formula("1/n", class, nil).Eventually(expr.Envelope.Summable); {
		case summable == expr.Yes:
			continue
		case summable == expr.No && class.coefficient.MostlyZero(index) == expr.No:
			part = Diverges
			if isOdd, ok := class.parity(s.period); ok && isOdd {
				even, odd = Converges, Diverges
			} else if ok {
				even, odd = Diverges, Converges
			}
		}
		add(&sums.All, part)
		add(&sums.Even, even)
		add(&sums.Odd, odd)
	}
	return sums
}

// parity reports whether the class's exponents are odd, if they are affine and so all alike.
func (f seriesFormulas) parity(period int) (odd, ok bool) {
	if !f.affineExponent() {
		return false, false
	}
	first, err := f.exponentAt(int64(f.residue + period*expr.FirstEnvelope))
	if err != nil {
		return false, false
	}
	whole, _ := first.Int(nil)
	return whole.Bit(0) == 1, true
}

func (f seriesFormulas) affineExponent() bool {
	ratio, degree, ok := f.exponent.Geometric(index)
	if !ok || degree != 1 {
		return false
	}
	value, err := ratio.At(nil, 64)
	return err == nil && value.IsExact() && value.Float64() == 1
}

// rank counts the monomials of a series with finitely many terms.
func (s *powerSeries) rank() int {
	total := 0
	for _, term := range s.firstTerms(math.MaxInt, 64) {
		degree, _ := term.Exponent.Int64()
		count := monomialCount(int(min(degree, math.MaxInt/2)), s.dim-1)
		if count > math.MaxInt-total {
			return math.MaxInt
		}
		total += count
	}
	return total
}

// profile sums the series term by term, unless its coefficients are a polynomial
// times ratio^k and its exponents affine: then it is a rational function.
func (s *powerSeries) profile() func(t *Formula) *Formula {
	const highestDegree = 4
	ratio, degree, geometric := s.coefficient.Geometric(index)
	var step *big.Float
	if geometric && degree <= highestDegree && s.affineExponent() {
		first, _ := s.exponentAt(0)
		second, _ := s.exponentAt(1)
		if first != nil && second != nil && first.Cmp(second) < 0 {
			step = new(big.Float).Sub(second, first)
		}
	}
	if step == nil {
		return func(t *Formula) *Formula { return t.Series(s.truncate) }
	}
	// Multiplying by (1 - ratio·t^step)^(degree+1) leaves only the first degree+1 terms.
	numerator := make([]seriesFormulas, degree+1)
	for k := range numerator {
		sum := "0"
		for i := 0; i <= k; i++ {
			sum += fmt.Sprintf(" + %s*(-r)^%d*c%d", new(big.Int).Binomial(int64(degree+1), int64(i)), i, k-i)
		}
		parts := map[string]*expr.Expr{"r": ratio}
		for i := 0; i <= k; i++ {
			parts[fmt.Sprint("c", i)] = s.coefficient.Bind(map[string]arith.Decimal{index: arith.NewDecimal(int64(i), 0)})
		}
		numerator[k] = seriesFormulas{coefficient: expr.MustParse(sum).Substitute(parts), exponent: s.exponent.Bind(map[string]arith.Decimal{index: arith.NewDecimal(int64(k), 0)})}
	}
	exactStep, _ := step.Rat(nil)
	denominator := []seriesFormulas{
		{coefficient: expr.MustParse("1"), exponent: expr.MustParse("0")},
		{coefficient: formula("-c", seriesFormulas{coefficient: ratio}, nil), exponent: expr.Rational(exactStep)},
	}
	return func(t *Formula) *Formula {
		return t.Series(polynomialOf(numerator, ratio, step)).Mul(t.Series(polynomialOf(denominator, ratio, step)).Reciprocal().Pow(degree + 1))
	}
}

// polynomialOf returns constant terms as a Truncation, which fails where ratio·t^step reaches 1.
func polynomialOf(parts []seriesFormulas, ratio *expr.Expr, step *big.Float) Truncation {
	size, err := ratio.At(nil, 64)
	power, _ := step.Float64()
	return func(radius float64, bits int) []Term {
		if err != nil || arith.BigLog2(size.Value)+power*math.Log2(radius) >= 0 {
			return nil
		}
		var terms []Term
		for _, part := range parts {
			coefficient, coefficientErr := part.coefficient.Term(index, 0, bits)
			exponent, exponentErr := part.exponentAt(0)
			if coefficientErr != nil || exponentErr != nil {
				return nil
			}
			terms = append(terms, Term{coefficient, exponent})
		}
		return terms
	}
}
