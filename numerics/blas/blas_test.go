package blas_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gonumblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/cpu/cputest"
	"github.com/kernsweep/kernsweep/numerics/parallel"
)

// call holds the arguments of any routine, with room for every operand in any orientation.
type call struct {
	m, n, k, stride, incX, incY int
	tA, tB                      gonumblas.Transpose
	side                        gonumblas.Side
	uplo                        gonumblas.Uplo
	diag                        gonumblas.Diag
	alpha, beta                 float64
	a, b                        []float64
}

// Each routine writes its results to z.
var routines = map[string]func(impl gonumblas.Float64, c call, z []float64){
	"Ddot":  func(impl gonumblas.Float64, c call, z []float64) { z[0] = impl.Ddot(c.n, c.a, c.incX, c.b, c.incY) },
	"Daxpy": func(impl gonumblas.Float64, c call, z []float64) { impl.Daxpy(c.n, c.alpha, c.a, c.incX, z, c.incY) },
	"Dscal": func(impl gonumblas.Float64, c call, z []float64) { impl.Dscal(c.n, c.alpha, z, c.incX) },
	"Drot": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Drot(c.n, z, c.incX, z[len(z)/2:], c.incY, c.alpha, c.beta)
	},
	"Dgemv": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dgemv(c.tA, c.m, c.n, c.alpha, c.a, c.stride, c.b, c.incX, c.beta, z, c.incY)
	},
	"Dsymv": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dsymv(c.uplo, c.n, c.alpha, c.a, c.stride, c.b, c.incX, c.beta, z, c.incY)
	},
	"Dger": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dger(c.m, c.n, c.alpha, c.a, max(c.incX, 1), c.b, max(c.incY, 1), z, c.stride)
	},
	"Dgemm": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dgemm(c.tA, c.tB, c.m, c.n, c.k, c.alpha, c.a, c.stride, c.b, c.stride, c.beta, z, c.stride)
	},
	"Dsyrk": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dsyrk(c.uplo, c.tA, c.n, c.k, c.alpha, c.a, c.stride, c.beta, z, c.stride)
	},
	"Dsyr2k": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dsyr2k(c.uplo, c.tA, c.n, c.k, c.alpha, c.a, c.stride, c.b, c.stride, c.beta, z, c.stride)
	},
	"Dsymm": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dsymm(c.side, c.uplo, c.m, c.n, c.alpha, c.a, c.stride, c.b, c.stride, c.beta, z, c.stride)
	},
	"Dtrmm": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dtrmm(c.side, c.uplo, c.tA, c.diag, c.m, c.n, c.alpha, c.a, c.stride, z, c.stride)
	},
	"Dtrsm": func(impl gonumblas.Float64, c call, z []float64) {
		impl.Dtrsm(c.side, c.uplo, c.tA, c.diag, c.m, c.n, c.alpha, c.a, c.stride, z, c.stride)
	},
}

func uniform(random *rand.Rand, n int, size float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = size * (2*random.Float64() - 1)
	}
	return x
}

// newCall returns random operands. A's diagonal dominates, so that its triangles are well conditioned.
func newCall(m, n, k, padding int) call {
	c := call{m: m, n: n, k: k, stride: max(m, n, k, 1) + padding, incX: 1, incY: 1, alpha: 1, beta: 1,
		tA: gonumblas.NoTrans, tB: gonumblas.NoTrans, side: gonumblas.Left, uplo: gonumblas.Lower, diag: gonumblas.NonUnit}
	random := rand.New(rand.NewPCG(uint64(m), uint64(n)))
	c.a, c.b = uniform(random, c.stride*(c.stride+6), 1/float64(c.stride)), uniform(random, c.stride*(c.stride+6), 1)
	for i := range c.stride {
		c.a[i*c.stride+i] += 2
	}
	return c
}

func oneOf[V any](t *rapid.T, values ...V) V { return rapid.SampledFrom(values).Draw(t, "option") }

func drawCall(t *rapid.T) call {
	// Sizes lie around those of tiles, and now and then around those of blocks.
	size := func() int {
		return oneOf(t, 0, 0, 8, 20, 28, 60, 60, oneOf(t, 90, 125, 188, 252)) + rapid.IntRange(0, 9).Draw(t, "size")
	}
	c := newCall(size(), size(), size(), oneOf(t, 0, 3))
	c.incX, c.incY = oneOf(t, 1, 1, 3, -2), oneOf(t, 1, 1, 2, -3)
	c.tA, c.tB = oneOf(t, gonumblas.NoTrans, gonumblas.Trans), oneOf(t, gonumblas.NoTrans, gonumblas.Trans)
	c.side, c.uplo = oneOf(t, gonumblas.Left, gonumblas.Right), oneOf(t, gonumblas.Lower, gonumblas.Upper)
	c.diag = oneOf(t, gonumblas.NonUnit, gonumblas.Unit)
	c.alpha, c.beta = oneOf(t, -0.7, 1, 2.5, 0), oneOf(t, 0.3, 1, 0)
	return c
}

func TestRoutinesMatchGonum(t *testing.T) {
	cputest.Each(t, func(t *testing.T) {
		for name, routine := range routines {
			t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
				c := drawCall(t)
				got, want := slices.Clone(c.b), slices.Clone(c.b)
				routine(blas.Implementation{}, c, got)
				routine(gonum.Implementation{}, c, want)
				for i := range got {
					if !(math.Abs(got[i]-want[i]) < 1e-13) {
						t.Fatalf("entry (%d, %d) is %v, want %v", i/c.stride, i%c.stride, got[i], want[i])
					}
				}
			}))
		}
	})
}

func TestZeroBetaIgnoresTheOldResult(t *testing.T) {
	cputest.Each(t, func(t *testing.T) {
		c := newCall(70, 70, 70, 0)
		c.beta = 0
		for _, name := range []string{"Dgemv", "Dsymv", "Dgemm", "Dsyrk", "Dsyr2k", "Dsymm"} {
			z := slices.Repeat([]float64{math.NaN()}, len(c.b))
			if routines[name](blas.Implementation{}, c, z); math.IsNaN(z[0]) {
				t.Errorf("%s reads the old result", name)
			}
		}
	})
}

func TestCoresDoNotChangeTheResult(t *testing.T) {
	cputest.Each(t, func(t *testing.T) {
		c := newCall(401, 395, 270, 1)
		c.beta = 0.3
		for name, routine := range routines {
			alone, shared := slices.Clone(c.b), slices.Clone(c.b)
			routine(blas.Implementation{}, c, alone)
			routine(blas.On(parallel.WithCores(t.Context(), 5)), c, shared)
			if !slices.Equal(alone, shared) {
				t.Errorf("%s depends on the number of cores", name)
			}
		}
	})
}

func TestElementwiseKernels(t *testing.T) {
	cputest.Each(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for n := range 70 {
			x, y, z := uniform(random, n, 700), uniform(random, n, 1), make([]float64, n+1)
			copy(x, []float64{0, 1e-300, -720, -745.1, -746, 709.4, 710, -1e300, 1e300, math.Inf(1), math.Inf(-1), math.NaN()})
			blas.Exp(z[:n], x)
			sum := 0.0
			for i := range x {
				want := math.Exp(x[i])
				if gap := math.Abs(z[i] - want); !(gap <= 0x1p-51*want+5e-324) && fmt.Sprint(z[i]) != fmt.Sprint(want) {
					t.Fatalf("exp(%v) = %v, want %v", x[i], z[i], want)
				}
				sum += math.Abs(y[i])
			}
			blas.Mul(z[:n], y, y)
			if z[n] != 0 || n > 0 && z[n-1] != y[n-1]*y[n-1] || math.Abs(blas.SumAbs(y)-sum) > 1e-13 {
				t.Fatalf("length %d: Mul gives %v and SumAbs %v for %v", n, z, blas.SumAbs(y), y)
			}
		}
	})
}

func BenchmarkRoutines(b *testing.B) {
	cputest.Each(b, func(b *testing.B) {
		for _, size := range [][3]int{{64, 64, 64}, {1000, 1000, 32}, {1000, 32, 1000}, {1000, 1000, 1000}} {
			c := newCall(size[0], size[1], size[2], 0)
			for _, name := range []string{"Dgemm", "Dsyrk", "Dsyr2k", "Dsymm", "Dtrmm", "Dtrsm", "Dgemv", "Dsymv"} {
				b.Run(fmt.Sprintf("%s/%dx%dx%d", name, c.m, c.n, c.k), func(b *testing.B) {
					z := slices.Clone(c.b)
					for b.Loop() {
						if name == "Dtrmm" || name == "Dtrsm" {
							copy(z, c.b)
						}
						routines[name](blas.Implementation{}, c, z)
					}
				})
			}
		}
	})
}
