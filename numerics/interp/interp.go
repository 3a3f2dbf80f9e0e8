// Package interp measures kernel interpolation on a set of nodes: how badly it
// is conditioned, and how well it reproduces a function.
//
// With A the Gram matrix and b(x) the kernel sections at x, the nodal functions
// are u(x) = A⁻¹b(x), the squared power function is K(x,x) - b(x)·u(x), and the
// Lebesgue function is the 1-norm of u(x). Equation numbers are those of Zhou,
// "Density Problem and Approximation Error in Learning Theory".
//
// The precision is predicted, and every result carries a bound on its rounding
// error; where that is too wide, the work is repeated on a higher rung. The
// route follows from the traits of the kernel and the nodes:
//
//   - the Gaussian on equispaced nodes has closed forms, which need few bits
//     however large the condition number is;
//   - any other radial kernel on equispaced nodes has a Toeplitz Gram matrix,
//     and takes O(N²) operations;
//   - a separable kernel on tensor nodes is solved along one axis;
//   - all else goes through a dense Cholesky factorisation.
package interp

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// Geometry is what the kernel and the nodes determine, whatever the target.
type Geometry struct {
	// InverseNorm is the 2-norm of A⁻¹, and Cond its product with that of A.
	InverseNorm, Cond arith.Estimate
	// Power and Lebesgue are the suprema of those functions over the domain.
	// Power is exactly zero if the sections at the nodes span the kernel's space.
	Power, Lebesgue arith.Estimate
}

// SingularError says that the Gram matrix has no inverse.
type SingularError struct{ Rank, Points int }

func (e *SingularError) Error() string {
	return fmt.Sprintf("the Gram matrix of %d points has rank %d", e.Points, e.Rank)
}

// Interpolator answers questions about one kernel on one set of nodes, sharing
// its factorisation among them. It is not safe for concurrent use.
type Interpolator struct {
	problem
	geometry Geometry
	// base is the stage that gave the geometry, and raised the last one above it.
	base, raised stage
}

// stage is the problem on one rung.
type stage interface {
	bits() int
	geometry(ctx context.Context) (Geometry, error)
	fit(ctx context.Context, job *fitting) error
	portray(ctx context.Context, job *fitting) (Portrait, error)
}

// New factors the Gram matrix and finds the Geometry to the given digits. The
// error may be a *SingularError, or arith.ErrCeiling.
func New(ctx context.Context, k *kernel.Kernel, set *nodes.Set, digits int) (*Interpolator, error) {
	return solve(ctx, newProblem(k, set, digits))
}

func solve(ctx context.Context, p problem) (*Interpolator, error) {
	if err := checkRank(ctx, p.kernel, p.set); err != nil {
		return nil, err
	}
	in := &Interpolator{problem: p}
	bits := p.predictBits()
	if bits > arith.MaxBits*5/4 {
		return nil, arith.ErrCeiling
	}
	err := in.climb(ctx, bits, func(s stage) (err error) {
		in.geometry, err = s.geometry(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	in.base = in.raised
	return in, nil
}

// Geometry returns the measures that need no target.
func (in *Interpolator) Geometry() Geometry { return in.geometry }

// shortfall asks for the precision that an error bound shows to be needed.
type shortfall struct{ bits float64 }

func (s shortfall) Error() string { return fmt.Sprintf("%.0f bits are needed", s.bits) }

// climb calls try on rising rungs, from bits on, until it asks for no more.
func (in *Interpolator) climb(ctx context.Context, bits int, try func(stage) error) error {
	for {
		bits = arith.RungBits(min(bits, arith.MaxBits))
		s, err := in.stageAt(ctx, bits)
		if err == nil {
			err = try(s)
		}
		next := 2*bits - 4
		if lack, ok := errors.AsType[shortfall](err); ok {
			if !math.IsNaN(lack.bits) && !math.IsInf(lack.bits, 0) {
				next = max(bits+1, int(min(lack.bits, arith.MaxBits))+4)
			}
		} else if !errors.Is(err, arith.ErrPrecision) {
			return err
		}
		if bits == arith.MaxBits {
			return arith.ErrCeiling
		}
		bits = next
	}
}

var stages = arith.Rungs[*problem, stage]{Float64: newRung[float64], Double: newRung[arith.Double], Multi: newRung[arith.Multi]}

func (in *Interpolator) stageAt(ctx context.Context, bits int) (s stage, err error) {
	for _, s := range []stage{in.base, in.raised} {
		if s != nil && s.bits() == bits {
			return s, nil
		}
	}
	in.raised = nil // its memory is free for the next
	in.raised, err = stages.At(ctx, bits, &in.problem)
	return in.raised, err
}
