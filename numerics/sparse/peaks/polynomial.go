package peaks

import (
	"math"
	"sync"

	gonum "gonum.org/v1/gonum/blas"

	"github.com/kernsweep/kernsweep/numerics/blas"
)

// arena lends storage to a recursion, which gives it back by resetting used.
type arena struct {
	numbers []float64
	used    int
}

func (a *arena) take(n int) []float64 {
	if a.used+n > len(a.numbers) {
		a.numbers = make([]float64, 2*(a.used+n))
	}
	a.used += n
	return a.numbers[a.used-n : a.used]
}

// A polynomial models a function on the cube [-1,1]^dim to within slack. Its
// coefficients form an array with the given sides, the last axis varying fastest.
type polynomial struct {
	sides        [MaxDim]int
	coefficients []float64
	slack        float64
}

func (p *polynomial) strides() [MaxDim]int {
	return [MaxDim]int{p.sides[1] * p.sides[2], p.sides[2], 1}
}

// atCentre returns a number that the function's magnitude at the centre is not below.
func (p *polynomial) atCentre() float64 { return math.Abs(p.coefficients[0]) - p.slack }

// bound returns an upper bound on the function's magnitude, and stops
// sharpening it once it is below enough. The quadratic part is bounded as a
// whole, so that near a peak the bound is off by the cube of the cell's size.
func (p *polynomial) bound(dim int, enough float64) float64 {
	total := blas.SumAbs(p.coefficients)
	if total+p.slack < enough {
		return total + p.slack
	}
	centre, strides := p.coefficients[0], p.strides()
	sign := math.Copysign(1, centre)
	var slope Point
	var bend [MaxDim * MaxDim]float64
	rest, separate := total-math.Abs(centre), 0.0
	for a := range dim {
		linear, square := p.term(p.sides[a] > 1, strides[a]), sign*p.term(p.sides[a] > 2, 2*strides[a])
		slope[a], bend[a*dim+a] = sign*linear, -2*square
		rest -= math.Abs(linear) + math.Abs(square)
		if math.Abs(linear) < -2*square {
			separate -= linear * linear / (4 * square)
		} else {
			separate += math.Abs(linear) + square
		}
		for b := range a {
			cross := sign * p.term(p.sides[a] > 1 && p.sides[b] > 1, strides[a]+strides[b])
			bend[a*dim+b], bend[b*dim+a] = -cross, -cross
			rest -= math.Abs(cross)
			separate += math.Abs(cross)
		}
	}
	if step, concave := newtonStep(bend[:], slope, dim); concave {
		separate = min(separate, (slope[0]*step[0]+slope[1]*step[1]+slope[2]*step[2])/2)
	}
	return max(math.Abs(centre)+separate+rest, total-2*math.Abs(centre)) + p.slack
}

func (p *polynomial) term(present bool, offset int) float64 {
	if !present {
		return 0
	}
	return p.coefficients[offset]
}

// add adds a polynomial whose sides are no longer.
func (p *polynomial) add(other *polynomial) {
	p.slack += other.slack
	strides, from := p.strides(), other.coefficients
	for i := range other.sides[0] {
		for j := range other.sides[1] {
			line := p.coefficients[i*strides[0]+j*strides[1]:]
			for k, coefficient := range from[:other.sides[2]] {
				line[k] += coefficient
			}
			from = from[other.sides[2]:]
		}
	}
}

// halve returns the models of the lower and upper half of the cube along the
// first axis, which becomes their last: repeated calls take the axes in turn.
// High powers of that axis go into the slack while they sum to less than tiny, so
// that smaller cells have lower degrees.
func (p *polynomial) halve(dim int, tiny float64, memory *arena) (halves [2]polynomial) {
	side, rest, dropped := p.sides[0], p.sides[1]*p.sides[2], 0.0
	for ; side > 1; side-- {
		size := blas.SumAbs(p.coefficients[(side-1)*rest : side*rest])
		if dropped+size >= tiny {
			break
		}
		dropped += size
	}
	sides := p.sides
	copy(sides[:dim], sides[1:dim])
	sides[dim-1] = side
	for k := range halves {
		halves[k] = polynomial{sides: sides, coefficients: memory.take(rest * side), slack: p.slack + dropped}
		blas.Implementation{}.Dgemm(gonum.Trans, gonum.NoTrans, rest, side, side,
			1, p.coefficients, rest, halving()[k], maxOrder+1, 0, halves[k].coefficients, side)
	}
	return halves
}

// maxOrder bounds the order of a Taylor polynomial.
const maxOrder = 126

// halving holds, by rows j, the coefficients of ((h-1)/2)^j and of ((h+1)/2)^j.
var halving = sync.OnceValue(func() (tables [2][]float64) {
	const side = maxOrder + 1
	for half, shift := range []float64{-1, 1} {
		table := make([]float64, side*side)
		table[0] = 1
		for j := 1; j < side; j++ {
			for k, coefficient := range table[(j-1)*side:][:j] {
				table[j*side+k] += shift * coefficient / 2
				table[j*side+k+1] += coefficient / 2
			}
		}
		tables[half] = table
	}
	return tables
})
