// Package linalg is dense linear algebra on every rung of the precision ladder.
//
// Matrices are stored by rows, and algorithms are arranged to spend their time
// in dot products of rows, the quickest kernel of every Field. Sets of vectors,
// such as right-hand sides or singular vectors, are therefore rows too.
//
// A factorisation takes over the matrix that it is given. It holds no Field:
// its methods take one, so goroutines can share it if each brings its own.
// Long operations heed their context and use the cores that it grants (see
// package parallel). Wrong shapes panic; a breakdown is arith.ErrPrecision.
package linalg
