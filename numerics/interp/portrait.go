package interp

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// Portrait holds the functions behind the results, sampled for drawing. Beyond
// dim 1 the samples are a grid over the first two axes, the first varying
// slowest, with the other coordinates at the middle of the domain.
type Portrait struct {
	// Ticks are the coordinates of the samples along an axis.
	Ticks           []float64
	Power, Lebesgue []*big.Float
	// The rest needs a target. Data are the values that are interpolated.
	Target, Interpolant, Error, Data []*big.Float
	Expansion                        kernel.Expansion
}

// Portray samples the functions. The target may be nil, and a zero cutoff is none.
func (in *Interpolator) Portray(ctx context.Context, target *quad.Target, cutoff arith.Decimal) (portrait Portrait, err error) {
	data := in.sampled(target)
	if target != nil && cutoff.Sign() > 0 {
		if _, data, err = in.fitBandLimited(ctx, target, cutoff); err != nil {
			return portrait, err
		}
	}
	// Weights and the power function need the factorisation that the closed forms avoid.
	direct, bits := in, in.base.bits()
	if in.route == gaussianRoute {
		direct = &Interpolator{problem: in.problem, geometry: in.geometry}
		direct.route = toeplitzRoute
		bits = direct.predictBits()
	}
	job := direct.newFitting(target, data)
	err = direct.climb(ctx, bits, func(s stage) (err error) {
		portrait, err = s.portray(ctx, job)
		return err
	})
	return portrait, err
}

// solver is a basis with a Cholesky factor.
type solver[T any] interface {
	Sections(z, x []T)
	Measure(f arith.Field[T], values, sections []T)
	Solve(values []T)
}

func (r *rung[T]) portray(ctx context.Context, job *fitting) (portrait Portrait, err error) {
	f := r.field
	if _, err := r.basis.InverseNorm(ctx); err != nil {
		return portrait, err
	}
	// Weights on tensor nodes cancel along every axis.
	if needed := r.accuracy() + r.slack() + float64(r.order)*r.basis.Loss(); !(needed <= float64(r.bits())) {
		return portrait, shortfall{needed}
	}
	axes := r.portraitAxes()
	portrait.Ticks = arith.Convert(arith.Float64, f, axes[0].Points)
	count := len(portrait.Ticks)
	if len(axes) > 1 {
		count *= count
	}
	sample := func(function blockFunction[T]) []T {
		z := f.Vector(count)
		if err == nil {
			err = function(z, axes)
		}
		return z
	}
	measured := r.measurer()
	for measure, curve := range []*[]*big.Float{lebesgue: &portrait.Lebesgue, squaredPower: &portrait.Power} {
		*curve = bigs(f, sample(pointByPoint(ctx, f, len(axes), func(z *T, x []T) { measured(z, x, measure) })))
	}
	if err != nil || job.target == nil {
		return portrait, err
	}
	if err := r.fit(ctx, job); err != nil && !r.last(err) {
		return portrait, err
	}
	g, err := r.Interpolate(ctx, job)
	if err != nil {
		return portrait, err
	}
	sampler := quad.NewSampler(f, job.target)
	var undefined error
	interpolant, target := sample(g.on), sample(pointByPoint(ctx, f, len(axes), func(z *T, x []T) {
		if err := sampler.Eval(z, x); err != nil {
			undefined = err
		}
	}))
	if err != nil || undefined != nil {
		return portrait, cmp.Or(err, undefined)
	}
	portrait.Target, portrait.Interpolant, portrait.Data = bigs(f, target), bigs(f, interpolant), bigs(f, g.values)
	for i := range target {
		if f.Sub(&target[i], &target[i], &interpolant[i]); arith.Log2(f, &target[i]) < g.noise {
			f.SetInt(&target[i], 0)
		}
	}
	portrait.Error = bigs(f, target)
	if err := alongAxes(ctx, g.values, r.factorSet.Len(), r.order, r.basis.(solver[T]).Solve); err != nil {
		return portrait, err
	}
	portrait.Expansion, err = kernel.NewExpansion(f, r.kernel, nodes.Points(f, r.set), g.values)
	return portrait, err
}

// portraitAxes samples each cell several times, as far as a picture can show.
func (r *rung[T]) portraitAxes() []quad.Axis[T] {
	f, cells := r.field, int(math.Round(r.perAxis()))
	if _, ok := r.set.Spacing(); ok {
		cells = r.set.Intervals()
	}
	least, most := 600, 2400
	if r.set.Dim > 1 {
		least, most = 72, 120
	}
	intervals := min(most, cells*max(4, least/cells))
	ticks, middle := nodes.Points(f, closedSet(intervals, r.set.Domain)), nodes.Points(f, closedSet(2, r.set.Domain))[1:2]
	axes := slices.Repeat([]quad.Axis[T]{{Points: middle}}, r.set.Dim)
	for a := range min(2, len(axes)) {
		axes[a].Points = ticks
	}
	return axes
}

func closedSet(intervals int, domain nodes.Domain) *nodes.Set {
	set, _ := nodes.New(nodes.Closed, intervals+1, 1, domain) // the domain has served before
	return set
}

// measurer returns the Lebesgue function or the power function, as a product over the factors.
func (r *rung[T]) measurer() func(z *T, x []T, measure int) {
	f, b, dim := r.field, r.basis.(solver[T]), r.factor.Dim
	evaluator, product, sections := kernel.On(f, r.factor), newPowerProduct(f), f.Vector(r.factorSet.Len())
	known := map[[2]float64][]T{}
	return func(z *T, x []T, measure int) {
		f.SetInt(z, 1)
		product.reset()
		for part := range slices.Chunk(x, dim) {
			key := [2]float64{f.Float64(&part[0]), f.Float64(&part[min(1, dim-1)])}
			if known[key] == nil {
				values := f.Vector(measures + 1) // then K(x,x)
				evaluator.At(&values[measures], part, part)
				f.Set(&values[squaredPower], &values[measures])
				b.Sections(sections, part)
				b.Measure(f, values, sections)
				known[key] = values
			}
			f.Mul(z, z, &known[key][lebesgue])
			product.include(&known[key][squaredPower], &known[key][measures])
		}
		if measure == squaredPower {
			if f.Sqrt(z, product.sum); !f.Finite(z) || r.complete() {
				f.SetInt(z, 0)
			}
		}
	}
}

func bigs[T any](f arith.Field[T], x []T) []*big.Float {
	values := make([]*big.Float, len(x))
	for i := range x {
		values[i] = new(big.Float).SetPrec(arith.Float64Bits).Set(f.Big(&x[i]))
	}
	return values
}
