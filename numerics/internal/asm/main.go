// Command asm generates the assembly kernels of packages blas and arith with
// avo. It is a module of its own, so that users of those packages do not depend
// on avo. Run go generate in this folder.
package main

import (
	"flag"
	"log"
	"os"
	"regexp"

	"github.com/mmcloughlin/avo/build"
)

//go:generate go run . -out ../../blas/avx2_amd64.s -stubs ../../blas/avx2_amd64.go -pkg blas float AVX2
//go:generate go run . -out ../../blas/avx512_amd64.s -stubs ../../blas/avx512_amd64.go -pkg blas float AVX512
//go:generate go run . -out ../../arith/double_avx2_amd64.s double AVX2
//go:generate go run . -out ../../arith/double_avx512_amd64.s double AVX512
//go:generate go run . -out ../../arith/limbs_amd64.s limbs
//go:generate go run . -out ../../arith/ifma_amd64.s ifma

func main() {
	flag.Parse()
	set := simd{name: flag.Arg(1), lanes: map[string]int{"AVX2": 4, "AVX512": 8}[flag.Arg(1)]}
	switch flag.Arg(0) {
	case "float":
		set.vectorKernels()
		set.matrixKernels()
	case "double":
		set.doubleKernels()
	case "limbs":
		limbKernels()
	case "ifma":
		ifmaKernel()
	default:
		log.Fatalf("no kernels are called %q", flag.Arg(0))
	}
	build.Generate()
	if set.name == "AVX2" {
		checkRegisters(flag.Lookup("out").Value.String())
	}
}

// checkRegisters refuses AVX2 code for which avo has chosen registers that only AVX-512 has.
func checkRegisters(path string) {
	code, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	if line := regexp.MustCompile(`.*\b[XY](1[6-9]|[23]\d)\b.*`).Find(code); line != nil {
		log.Fatalf("%s needs more than 16 registers: %s", path, line)
	}
}
