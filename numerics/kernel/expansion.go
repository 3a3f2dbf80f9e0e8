package kernel

import (
	"fmt"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Expansion is the function Σ Weights[j]·K(·, centre j) as plain data: the form
// in which a fitted function is handed over and stored. The weights of an
// ill-conditioned fit cancel, so they carry as many digits as that takes.
type Expansion struct {
	Kernel Spec `json:"kernel"`
	// Centres holds Kernel.Dim coordinates per weight, one centre after another.
	Centres []arith.Decimal `json:"centres"`
	Weights []arith.Decimal `json:"weights"`
}

// NewExpansion records centres and weights to the full precision of their rung.
func NewExpansion[T any](f arith.Field[T], k *Kernel, centres, weights []T) (Expansion, error) {
	exactCentres, err := Decimals(f, centres)
	if err != nil {
		return Expansion{}, fmt.Errorf("a centre cannot be stored: %w", err)
	}
	exactWeights, err := Decimals(f, weights)
	if err != nil {
		return Expansion{}, fmt.Errorf("a weight cannot be stored: %w", err)
	}
	return Expansion{k.Spec, exactCentres, exactWeights}, nil
}

// Decimals rounds values to decimals that lose nothing of their rung's precision.
func Decimals[T any](f arith.Field[T], values []T) ([]arith.Decimal, error) {
	places := int(float64(f.Bits())*math.Log10(2)) + 1
	decimals := make([]arith.Decimal, len(values))
	for i := range values {
		var err error
		if decimals[i], err = arith.ParseDecimal(f.Big(&values[i]).Text('e', places)); err != nil {
			return nil, err
		}
	}
	return decimals, nil
}

// Function is an Expansion on one rung. It is not safe for concurrent use.
type Function[T any] struct {
	Centres, Weights []T

	evaluator *Evaluator[T]
	sections  []T
}

// Bind checks e and rounds it to the rung of f.
func Bind[T any](f arith.Field[T], e Expansion) (*Function[T], error) {
	k, err := New(e.Kernel)
	switch {
	case err != nil:
		return nil, err
	case k.Profile == nil:
		return nil, fmt.Errorf("the %s kernel serves the density study only", k.Name)
	case len(e.Centres)%k.Dim != 0 || len(e.Centres)/k.Dim != len(e.Weights):
		return nil, fmt.Errorf("%d coordinates do not make %d centres in dim %d", len(e.Centres), len(e.Weights), k.Dim)
	}
	round := func(decimals []arith.Decimal) []T {
		values := f.Vector(len(decimals))
		for i, d := range decimals {
			f.SetDecimal(&values[i], d)
		}
		return values
	}
	return &Function[T]{round(e.Centres), round(e.Weights), On(f, k), f.Vector(len(e.Weights))}, nil
}

// At sets z to the function's value at x. Unless magnitude is nil, it receives
// the sum of the terms' absolute values, to which the rounding error is proportional.
func (g *Function[T]) At(z, magnitude *T, x []T) {
	f := g.evaluator.field
	g.evaluator.Row(g.sections, x, g.Centres)
	f.Dot(z, g.sections, g.Weights)
	if magnitude != nil {
		f.MulEach(g.sections, g.sections, g.Weights)
		f.SumAbs(magnitude, g.sections)
	}
}
