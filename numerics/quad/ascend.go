package quad

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Ascend climbs from start to a local maximum of g in the box from lo to hi,
// faces and corners included. step is the distance over which g changes much. It
// takes Newton steps on differences, which cost dim² + dim + 1 evaluations each,
// and its error is four times the gain that the last quadratic model promises.
func Ascend[T any](ctx context.Context, field arith.Field[T], g func(z *T, x []T), start, lo, hi []float64, step float64, digits int) (Peak, error) {
	a := &ascent[T]{field: field, g: g, lo: lo, hi: hi, x: slices.Clone(start), point: field.Vector(len(start)), value: field.New(), trial: field.New()}
	a.evaluate(a.value, start)
	if !field.Finite(a.value) {
		return Peak{}, arith.ErrPrecision
	}
	tolerance := math.Ldexp(1, -min(arith.DigitBits(digits)+4, field.Bits()-3))
	spacing, radius, promise := 1e-4*step, step, math.Inf(1)
	for round := 0; round < 100 && spacing > 1e-13*step && ctx.Err() == nil; round++ {
		_, a.scale = field.Frexp(a.value)
		var move []float64
		if move, promise = a.newton(spacing, radius); promise <= tolerance {
			break
		}
		switch share := a.search(move); share {
		case 0:
			spacing /= 64 // the model is wrong at this spacing, as it is beside a kink
		case 1:
			radius = max(radius, 2*floats.Norm(move, 2))
		default:
			radius = 2 * share * floats.Norm(move, 2)
		}
	}
	if ctx.Err() != nil {
		return Peak{}, ctx.Err()
	}
	err := arith.Size(4 * promise).Times(arith.Magnitude(a.scale))
	return Peak{arith.NewEstimate(field.Big(a.value), err.Big()), a.x}, nil
}

type ascent[T any] struct {
	field        arith.Field[T]
	g            func(z *T, x []T)
	lo, hi, x    []float64
	point        []T
	value, trial *T
	// scale is the binary exponent of the value.
	scale int
}

func (a *ascent[T]) evaluate(z *T, x []float64) {
	arith.ConvertInto(a.field, a.point, arith.Float64, x)
	a.g(z, a.point)
}

// rise returns g(x) less the best value, scaled.
func (a *ascent[T]) rise(x []float64) float64 {
	a.evaluate(a.trial, x)
	a.field.Sub(a.trial, a.trial, a.value)
	frac, exp := a.field.Frexp(a.trial)
	return math.Ldexp(frac, min(exp-a.scale, 200))
}

// slopes returns the first and second derivatives along each axis, and the two
// offsets and rises from which they came. At a face both offsets point inward.
func (a *ascent[T]) slopes(spacing float64) (gradient, curvature []float64, offsets, rises [][2]float64) {
	for axis, x := range a.x {
		h := min(spacing, (a.hi[axis]-a.lo[axis])/4)
		offset := [2]float64{h, -h}
		if x+h > a.hi[axis] {
			offset[0] = -2 * h
		} else if x-h < a.lo[axis] {
			offset[1] = 2 * h
		}
		var rise [2]float64
		for i := range offset {
			moved := slices.Clone(a.x)
			moved[axis] += offset[i]
			if offset[i] = moved[axis] - x; offset[i] != 0 {
				rise[i] = a.rise(moved)
			}
		}
		half := (rise[0]/offset[0] - rise[1]/offset[1]) / (offset[0] - offset[1])
		gradient, curvature = append(gradient, rise[0]/offset[0]-half*offset[0]), append(curvature, 2*half)
		offsets, rises = append(offsets, offset), append(rises, rise)
	}
	return gradient, curvature, offsets, rises
}

// newton returns a move no longer than about radius, and the gain that it promises.
func (a *ascent[T]) newton(spacing, radius float64) (move []float64, promise float64) {
	gradient, curvature, offsets, rises := a.slopes(spacing)
	var free []int
	for axis, slope := range gradient {
		if !(math.IsNaN(slope) || slope < 0 && a.x[axis] == a.lo[axis] || slope > 0 && a.x[axis] == a.hi[axis]) {
			free = append(free, axis)
		}
	}
	if move = make([]float64, len(a.x)); len(free) == 0 {
		return move, 0
	}
	hessian := mat.NewSymDense(len(free), nil)
	for i, p := range free {
		hessian.SetSym(i, i, curvature[p])
		for j, q := range free[:i] {
			mixed := 0.0
			for k := range 2 {
				moved := slices.Clone(a.x)
				moved[p], moved[q] = moved[p]+offsets[p][k], moved[q]+offsets[q][k]
				mixed += (a.rise(moved) - rises[p][k] - rises[q][k]) / (2 * offsets[p][k] * offsets[q][k])
			}
			hessian.SetSym(i, j, mixed)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(hessian, true) {
		return move, math.Inf(1)
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	// Rounding in g shows as this much slope and curvature.
	noise := math.Ldexp(16, -a.field.Bits()) / spacing
	for k, bend := range eigen.Values(nil) {
		slope := 0.0
		for i, axis := range free {
			slope += vectors.At(i, k) * gradient[axis]
		}
		convex := bend > max(noise/spacing, 1e-6*floats.Norm(curvature, math.Inf(1)))
		if math.Abs(slope) <= noise && !convex {
			continue
		}
		length := math.Copysign(radius, slope)
		if math.Abs(slope) < -bend*radius {
			length = -slope / bend
		}
		if convex || bend < 0 {
			promise += bend * length * length / 2
		}
		promise += slope * length
		for i, axis := range free {
			move[axis] += length * vectors.At(i, k)
		}
	}
	return move, promise
}

// search takes the longest of move, move/2, ... that gains, and returns its share, or 0.
func (a *ascent[T]) search(move []float64) float64 {
	for share := 1.0; share > 1e-6; share /= 2 {
		next := slices.Clone(a.x)
		for axis := range next {
			next[axis] = min(max(next[axis]+share*move[axis], a.lo[axis]), a.hi[axis])
		}
		if a.rise(next) > 0 {
			a.x = next
			a.field.Add(a.value, a.value, a.trial)
			return share
		}
	}
	return 0
}
