// Package numerics is the mathematics of kernsweep, as a library that needs no
// file, queue or server. This package holds no code: it lists the others, and
// states once the conventions that they share.
//
// "Paper A" is Ding-Xuan Zhou's "Density Problem and Approximation Error in
// Learning Theory". "Paper B" is Rui Wang, Yuesheng Xu and Mingsong Yan's
// "Sparse Representer Theorems for Learning in Reproducing Kernel Banach Spaces".
// Numbers in parentheses are equations of the paper that a package follows.
//
// # Solvers
//
//   - interp: conditioning, power function, Lebesgue constant and error of interpolation (A, section 3)
//   - approx: the best approximation from a ball of the kernel's space (A, sections 4 and 5)
//   - density: whether the space is dense, and distances from its finite parts (A, sections 2 and 6)
//   - rkhs: fits to data in the Hilbert space
//   - sparse: fits with an l1 or total variation norm (B, sections 5 and 6)
//   - lp: minimum norm interpolation in lp for p above 1 (B, section 5)
//
// # What they are given
//
//   - kernel, nodes: kernels and point sets, with exact parameters
//   - expr, functional: functions of x, and infinite sequences, from formulas
//   - sample, loss: data, and the losses of a prediction
//
// # What they stand on
//
//   - arith: the precision ladder, exact decimals, and values with their errors
//   - linalg, blas: linear algebra on every rung, and its float64 kernels
//   - quad: integrals and suprema
//   - parallel, cpu: the cores and the instruction set
//
// # Scaling
//
// A radial kernel is a function of r = |x-y|/σ that is 1 at r = 0. The Gaussian
// is exp(-r²), as in paper A, so paper B's σ and scikit-learn's length_scale
// are σ/√2. A dot-product kernel is a function of x·y/σ². Domains are cubes
// [a,b]^dim, σ is in their units, and L2 norms are integrals that are not
// divided by the volume. The Fourier transform is ∫ k(x) exp(-iξx) dx.
//
// # Objectives
//
// Losses are summed over the data, never averaged. A fit with λ > 0 minimises
//
//	Σ loss + (λ/2)·|f|²   in the Hilbert space
//	Σ loss + λ·|μ|        in l1, or among measures
//
// With λ = 0 it minimises the norm among interpolants, and with a radius R it
// minimises Σ loss subject to norm <= R. The square loss is (t-y)²/2.
//
// # Checked results
//
// Inputs are exact: an arith.Decimal of 0.1 is one tenth, and each rung of the
// ladder rounds it afresh. A solver takes the number of significant digits
// wanted, chooses its own precision, and returns arith.Estimate values: the true
// result lies within Err of Value. Err comes from a residual, a duality gap, a
// bound on rounding, or the difference from a second, finer computation. That is
// tested evidence, not a proof in interval arithmetic.
//
// An Estimate may hold fewer digits than were wanted, or be unknown, so ask its
// Digits before printing it. Nothing is jittered, clipped or truncated to make a
// problem easier. arith.ErrCeiling says that arith.MaxBits were not enough.
//
// # Storage, errors and concurrency
//
// Matrices are stored by rows, and a list of points holds one point after
// another. In arithmetic the first argument receives the result, and may alias
// an operand. A factorisation takes over the matrix that it is given; solvers
// leave their inputs alone.
//
// Bad input is an error. Only a programmer's mistake panics: a wrong shape, or
// a bad constant in a function named Must.
//
// Long computations stop when their context ends, and use as many cores as
// parallel.WithCores grants it, one by default. Results do not depend on that
// number. Kernels, node sets, expressions and estimates are immutable, and
// goroutines may share them; a Field, and whatever is built on one, holds
// scratch space and serves one goroutine.
package numerics
