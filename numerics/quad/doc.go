// Package quad computes integrals and suprema over a box [a,b]^dim.
//
// A [Target] is an expression together with what samples alone cannot tell:
// where its kinks, jumps and root-like singularities lie, and where a spike could
// hide. The box is cut there, and at the caller's own breaks ([Layout]), into
// cells on which everything is analytic. Each cell is sampled on a tensor grid of
// Gauss-Legendre points. The last Legendre coefficients of the samples estimate
// the error of the cell, and only cells whose error matters are bisected.
//
// [Norms] gives the L2 norm and the supremum of a caller's function from one set
// of samples, [Integrate] its integral, and [NewRule] the points and weights for
// a caller who does its own sums. [Maximize] and [Ascend] polish a single peak.
// Errors cover the discretisation; the rounding in a caller's function is the
// caller's to bound.
package quad
