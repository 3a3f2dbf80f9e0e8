// Package sparse minimises a loss plus an l1 or total variation norm over
// finitely or infinitely many columns, and certifies the result. It follows
// "Sparse representer theorems for learning in reproducing kernel Banach spaces"
// (paper B), sections 5 and 6.
//
// The columns are those of a [Matrix], the terms of [Infinite] sequences, or, in
// [Fit], a kernel's sections with centres at the data or anywhere. A solution has
// few terms, and they lie where the dual function g = Σ c_i v_i touches its bound.
// So the solver works on a few columns at a time, and scans g for those it lacks:
//
//   - Piecewise linear losses and exact fits are linear programs, for a dual and a
//     primal simplex method on one basis.
//   - The square and logistic losses follow their path in lambda by Newton's
//     method on the signed support.
//   - Centres that may lie anywhere slide, by Newton's method on weights and
//     centres together.
//
// Every algorithm runs on each rung of the precision ladder, and a higher rung
// starts from the basis of the one below. The objective is checked by the duality
// gap of the whole problem, for which the last scan proves the bound on g. Weights,
// norm and predictions are checked by how they respond to the residuals and to
// errors of the size of rounding. A weight or a slack that is zero within that
// error is a tie, which only a rung far finer than the input's digits may decide.
package sparse
