// Command asm generates the assembly kernels of packages blas and arith with
// avo. It is a module of its own, so that users of those packages do not depend
// on avo. Run go generate in this folder.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

//go:generate go run . -out ../../blas/avx2_amd64.s -stubs ../../blas/avx2_amd64.go -pkg blas float AVX2
//go:generate go run . -out ../../blas/avx512_amd64.s -stubs ../../blas/avx512_amd64.go -pkg blas float AVX512

func main() {
	flag.Parse()
	set := simd{name: flag.Arg(1), lanes: map[string]int{"AVX2": 4, "AVX512": 8}[flag.Arg(1)]}
	switch flag.Arg(0) {
	case "float":
		set.vectorKernels()
		set.matrixKernels()
	default:
		log.Fatalf("no kernels are called %q", flag.Arg(0))
	}
	build.Generate()
}
