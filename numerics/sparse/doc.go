// Package sparse solves l1 problems over finitely or infinitely many columns.
package sparse
