//go:build !amd64

package arith

// Without assembly, useADX is constant and the compiler drops the calls of these.

func useADX() bool { return false }

var (
	addMulADX, subMulADX func(z, x *uint64, n int, y uint64) uint64
	roundADX             func(z, x *uint64, n int) int
	mulADX               func(z, x, y, work *uint64, n, size int) int
	addADX               func(z, x, y, work *uint64, n, shift, signs int) int
	dotADX               func(x, y *Multi, terms, exp, n int, product, positive, negative *uint64) int
	shortMulADX          func(z, x, y *Multi) bool
	shortAddADX          func(z, x, y *Multi, xSign, ySign int) bool
	dotIFMA              func(x, y *Multi, terms, exp, digits, blocks int, records, sums, carries *uint64)
)
