// Package rkhs fits functions of a reproducing kernel Hilbert space to data,
// and bounds the error of every number that it returns.
//
// The fit minimises Σ ℓ(f(xᵢ), yᵢ) + (λ/2)·|f|², or the summed loss subject to
// |f| ≤ R, or |f| subject to f(xᵢ) = yᵢ. In each case f = Σ wᵢ·K(·,xᵢ).
//
// With the square loss, (K + λI)·w = y. One reduction of K, to low rank where it
// has one and then to a band, serves every λ and R and gives leave-one-out
// residuals in closed form. Errors follow from an estimate of the residual of
// that system. Where it is too large the residual is computed and w refined,
// and then everything is computed again from the exact input on a higher rung.
//
// The other losses are minimised by Newton's method and closed by a duality
// gap, which bounds the distance to the minimiser in the space's norm.
package rkhs
