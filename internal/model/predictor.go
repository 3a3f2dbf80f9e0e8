package model

import (
	"context"
	"errors"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/rkhs"
)

// Predictor evaluates a model at points in the data's units, each at the
// precision that it needs. It is not safe for concurrent use.
type Predictor struct {
	Model
	function *kernel.Checked
	power    *rkhs.Power
}

// NewPredictor returns the predictor of a model that holds a function.
func NewPredictor(m Model) (*Predictor, error) {
	if m.Function == nil {
		return nil, errors.New("it holds a sequence, not a function of points; its support and weights are the whole solution")
	}
	function, err := kernel.NewChecked(*m.Function)
	if err != nil {
		return nil, err
	}
	p := &Predictor{Model: m, function: function}
	if m.Lambda != nil {
		p.power, err = rkhs.NewPower(*m.Function, *m.Lambda)
	}
	return p, err
}

// scaled takes points, given one after another, to the function's units.
func (p *Predictor) scaled(points []arith.Decimal) []arith.Decimal {
	scaled := make([]arith.Decimal, len(points))
	for i, x := range points {
		scaled[i] = p.Inputs[i%len(p.Inputs)].Apply(x)
	}
	return scaled
}

// At returns the prediction at a point. Its error includes the model's Drift, so
// it has fewer digits where the function all but vanishes, and is 0 where it
// cannot be told from zero. It is unknown where the kernel is undefined.
func (p *Predictor) At(ctx context.Context, point []arith.Decimal) (arith.Estimate, error) {
	const mostDigits = 45 // those of the response's offset, which may cancel
	scaled, drift := p.scaled(point), arith.Magnitude(p.Drift.Log10()*math.Log2(10))
	for digits := p.Digits; ; digits = 2*digits + 1 {
		reading, err := p.function.At(ctx, scaled, digits)
		if err != nil || !reading.Known() {
			return arith.Estimate{}, err
		}
		prediction := p.Response.Undo(reading.Widen(drift.Times(reading.Reach).Big()))
		if prediction.Digits() >= p.Digits {
			return prediction, nil
		}
		if digits < mostDigits && reading.Err != nil && arith.SizeOfBig(reading.Err) > drift.Times(reading.Reach) {
			continue
		}
		if prediction.Digits() == 0 {
			return arith.Exact(0), nil
		}
		return prediction, nil
	}
}

// Label returns a classifier's answer for a prediction.
func (l Labels) Label(prediction arith.Estimate) string {
	switch {
	case !prediction.Known():
		return ""
	case prediction.Value.Sign() < 0:
		return l.Negative
	}
	return l.Positive
}

// Covers reports whether a point lies within the range of the data on every axis.
func (m Model) Covers(point []arith.Decimal) bool {
	for axis, input := range m.Inputs {
		if point[axis].Cmp(input.Min) < 0 || point[axis].Cmp(input.Max) > 0 {
			return false
		}
	}
	return true
}

// ErrNoPower says that a model has no power function.
var ErrNoPower = errors.New("only a fit in the Hilbert space with the square loss has a power function")

// Powers returns the power function, in the response's units, at points given
// one after another.
func (p *Predictor) Powers(ctx context.Context, points []arith.Decimal) ([]arith.Estimate, error) {
	if p.power == nil {
		return nil, ErrNoPower
	}
	powers, err := p.power.At(ctx, p.scaled(points), p.Digits+1)
	for i := range powers {
		powers[i] = p.Response.Stretch(powers[i])
	}
	return powers, err
}
