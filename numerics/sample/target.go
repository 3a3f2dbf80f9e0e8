package sample

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// Sampled returns the set of a target's values at some points. A jump that lies
// on a rational point is decided exactly.
func Sampled(target *quad.Target, points *nodes.Set) *Set {
	var (
		mutex sync.Mutex
		held  int
		known []*big.Float
	)
	return Computed(points, func(bits int) (values []*big.Float, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		if bits > held {
			f := arith.Multiprecision(bits + 64)
			if values, err = targetValues(f, target, points); err != nil {
				return nil, err
			}
			held, known = f.Bits()-32, values
		}
		return known, nil
	})
}

func targetValues(f arith.Field[arith.Multi], target *quad.Target, points *nodes.Set) ([]*big.Float, error) {
	sampler, z, exact := quad.NewSampler(f, target), f.New(), make([]*big.Rat, points.Dim)
	var rounded []arith.Multi
	if _, rational := points.Exact(0, 0); !rational {
		rounded = nodes.Points(f, points)
	}
	values := make([]*big.Float, points.Len())
	for i := range values {
		for axis := range exact {
			if exact[axis], _ = points.Exact(i, axis); rounded != nil {
				exact[axis] = nearestShort(f, &rounded[i*points.Dim+axis], points.Domain)
			}
		}
		if err := sampler.Exact(z, exact); err != nil {
			return nil, err
		}
		// What is no more than the rounding of a zero, such as sin(pi), is zero.
		if arith.Log2(f, z) <= sampler.Log2Error() {
			f.SetInt(z, 0)
		}
		values[i] = f.Big(z)
	}
	return values, nil
}

// nearestShort returns x, or the middle of the domain if x is a rounding of it.
func nearestShort(f arith.Field[arith.Multi], x *arith.Multi, domain nodes.Domain) *big.Rat {
	middle, rounded := domain.At(big.NewRat(1, 2)), f.New()
	if f.SetRat(rounded, middle); f.Cmp(rounded, x) == 0 {
		return middle
	}
	exact, _ := f.Big(x).Rat(nil)
	return exact
}

// Approximant is an expansion in scaled variables that stands for a target.
type Approximant struct {
	Function kernel.Expansion
	Axes     []Scale
	Values   Scale
}

// DistanceL2 returns the L2 norm of the target less the approximant, to the given
// digits or to within floor. waves is the number of the target's samples per axis.
func (a Approximant) DistanceL2(ctx context.Context, target *quad.Target, waves, digits int, floor *big.Float) (arith.Estimate, error) {
	rungs := arith.Rungs[distanceJob, distanceResult]{Float64: distanceOn[float64], Double: distanceOn[arith.Double], Multi: distanceOn[arith.Multi]}
	// At first the rounding need only be well below the target itself.
	job := distanceJob{a, target, a.layout(target.Box(), waves), digits, arith.SizeOfBig(floor).Over(arith.Size(Negligible * math.Pow10(digits+2)))}
	var last arith.Estimate
	for bits := arith.Float64Bits; bits <= arith.MaxBits; {
		found, err := rungs.At(ctx, bits, job)
		switch {
		case errors.Is(err, arith.ErrPrecision):
			bits = arith.RungBits(bits + int(max(1, min(float64(found.noise-job.allowed), float64(bits)))))
			continue
		case err != nil:
			return last, err
		}
		last = found.norm.Widen(found.noise.Big())
		if !last.Known() || last.Digits() >= digits || last.Upper().Cmp(floor) <= 0 {
			break
		}
		wanted := arith.SizeOfBig(last.Value).Over(arith.Size(math.Pow10(digits + 2)))
		if found.noise < wanted {
			break // it is the mesh that falls short
		}
		job.allowed, bits = min(wanted, found.noise-16), arith.RungBits(bits+1)
	}
	return last, nil
}

type distanceJob struct {
	Approximant
	target *quad.Target
	layout quad.Layout
	digits int
	// allowed is the L2 norm that rounding errors may have.
	allowed arith.Magnitude
}

type distanceResult struct {
	norm  arith.Estimate
	noise arith.Magnitude
}

func distanceOn[T any](ctx context.Context, f arith.Field[T], job distanceJob) (distanceResult, error) {
	g, err := kernel.Bind(f, job.Function)
	if err != nil {
		return distanceResult{}, err
	}
	box, x, value, factor := job.target.Box(), f.Vector(len(job.Axes)), f.New(), f.New()
	scales, scaleValue := make([]func(*T), len(x)), scaler(f, job.Values)
	for axis := range scales {
		scales[axis] = scaler(f, job.Axes[axis])
	}
	f.SetDecimal(factor, job.Values.Factor)
	f.SumAbs(value, g.Weights)
	rounding := job.rounding(f.Bits(), kernel.On(f, kernel.Must(job.Function.Kernel)).Rounding(append(corner(f, job.Axes, box), g.Centres...)))
	offset := arith.Magnitude(job.Values.Offset.Log10()*math.Log2(10)).Times(arith.Roundoff(f), 2)
	noise := rounding.Times(arith.SizeOf(f, value)).Over(arith.SizeOf(f, factor)).Plus(offset)
	result := distanceResult{noise: noise.Times(RootVolume(box))}
	if !(result.noise <= job.allowed) || f.Bits() < arith.WideBits && math.Abs(float64(job.allowed)) > 400 {
		return result, arith.ErrPrecision
	}
	residual := quad.Residual[T]{Layout: job.layout, Digits: job.digits + 1, L2: true, Log2Noise: float64(max(noise, job.allowed-200))}
	residual.Eval = func(values []T, b *quad.Block[T]) error {
		for i := range values {
			b.Point(f, x, i)
			for axis, scale := range scales {
				scale(&x[axis])
			}
			g.At(value, nil, x)
			f.Set(&values[i], &b.Target[i])
			scaleValue(&values[i])
			f.Sub(&values[i], &values[i], value)
			f.Quo(&values[i], &values[i], factor)
		}
		return ctx.Err()
	}
	norms, err := quad.Norms(ctx, f, job.target, residual)
	result.norm = norms.L2
	return result, err
}

// rounding returns the error of a kernel's value, with what scaling the points adds.
func (a Approximant) rounding(bits int, own kernel.Rounding) arith.Magnitude {
	lost := arith.Nothing
	for _, axis := range a.Axes {
		lost = max(lost, arith.Magnitude((axis.Offset.Log10()+axis.Factor.Log10()-kernel.Must(a.Function.Kernel).Width().Log10())*math.Log2(10)))
	}
	return own.Relative.Plus(lost.Times(arith.Magnitude(1-bits))).Times(own.Peak, 2)
}

// corner returns the scaled point of a box that is farthest from the origin.
func corner[T any](f arith.Field[T], axes []Scale, box quad.Box) []T {
	point, other := f.Vector(len(axes)), f.New()
	for axis, scale := range axes {
		f.SetDecimal(&point[axis], scale.Apply(box.Lo))
		if f.SetDecimal(other, scale.Apply(box.Hi)); f.CmpAbs(other, &point[axis]) > 0 {
			f.Set(&point[axis], other)
		}
	}
	return point
}

// Reach returns the largest root of K(x,x) on a box, whose axes are scaled.
func Reach(k *kernel.Kernel, axes []Scale, box quad.Box) arith.Magnitude {
	f := arith.Multiprecision(arith.WideBits)
	return kernel.On(f, k).Rounding(corner(f, axes, box)).Peak.Sqrt()
}

// RootVolume returns the L2 norm of 1 on a box.
func RootVolume(box quad.Box) arith.Magnitude {
	return arith.Magnitude(box.Hi.Sub(box.Lo).Log10() * math.Log2(10) * float64(box.Dim) / 2)
}

// layout tells the integrator where the approximant has its features: at the
// centres, unless the kernel is analytic and wider than their spacing.
func (a Approximant) layout(box quad.Box, waves int) quad.Layout {
	layout, k := quad.Layout{Waves: waves + 1}, kernel.Must(a.Function.Kernel)
	width := new(big.Rat).Quo(k.Width().Rat(), a.Axes[0].Factor.Rat())
	relative, _ := new(big.Rat).Quo(width, box.Hi.Sub(box.Lo).Rat()).Float64()
	if k.Form != kernel.Radial || k.Smoothness == kernel.Analytic && relative*float64(waves) >= 1 {
		return layout
	}
	layout.Layer, _ = width.Float64()
	layout.Layer = max(layout.Layer, math.SmallestNonzeroFloat64)
	cells, breaks := 1.0, make([][]*big.Rat, box.Dim)
	for i, coordinate := range a.Function.Centres {
		axis := i % box.Dim
		x := coordinate.Rat()
		x.Quo(x, a.Axes[axis].Factor.Rat()).Add(x, a.Axes[axis].Offset.Rat())
		if axis == 0 {
			layout.Cones = append(layout.Cones, make([]float64, box.Dim))
		}
		layout.Cones[i/box.Dim][axis], _ = x.Float64()
		if breaks[axis] = append(breaks[axis], x); k.Compact && box.Dim == 1 {
			breaks[0] = append(breaks[0], new(big.Rat).Add(x, width), new(big.Rat).Sub(x, width))
		}
	}
	lo, hi := box.Lo.Rat(), box.Hi.Rat()
	for axis, list := range breaks {
		list = slices.DeleteFunc(list, func(x *big.Rat) bool { return x.Cmp(lo) < 0 || x.Cmp(hi) > 0 })
		slices.SortFunc(list, (*big.Rat).Cmp)
		breaks[axis] = slices.CompactFunc(list, func(x, y *big.Rat) bool { return x.Cmp(y) == 0 })
		cells *= float64(len(breaks[axis]))
	}
	// Centres on a grid lie on few lines, which make better cuts than cones do.
	if cells <= 4*float64(len(layout.Cones)) {
		layout.Breaks, layout.Cones = breaks, nil
	}
	return layout
}
