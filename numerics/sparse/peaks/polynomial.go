package peaks

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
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
	var total float64
	arith.Float64.SumAbs(&total, p.coefficients)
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

// halve returns the models of the lower and upper half of the cube along an
// axis. Trailing coefficients below tiny go into the slack, so that smaller
// cells have lower degrees.
func (p *polynomial) halve(axis int, tiny float64, memory *arena) (halves [2]polynomial) {
	trimmed := p.trim(tiny, memory)
	side, stride, from := trimmed.sides[axis], trimmed.strides()[axis], trimmed.coefficients
	for k := range halves {
		halves[k] = polynomial{sides: trimmed.sides, coefficients: memory.take(len(from)), slack: trimmed.slack}
		clear(halves[k].coefficients)
	}
	lower, upper := halves[0].coefficients, halves[1].coefficients
	var line [maxOrder + 2]float64
	for block := 0; block < len(from); block += side * stride {
		for start := block; start < block+stride; start++ {
			length := side
			for length > 0 && from[start+(length-1)*stride] == 0 {
				length--
			}
			for j := range length {
				line[j] = from[start+j*stride]
			}
			line[length] = 0
			for k := range length {
				even, odd, weights := 0.0, 0.0, &halving[k]
				for j := k; j < length; j += 2 {
					even += weights[j] * line[j]
					odd += weights[j+1] * line[j+1]
				}
				lower[start+k*stride], upper[start+k*stride] = even-odd, even+odd
			}
		}
	}
	return halves
}

// trim returns p without its coefficients below tiny, in the smallest array that holds the others.
func (p *polynomial) trim(tiny float64, memory *arena) polynomial {
	trimmed := polynomial{sides: [MaxDim]int{1, 1, 1}, slack: p.slack}
	offset := 0
	for i := range p.sides[0] {
		for j := range p.sides[1] {
			for k := range p.sides[2] {
				if size := math.Abs(p.coefficients[offset]); size < tiny {
					trimmed.slack += size
					p.coefficients[offset] = 0
				} else {
					trimmed.sides = [MaxDim]int{i + 1, max(trimmed.sides[1], j+1), max(trimmed.sides[2], k+1)}
				}
				offset++
			}
		}
	}
	sides := trimmed.sides
	trimmed.coefficients = memory.take(sides[0] * sides[1] * sides[2])[:0]
	for i := range sides[0] {
		if sides[2] == p.sides[2] {
			trimmed.coefficients = append(trimmed.coefficients, p.coefficients[i*p.sides[1]*sides[2]:][:sides[1]*sides[2]]...)
			continue
		}
		for j := range sides[1] {
			trimmed.coefficients = append(trimmed.coefficients, p.coefficients[(i*p.sides[1]+j)*p.sides[2]:][:sides[2]]...)
		}
	}
	*p = trimmed
	return trimmed
}

// maxOrder bounds the order of a Taylor polynomial.
const maxOrder = 126

// halving[k][j] is the coefficient of h^k in ((h+1)/2)^j.
var halving = func() (table [maxOrder + 2][maxOrder + 2]float64) {
	table[0][0] = 1
	for j := 1; j < len(table); j++ {
		table[0][j] = table[0][j-1] / 2
		for k := 1; k <= j; k++ {
			table[k][j] = (table[k][j-1] + table[k-1][j-1]) / 2
		}
	}
	return table
}()
