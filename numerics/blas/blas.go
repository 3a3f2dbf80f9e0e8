// Package blas holds fast float64 kernels, in generated assembly for AVX2 and
// AVX-512 and in plain Go, chosen at run time by package cpu.
//
// Importing the package registers its Implementation with gonum's blas64, so
// that gonum's LAPACK and package mat run on it too. The routines use one core
// unless they come from On. Wrong shapes panic.
package blas

import (
	"context"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
)

// Implementation is gonum's BLAS with the routines that matter for speed replaced.
type Implementation struct {
	gonum.Implementation
	ctx context.Context
}

func init() { blas64.Use(Implementation{}) }

// On returns an Implementation whose matrix products use the cores that ctx
// grants (see package parallel), with the same results on any number of them.
// Once ctx ends they return early, so the caller must check it.
func On(ctx context.Context) Implementation { return Implementation{ctx: ctx} }

func (impl Implementation) context() context.Context {
	if impl.ctx == nil {
		return context.Background()
	}
	return impl.ctx
}
