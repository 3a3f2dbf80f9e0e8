package approx

import (
	"context"
	"errors"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// job is one computation of frames and loads.
type job struct {
	space  Space
	effort effort
	goals  []goal
}

// framed is the space that a frame has to describe: one axis, where that will do.
func (j job) framed() (s Space, tensor bool) {
	if axis, ok := j.space.axis(); ok {
		return axis, true
	}
	return j.space, false
}

// climb runs a computation from the precision that the job is predicted to need.
func climb[R any](ctx context.Context, j job, rungs arith.Rungs[job, R]) (result R, err error) {
	bits, err := predictBits(ctx, j)
	if err != nil {
		return result, err
	}
	for _, g := range j.goals {
		bits = rung(bits, g.logNorm/math.Ln2)
	}
	const attempts = 4
	for range attempts {
		if result, err = rungs.At(ctx, bits, j); !errors.Is(err, arith.ErrPrecision) {
			break
		}
		bits = arith.RungBits(bits)*3/2 + 1
	}
	return result, err
}

var gramProbes = arith.Rungs[job, int]{Double: probeGram[arith.Double], Multi: probeGram[arith.Multi]}

func probeGram[T any](ctx context.Context, f arith.Field[T], j job) (int, error) {
	b, err := newNewtonBasis(ctx, f, j.space, j.effort)
	if err != nil {
		return 0, err
	}
	return b.bits, nil
}

func predictBits(ctx context.Context, j job) (int, error) {
	s, tensor := j.framed()
	switch {
	case tensor && suitsTaylor(s):
		return newTaylor(s, j.effort).bits(j.effort), nil
	case s.Nodes == nil:
		return wholeBits(s, j.effort), nil
	}
	return gramBits(ctx, s, j.effort)
}

// gramBits finds the precision that the nodes need, by factoring their Gram matrix alone.
func gramBits(ctx context.Context, s Space, e effort) (int, error) {
	least, ample := s.rung(max(arith.DoubleBits, gramMargin(s, e)+8)), 2*e.depth+gramMargin(s, e)+16
	for bits := least; ; {
		needed, err := gramProbes.At(ctx, bits, job{space: s, effort: e})
		if !errors.Is(err, arith.ErrPrecision) {
			return max(least, needed), err
		}
		if next := 2 * arith.RungBits(bits); bits < ample {
			bits = min(next, ample)
		} else {
			bits = next
		}
	}
}

var spectraRungs = arith.Rungs[job, []*spectrum]{Float64: spectraOn[float64], Double: spectraOn[arith.Double], Multi: spectraOn[arith.Multi]}

func computeSpectra(ctx context.Context, s Space, e effort, goals []goal) ([]*spectrum, error) {
	return climb(ctx, job{s, e, goals}, spectraRungs)
}

func spectraOn[T any](ctx context.Context, f arith.Field[T], j job) (all []*spectrum, err error) {
	logScale := j.space.scaleBits() * math.Ln2
	err = embed(ctx, f, j, func(fr *frame[T], dim int, targets []loads) error {
		spectra, err := fr.spectra(ctx, f, dim, targets)
		for i, s := range spectra {
			s.logFloor = logScale - fr.floor*math.Ln2 + math.Log(float64(dim))/2
			s.logNoise = max(targets[i].logDoubt, s.logTarget-float64(j.effort.precision)*math.Ln2)
		}
		all = append(all, spectra...)
		return err
	})
	return all, err
}

// embed builds the frame and the targets' loads on its dim-th tensor power, and
// hands them to use: all at once, or in order, one target at a time.
func embed[T any](ctx context.Context, f arith.Field[T], j job, use func(fr *frame[T], dim int, targets []loads) error) error {
	s, tensor := j.framed()
	if !tensor {
		return embedScattered(ctx, f, j, use)
	}
	fr, err := axisFrame(ctx, f, s, j.effort)
	if err != nil {
		return err
	}
	dim, targets := j.space.Kernel.Dim, make([]loads, len(j.goals))
	for i, g := range j.goals {
		if targets[i], err = project(ctx, projection{j.space, j.effort, fr.basis, g}); err != nil {
			return err
		}
	}
	return use(fr, dim, targets)
}

func axisFrame[T any](ctx context.Context, f arith.Field[T], s Space, e effort) (fr *frame[T], err error) {
	if suitsTaylor(s) {
		return taylorFrame(ctx, f, newTaylor(s, e), e)
	}
	var newton *newtonBasis[T]
	bits, weightBits := wholeResolution(s, e), 0.0
	if s.Nodes != nil {
		if newton, err = newNewtonBasis(ctx, f, s, e); err != nil {
			return nil, err
		}
		bits, weightBits = newton.resolution(e), newton.conditionBits/2
	}
	panels, ok := newMesher(s, bits, weightBits).panels(e)
	if !ok {
		return nil, errTooCostly
	}
	mirrored := newton == nil && s.Kernel.Form == kernel.Radial
	if mirrored {
		panels[0].size += panels[0].size % 2
	}
	b, err := newNodalBasis(ctx, panels, mirrored, e)
	if err != nil {
		return nil, err
	}
	switch points, weights := quadrature(f, b); {
	case newton != nil:
		fr, err = newton.sample(ctx, f, s, points, weights)
	case mirrored:
		fr, err = mirroredFrame(ctx, f, s, e, points, weights)
	default:
		fr, err = wholeFrame(ctx, f, s, e, b.size, points, weights)
	}
	if err != nil {
		return nil, err
	}
	if fr.basis = b; !math.IsInf(fr.floor, 1) {
		fr.floor = min(fr.floor, bits)
	}
	return fr, nil
}

// wholeResolution is how many bits below the scale polynomials must match the whole space's unit ball.
func wholeResolution(s Space, e effort) float64 {
	if s.Kernel.Rank > 0 {
		return float64(e.depth + e.precision)
	}
	return float64(e.depth + 4)
}

// resolution is wholeResolution for the span of the basis.
func (b *newtonBasis[T]) resolution(e effort) float64 {
	if b.complete {
		return b.conditionBits/2 + float64(max(e.precision, e.accuracy))
	}
	return max(b.conditionBits/2, float64(e.depth)) + 8
}
