// Package approx finds the best approximation of a function from a ball in a
// reproducing kernel Hilbert space:
//
//	error = min |f - g|  over g in the span of the kernel's sections, |g|_K <= R
//
// in the L2 norm or the supremum norm of a cube. The sections are those at
// finitely many nodes, or all of them. [Solve] answers many targets and radii at
// once, [Distance] drops the limit on the norm, and [Minimise] returns g itself.
//
// In L2 the embedding of the space is decomposed once, with every singular value
// to high relative accuracy; each radius is then a search along one curve. The
// Gaussian needs no Gram matrix for that, and a product kernel on tensor nodes
// only one axis. The whole spaces of the Matérn and Wendland kernels in dim 1
// are solved on meshes that follow the minimiser's boundary layers. Each result
// is computed at least twice, on different discretisations, and carries the
// difference as its error. In the supremum norm a duality gap encloses the error.
package approx
