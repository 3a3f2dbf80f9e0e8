package interp

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// basis is the nodal basis of a problem's factor on one rung, by one of the routes.
type basis[T any] interface {
	// InverseNorm returns the 2-norm of A⁻¹. It comes first, and fixes Loss.
	InverseNorm(ctx context.Context) (arith.Estimate, error)
	// Loss is the number of bits, beyond the slack, that the nodal functions lose.
	Loss() float64
	// Suprema returns those of the Lebesgue function and of the squared power function.
	Suprema(ctx context.Context) (lebesgue, squaredPower arith.Estimate, err error)
	// Nodal sets u to the nodal functions at x.
	Nodal(u, x []T)
	// Whiten replaces values by L⁻¹·values/2^exp, where A = L·Lᵀ.
	Whiten(values []T) (exp int)
	// Interpolate returns the interpolant of the values at the nodes.
	Interpolate(values []T) interpolant[T]
}

type interpolant[T any] struct {
	at func(z *T, x []T)
	// mass is the size of the sum of the terms' magnitudes, less the Lebesgue function's share.
	mass float64
	// norm is nil if it must come from whiten.
	norm *T
}

// rung implements stage.
type rung[T any] struct {
	*problem
	field arith.Field[T]
	basis basis[T]
}

func newRung[T any](ctx context.Context, f arith.Field[T], p *problem) (stage, error) {
	defer arith.Phase(ctx, "factor", f.Bits())()
	r := &rung[T]{problem: p, field: f}
	err := inRange(f, p.reach(), p.relativeWidth(), log2Rat(p.set.Domain.Length()))
	if err != nil {
		return nil, err
	}
	switch p.route {
	case gaussianRoute:
		r.basis, err = newGaussian(f, p)
	case toeplitzRoute:
		r.basis, err = newToeplitz(ctx, f, p)
	default:
		r.basis, err = newDense(ctx, f, p)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *rung[T]) bits() int { return r.field.Bits() }

// rounding is the size of the relative backward error.
func rounding[T any](f arith.Field[T], p *problem) float64 { return p.slack() - float64(f.Bits()) }

func (r *rung[T]) geometry(ctx context.Context) (Geometry, error) {
	defer arith.Phase(ctx, "geometry", r.bits())()
	inverse, err := r.basis.InverseNorm(ctx)
	if err != nil {
		return Geometry{}, err
	}
	needed := r.accuracy() + r.slack() + r.basis.Loss()
	if !(needed <= float64(r.bits())) {
		if r.slack()+r.basis.Loss() > float64(r.bits()) { // the inverse is noise, and may be far larger
			needed += float64(r.bits()) / 4
		}
		return Geometry{}, shortfall{needed}
	}
	relative := exp2(rounding(r.field, r.problem) + r.basis.Loss())
	unsure := arith.NewEstimate(exp2(0), relative)
	lebesgue, squaredPower, err := r.basis.Suprema(ctx)
	if err != nil {
		return Geometry{}, err
	}
	norm, err := gramNorm(ctx, r.problem)
	if err != nil {
		return Geometry{}, err
	}
	inverse = raise(inverse.Mul(unsure), r.order)
	geometry := Geometry{
		InverseNorm: inverse,
		Cond:        inverse.Mul(raise(norm, r.order)),
		Power:       arith.Exact(0),
		Lebesgue:    raise(lebesgue.Mul(unsure), r.order),
	}
	if !r.complete() {
		geometry.Power = squaredPower.Sqrt()
	}
	return geometry, nil
}
