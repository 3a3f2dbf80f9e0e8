package kernel

import (
	"fmt"
	"math/big"
	"slices"
	"sync"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// Limits on the terms of a series that are ever formed: their number, and the bits of an exponent.
const (
	maxSeriesTerms  = 1 << 16
	maxExponentBits = 1 << 14
)

type indexedTerm struct {
	Term
	index int64
}

// termCache holds the non-zero terms before some index, at the highest precision asked for so far.
type termCache struct {
	mutex sync.Mutex
	terms []indexedTerm
	next  int64
	bits  int
}

// upTo returns the non-zero terms with k < end, or with an error those before the one that failed.
func (c *termCache) upTo(s *powerSeries, end int64, bits int) (terms []indexedTerm, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if bits > c.bits {
		c.terms, c.next, c.bits = nil, 0, bits
	}
	for ; c.next < end; c.next++ {
		var term Term
		if term, err = s.termAt(c.next, c.bits+64); err != nil {
			break
		}
		if term.Coefficient.Sign() != 0 {
			c.terms = append(c.terms, indexedTerm{term, c.next})
		}
	}
	for _, term := range c.terms {
		if term.index < end {
			terms = append(terms, indexedTerm{Term{new(big.Float).SetPrec(uint(bits)).Set(term.Coefficient), term.Exponent}, term.index})
		}
	}
	return terms, err
}

func (f seriesFormulas) termAt(k int64, bits int) (term Term, err error) {
	if term.Coefficient, err = f.coefficient.Term(index, k, bits); err != nil {
		return term, &ParameterError{Coefficients, err}
	}
	if term.Coefficient.Sign() != 0 {
		term.Exponent, err = f.exponentAt(k)
	}
	return term, err
}

// exponentAt returns an exponent exactly.
func (f seriesFormulas) exponentAt(k int64) (*big.Float, error) {
	const fraction = 128
	value, err := f.exponent.Term(index, k, 2*fraction)
	if err == nil && value.MantExp(nil) > maxExponentBits {
		err = fmt.Errorf("at k = %d it is too large: %w", k, arith.ErrExponentLimit)
	} else if err == nil && value.MantExp(nil) > fraction {
		value, err = f.exponent.Term(index, k, value.MantExp(nil)+fraction)
	}
	if err != nil {
		return nil, &ParameterError{Exponents, err}
	}
	whole, _ := new(big.Float).Add(value, big.NewFloat(0.5)).Int(nil)
	exponent := new(big.Float).SetInt(whole)
	if value.Sign() < 0 || arith.BigLog2(new(big.Float).Sub(value, exponent)) > -fraction/2 {
		return nil, &ParameterError{Exponents, fmt.Errorf("at k = %d it is %.12g; each exponent must be a whole number of at least 0", k, value)}
	}
	return exponent, nil
}

func sortedTerms(terms []indexedTerm) []indexedTerm {
	slices.SortStableFunc(terms, func(a, b indexedTerm) int { return a.Exponent.Cmp(b.Exponent) })
	return terms
}

func plainTerms(terms []indexedTerm) []Term {
	plain := make([]Term, len(terms))
	for i, term := range terms {
		plain[i] = term.Term
	}
	return plain
}

// firstTerms returns the n terms with the least exponents. It stops short of
// exponents beyond 2^maxExponentBits, whose monomials have no weight in any norm.
func (s *powerSeries) firstTerms(n, bits int) []Term {
	for end := max(s.end, expr.FirstEnvelope); ; end += end / 2 {
		terms, err := s.known.upTo(s, end, bits)
		terms = sortedTerms(terms)
		complete := len(terms) >= n && n > 0
		for _, class := range s.classes {
			complete = complete && class.exponent.Envelope(float64(end)).Least() >= arith.SizeOfBig(terms[n-1].Exponent)
		}
		if complete || err != nil || len(s.classes) == 0 || n == 0 || end > maxSeriesTerms && end/int64(4*s.period) > int64(n) {
			return plainTerms(terms[:min(n, len(terms))])
		}
	}
}

// truncate is the series' Truncation: it takes terms until the envelope of the rest is small enough.
func (s *powerSeries) truncate(radius float64, bits int) []Term {
	exactRadius := new(big.Rat).SetFloat64(max(radius, 1e-300))
	if exactRadius == nil {
		return nil
	}
	size := func(term indexedTerm) arith.Magnitude {
		exponent, _ := term.Exponent.Float64()
		return arith.SizeOfBig(term.Coefficient).Times(arith.Size(max(radius, 1e-300)) * arith.Magnitude(min(exponent, 1e300)))
	}
	start := max(s.end, expr.FirstEnvelope)
	early, _ := s.known.upTo(s, start, 64)
	allowed := arith.Nothing
	for _, term := range early {
		allowed = allowed.Plus(size(term))
	}
	if len(early) == 0 {
		allowed = size(indexedTerm{Term: s.firstTerms(1, 64)[0]})
	}
	allowed -= arith.Magnitude(bits + 1)
	for end := start; end <= maxSeriesTerms; end += end / 4 {
		rest := arith.Nothing
		for _, class := range s.classes {
			rest = rest.Plus(formula("c*t^n", class, exactRadius).Envelope(float64(end)).Sum())
		}
		if !(rest <= allowed) {
			continue
		}
		terms, err := s.known.upTo(s, end, bits)
		if err != nil && (len(terms) == 0 || size(terms[len(terms)-1]) > allowed-1000) {
			return nil
		}
		// The envelope is generous, so the last terms can often go too.
		terms = sortedTerms(terms)
		for dropped := arith.Nothing; len(terms) > 1; terms = terms[:len(terms)-1] {
			if dropped = dropped.Plus(size(terms[len(terms)-1])); dropped > allowed {
				break
			}
		}
		return plainTerms(terms)
	}
	return nil
}
