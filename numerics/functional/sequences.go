package functional

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/sparse"
)

// Sequences returns the set as functionals on l1(N), for one goroutine. Each must
// tend to zero, or the least norm need not be attained.
func (s *Set) Sequences() (sparse.Sequences, error) {
	if err := s.require(expr.MustParse("1"), expr.Envelope.Vanishes, "a functional on l1 must tend to 0"); err != nil {
		return nil, err
	}
	c := &columns{
		Set: s, floats: newTerms(arith.Float64, s), precise: map[int]*terms[arith.Multi]{},
		stretches: map[stretch][]enclosure{}, tails: map[int64][]expr.Interval{},
	}
	for _, class := range s.classes {
		for row, formula := range class {
			encloser, err := expr.NewEncloser(formula, []string{Index}, []expr.Interval{{Lo: 1, Hi: expr.LastEnvelope}})
			if err != nil {
				return nil, s.blame(row, err)
			}
			c.enclosers = append(c.enclosers, encloser)
		}
	}
	return c, nil
}

// columns implements sparse.Sequences. Its lists hold each row of each class in turn.
type columns struct {
	*Set
	floats    *terms[float64]
	precise   map[int]*terms[arith.Multi]
	enclosers []*expr.Encloser
	// The solver asks about the same stretches for many combinations.
	stretches map[stretch][]enclosure
	tails     map[int64][]expr.Interval
}

type stretch struct{ first, last int64 }

// enclosure holds a sequence on a stretch: in values, and also in centre + [-1, 1]·change.
type enclosure struct{ values, centre, change expr.Interval }

func (c *columns) Floats(terms [][]float64, first int64) error {
	for row, line := range terms {
		for k := range line {
			if err := c.floats.term(&line[k], row, first+int64(k)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *columns) Column(j int64, bits int) ([]*big.Float, error) {
	if c.precise[bits] == nil {
		c.precise[bits] = newTerms(arith.Multiprecision(bits+Slack), c.Set)
	}
	field, column := c.precise[bits].field, make([]*big.Float, c.Rows())
	z := field.New()
	for row := range column {
		if err := c.precise[bits].term(z, row, j); err != nil {
			return nil, err
		}
		column[row] = field.Big(z)
	}
	return column, nil
}

func (c *columns) Bound(weights []float64, first, last int64) float64 {
	switch {
	case last != sparse.Endless:
		return c.combine(weights, c.enclose(stretch{first, last}))
	case first < expr.FirstEnvelope:
		return max(c.Bound(weights, first, expr.FirstEnvelope), c.Bound(weights, expr.FirstEnvelope, last))
	}
	var enclosures []enclosure
	for _, values := range c.tail(first) {
		enclosures = append(enclosures, enclosure{values: values, change: expr.Point(math.Inf(1))})
	}
	return c.combine(weights, enclosures)
}

// tail encloses each sequence from the power of two at or before first.
func (c *columns) tail(first int64) []expr.Interval {
	from := int64(1) << (bits.Len64(uint64(first)) - 1)
	if c.tails[from] == nil {
		for _, class := range c.classes {
			for _, formula := range class {
				c.tails[from] = append(c.tails[from], formula.Envelope(float64(from)).Range())
			}
		}
	}
	return c.tails[from]
}

func (c *columns) enclose(s stretch) []enclosure {
	const mostKept = 1 << 18
	if known, ok := c.stretches[s]; ok {
		return known
	}
	span := expr.Interval{Lo: float64(s.first), Hi: float64(s.last)}
	enclosures := make([]enclosure, len(c.enclosers))
	for i, encloser := range c.enclosers {
		e := &enclosures[i]
		e.values, _ = encloser.Enclose([]expr.Interval{span})
		e.change = encloser.Gradient()[0].Times(span.Width()/2 + 1)
		e.centre, _ = encloser.At([]float64{span.Mid()})
		if s.first >= expr.FirstEnvelope { // an envelope survives what overflows in intervals
			e.values = e.values.Within(c.tail(s.first)[i])
		}
	}
	if len(c.stretches)*len(enclosures) < mostKept {
		c.stretches[s] = enclosures
	}
	return enclosures
}

// combine bounds a weighted sum on each class. The slopes of the sequences that
// vary slowly are summed with their signs, so what cancels in the sum cancels in the bound.
func (c *columns) combine(weights []float64, enclosures []enclosure) (bound float64) {
	for ; len(enclosures) > 0; enclosures = enclosures[len(weights):] {
		var plain, level, change expr.Interval
		rounding := 0.0
		for i, weight := range weights {
			e := enclosures[i]
			plain = plain.Plus(e.values.Times(weight))
			if e.change.Width() < e.values.Width() && e.centre.Bounded() {
				level, change = level.Plus(e.centre.Times(weight)), change.Plus(e.change.Times(weight))
			} else {
				level = level.Plus(e.values.Times(weight))
			}
			rounding += e.values.Times(weight).Largest() * 0x1p-51 // of the weights themselves
		}
		bound = max(bound, min(plain.Largest(), level.Largest()+change.Largest())+rounding)
	}
	return bound
}
