package peaks

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// eachKernel runs a test for every kernel that has a Shape, in every dimension.
func eachKernel(t *testing.T, test func(t *testing.T, k *kernel.Kernel, random *rand.Rand)) {
	for _, name := range kernel.Names() {
		for dim := 1; dim <= MaxDim; dim++ {
			k, err := kernel.New(kernel.Spec{Name: name, Dim: dim, Sigma: arith.NewDecimal(1, 0)})
			if err == nil && k.Shape != nil {
				t.Run(name, func(t *testing.T) { test(t, k, rand.New(rand.NewPCG(uint64(dim), 7))) })
			}
		}
	}
}

func uniform(random *rand.Rand, n int, radius float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = radius * (2*random.Float64() - 1)
	}
	return x
}

// reference evaluates g by the kernel's own formula, which knows nothing of Shapes.
func reference(k *kernel.Kernel, points, c, at []float64) float64 {
	row := make([]float64, len(c))
	kernel.On(arith.Float64, k).Row(row, at, points)
	return blas.Dot(row, c)
}

func TestJetsAreDerivativesOfTheKernel(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel.Kernel, random *rand.Rand) {
		const h = 1e-4
		points, c, centre := uniform(random, 6*k.Dim, 0.7), uniform(random, 6, 1), uniform(random, k.Dim, 0.7)
		g := func(a int, da float64, b int, db float64) float64 {
			at := slices.Clone(centre)
			at[a] += da
			at[b] += db
			return reference(k, points, c, at)
		}
		jet := New(arith.Float64, k, points).NewJet(centre)
		near := func(what string, got, want, tolerance float64) {
			if !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
				t.Errorf("%s is %g, want %g", what, got, want)
			}
		}
		near("value", blas.Dot(jet.Values, c), g(0, 0, 0, 0), 1e-14)
		for a := range k.Dim {
			near("slope", blas.Dot(jet.Slopes[a], c), (g(a, h, 0, 0)-g(a, -h, 0, 0))/(2*h), 1e-5)
			for b := range k.Dim {
				near("curvature", jet.Hessian(c)[a*k.Dim+b], (g(a, h, b, h)-g(a, h, b, -h)-g(a, -h, b, h)+g(a, -h, b, -h))/(4*h*h), 1e-4)
			}
		}
	})
}

func (p *polynomial) at(h Point) (sum float64) {
	for offset, coefficient := range p.coefficients {
		for axis, stride := range p.strides() {
			coefficient *= power(h[axis], offset/stride%p.sides[axis])
		}
		sum += coefficient
	}
	return sum
}

// One section at a time leaves no cancellation between remainders to hide a bound that is too small.
func TestTaylorModelsEncloseTheSections(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel.Kernel, random *rand.Rand) {
		modelled := 0
		for range 400 {
			radius := math.Exp2(-float64(1 + random.IntN(6)))
			point, c := uniform(random, k.Dim, math.Exp2(2-7*random.Float64())), []float64{0.1}
			p := &prover[float64]{expander: newExpander(New(arith.Float64, k, point)), sizes: c, order: 4 + random.IntN(6)}
			p.c = c
			var box cell
			for axis := range k.Dim {
				box.radii[axis] = radius
			}
			var model polynomial
			var useful bool
			if k.Gaussian() {
				p.begin(p.order)
				p.addGaussian([]int{0}, box.centre, radius)
				rooted := c[0] * math.Sqrt(decay(&k.Traits, box.gap(p.points[0])))
				model = p.finished(1, rooted*gaussianRemainder(box.radii.Distance(Point{}), p.order), nil)
			} else if model, useful = p.model(box, &legacy{points: []int{0}}); !useful {
				continue
			}
			modelled++
			for range 10 {
				var h Point
				at := uniform(random, k.Dim, 2*radius)
				for axis := range at {
					at[axis] = max(-radius, min(radius, at[axis]))
					h[axis] = at[axis] / radius
				}
				want := reference(k, point, c, at)
				if err := math.Abs(model.at(h) - want); !(err <= model.slack+1e-14) || math.Abs(want) > model.bound(k.Dim, 0)+1e-14 {
					t.Fatalf("point %v, radius %g, order %d: error %g, slack %g", point, radius, p.order, err, model.slack)
				}
				if math.Abs(want) > c[0]*decay(&k.Traits, box.gap(p.points[0]))+1e-14 {
					t.Fatalf("point %v, radius %g: the kernel passes its decay", point, radius)
				}
			}
		}
		if modelled < 200 {
			t.Fatalf("only %d cells had a model", modelled)
		}
	})
}

// The proof must accept g just below its highest peak, and find that peak just above.
func TestProofIsSharp(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel.Kernel, random *rand.Rand) {
		const n, tolerance = 8, 1e-7
		points, c := uniform(random, n*k.Dim, 1), uniform(random, n, 1)
		s, highest, top := New(arith.Float64, k, points), 0.0, Point{}
		for try := range 300 {
			start := uniform(random, k.Dim, 2)
			if try < n {
				start = points[try*k.Dim : (try+1)*k.Dim]
			}
			centre := s.Climb(c, start, 1e-15, func(Point) bool { return false }).Centre
			if height := math.Abs(reference(k, points, c, centre)); height > highest {
				highest, top = height, Round(arith.Float64, centre)
			}
		}
		for _, height := range []float64{1, 1 + 3*tolerance} {
			scaled := make([]float64, n)
			blas.Scale(scaled, height/highest, c)
			proof, err := s.Prove(context.Background(), scaled, tolerance)
			if err != nil || proof.Abandoned || (proof.Excess <= tolerance) != (height == 1) {
				t.Fatalf("height %.9f: %+v, %v", height, proof, err)
			}
			if !slices.ContainsFunc(proof.Starts, func(start Point) bool { return start.Distance(top) < 0.05 }) {
				t.Fatalf("no start among %v is near %v", proof.Starts, top)
			}
		}
	})
}
