package quad

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// proxy is the polynomial on the unit cube that takes given values on a tensor
// grid of Gauss points. Its values are scaled to be at most 1 in size.
type proxy[T any] struct {
	field  arith.Field[T]
	orders []int
	values []T
	// basis and partial are scratch space for at.
	basis, partial []T
	// sharpen, unless nil, takes a peak on to that of a function within slack of the polynomial.
	sharpen func(ctx context.Context, start []float64) (Peak, error)
	slack   float64
}

// tails returns, for each axis, the size of the last two Legendre coefficients
// along it: the largest over all lines, and the root mean square.
func (p *proxy[T]) tails() (largest, typical []arith.Magnitude) {
	f, stride := p.field, len(p.values)
	for _, order := range p.orders {
		stride /= order
		rule, lines := gauss(f, order), len(p.values)/order
		coefficients := [2][]T{f.Vector(lines), f.Vector(lines)}
		for k := 0; k < 2 && order > 1; k++ {
			for line := 0; line < lines; line += stride {
				slab := p.values[line*order : (line+stride)*order]
				if stride == 1 {
					f.Dot(&coefficients[k][line], rule.tails[k], slab)
					continue
				}
				for i := range order {
					f.AddScaled(coefficients[k][line:line+stride], &rule.tails[k][i], slab[i*stride:(i+1)*stride])
				}
			}
		}
		sum, other, most, squares := f.New(), f.New(), f.New(), f.New()
		for line := range lines {
			f.Abs(sum, &coefficients[0][line])
			f.Abs(other, &coefficients[1][line])
			if f.Add(sum, sum, other); f.Cmp(sum, most) > 0 {
				f.Set(most, sum)
			}
			f.Mul(sum, sum, sum)
			f.Add(squares, squares, sum)
		}
		largest = append(largest, arith.SizeOf(f, most))
		typical = append(typical, arith.SizeOf(f, squares).Over(arith.Size(float64(lines))).Sqrt())
	}
	return largest, typical
}

// at sets z to the polynomial's value, by the barycentric formula along each axis.
func (p *proxy[T]) at(z *T, x []T) {
	f, values := p.field, p.values
	if p.basis == nil {
		p.basis, p.partial = f.Vector(slices.Max(p.orders)), f.Vector(len(values))
	}
	for axis, order := range slices.Backward(p.orders) {
		rule, basis := gauss(f, order), p.basis[:order]
		f.SetInt(z, 0)
		for i := range basis {
			if f.Sub(&basis[i], &x[axis], &rule.nodes[i]); f.Sign(&basis[i]) == 0 {
				f.Zero(basis)
				f.SetInt(&basis[i], 1)
				f.SetInt(z, 1)
				break
			}
			f.Quo(&basis[i], &rule.barycentric[i], &basis[i])
			f.Add(z, z, &basis[i])
		}
		for i := range basis {
			f.Quo(&basis[i], &basis[i], z)
		}
		for line := range len(values) / order {
			f.Dot(z, basis, values[line*order:(line+1)*order])
			f.Set(&p.partial[line], z)
		}
		values = p.partial[:len(values)/order]
	}
}

func (p *proxy[T]) absAt(z *T, x []T) {
	p.at(z, x)
	p.field.Abs(z, z)
}

// candidate is a sample that is no lower than its neighbours.
type candidate struct {
	index int
	// reach is a generous guess at the height of the peak beside it.
	reach float64
}

// candidates returns the samples near which |p| may reach floor, the most
// promising first. Of samples that differ by less than flat, only the first counts.
func (p *proxy[T]) candidates(floor, flat float64) (found []candidate) {
	values := arith.Convert(arith.Float64, p.field, p.values)
	nodes := make([][]float64, len(p.orders))
	for axis, order := range p.orders {
		nodes[axis], _ = GaussLegendre(arith.Float64, order)
	}
samples:
	for index, value := range values {
		sign, stride := math.Copysign(1, value), len(values)
		reach := sign * value
		if reach*float64(2+len(p.orders)) < floor {
			continue
		}
		for axis, order := range p.orders {
			stride /= order
			i := index / stride % order
			if i > 0 && sign*(value-values[index-stride]) <= flat || i+1 < order && sign*(value-values[index+stride]) < -flat {
				continue samples
			}
			if order > 2 {
				first := min(max(i-1, 0), order-3)
				at := func(k int) float64 { return sign * (values[index+(first+k-i)*stride] - value) }
				reach += headroom(nodes[axis], first, i, [3]float64{at(0), at(1), at(2)})
			}
		}
		if reach >= floor {
			found = append(found, candidate{index, reach})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.reach, a.reach) })
	return found
}

// around returns the interval between the neighbours of node i.
func around(nodes []float64, i int) (lo, hi float64) {
	lo, hi = 0, 1
	if i > 0 {
		lo = nodes[i-1]
	}
	if i+1 < len(nodes) {
		hi = nodes[i+1]
	}
	return lo, hi
}

// headroom guesses how far a curve may rise above node i, from its heights
// relative to that at three nodes: twice what their parabola does, and a share of their spread.
func headroom(nodes []float64, first, i int, y [3]float64) float64 {
	x := nodes[first : first+3]
	slope := (y[1] - y[0]) / (x[1] - x[0])
	bend := ((y[2]-y[1])/(x[2]-x[1]) - slope) / (x[2] - x[0])
	parabola := func(t float64) float64 { return y[0] + (t-x[0])*(slope+bend*(t-x[1])) }
	lo, hi := around(nodes, i)
	top := max(0, parabola(lo), parabola(hi))
	if bend < 0 {
		top = max(top, parabola(min(max((x[0]+x[1]-slope/bend)/2, lo), hi)))
	}
	return 2*top + (max(y[0], y[1], y[2])-min(y[0], y[1], y[2]))/8
}

// peak returns the maximum of |p|. Peaks below floor are left unpolished, and
// the result then says only how high they may be.
func (p *proxy[T]) peak(ctx context.Context, floor float64, digits int) (best Peak, err error) {
	best.Value = arith.Exact(0)
	affordable := max(64, 30_000_000/len(p.values))
	flat := max(1e-14, math.Pow10(-digits-3))
	for count, next := range p.candidates(floor, flat) {
		if next.reach+p.slack < best.Value.Float64() {
			break
		}
		if count == affordable {
			best.Value = best.Value.Max(arith.Absolute(0, next.reach))
			break
		}
		found, err := p.climb(ctx, next.index, digits)
		if err == nil && p.sharpen != nil && found.Value.Float64()+p.slack >= floor {
			found, err = p.sharpen(ctx, found.At)
		}
		if err != nil {
			return best, err
		}
		if found.Value.Known() && found.Value.Value.Cmp(best.Value.Value) > 0 {
			best.At = found.At
		}
		if best.Value = best.Value.Max(found.Value); !best.Value.Known() {
			break
		}
	}
	return best, nil
}

func (p *proxy[T]) climb(ctx context.Context, index, digits int) (Peak, error) {
	f, dim := p.field, len(p.orders)
	start, lo, hi := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for axis, order := range slices.Backward(p.orders) {
		nodes, _ := GaussLegendre(arith.Float64, order)
		start[axis], hi[axis] = nodes[index%order], 1
		if dim == 1 {
			lo[0], hi[0] = around(nodes, index)
		}
		index /= order
	}
	if dim > 1 {
		return Ascend(ctx, f, p.absAt, start, lo, hi, 2/float64(slices.Max(p.orders)), digits+1)
	}
	ends, point := arith.Convert(f, arith.Float64, []float64{lo[0], hi[0]}), f.Vector(1)
	// Keeping to the sample's sign leaves one peak between its neighbours.
	f.SetFloat64(&point[0], start[0])
	own := f.New()
	p.at(own, point)
	return Maximize(ctx, f, func(z, x *T) {
		f.Set(&point[0], x)
		if p.at(z, point); f.Sign(own) < 0 {
			f.Neg(z, z)
		}
	}, &ends[0], &ends[1], digits+1)
}
