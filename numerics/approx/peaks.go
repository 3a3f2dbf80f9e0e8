package approx

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// tick is a coordinate of the search grid. The target is smooth within one piece of an axis.
type tick[T any] struct {
	at    *T
	piece int
}

// peak is a local maximum of |f - g|.
type peak[T any] struct {
	site[T]
	residual *T
}

// finder looks for the peaks of an exchange's residual.
type finder[T any] struct {
	*exchange[T]
	space   Space
	sampler *quad.Sampler[T]
	// pieces has, for each axis, the ends of the intervals between the target's
	// singular points. At a jump they stop just short, and so take its limits.
	pieces [][][2]*T
	// marks are where the target, or a section, has features of its own in dim 1.
	marks []*T
	// isolated are the sites at which the target's value is neither limit.
	isolated []site[T]
	// strays are the coordinates of peaks that the grid once missed.
	strays []float64
	err    error
}

func newFinder[T any](ctx context.Context, x *exchange[T], s Space, target *quad.Target) (*finder[T], error) {
	f := x.f
	p := &finder[T]{exchange: x, space: s, sampler: quad.NewSampler(f, target), pieces: make([][][2]*T, s.Kernel.Dim)}
	lo, hi := s.Domain.Lo.Rat(), s.Domain.Hi.Rat()
	nudge := arith.Magnitude(max(s.Domain.Reach(), s.lengthBits()) + 24 - float64(f.Bits())).Big()
	number := func(at *big.Rat, side int) *T {
		z, shift := f.New(), f.New()
		f.SetRat(z, at)
		f.SetBig(shift, nudge)
		f.MulInt(shift, shift, side)
		f.Add(z, z, shift)
		return z
	}
	for axis := range p.pieces {
		edges := []*big.Rat{lo, hi}
		for _, singular := range target.Singularities(axis) {
			edges = append(edges, locate(singular, f.Bits()))
			if exact := singular.At.Rat(); singular.Isolated && exact != nil && s.Kernel.Dim == 1 {
				alone := site[T]{[]T{*number(exact, 0)}, f.New()}
				if err := p.sampler.Exact(alone.value, []*big.Rat{exact}); err != nil {
					return nil, err
				}
				p.isolated = append(p.isolated, alone)
			}
		}
		edges = sortedWithin(edges, lo, hi)
		for i := range edges[1:] {
			p.pieces[axis] = append(p.pieces[axis], [2]*T{number(edges[i], 1), number(edges[i+1], -1)})
		}
	}
	if s.Kernel.Dim > 1 {
		return p, nil
	}
	const order, bits = 4, 12
	marks, err := target.Panels(ctx, order, bits)
	for i, mark := range marks {
		if p.marks = append(p.marks, number(ratOf(mark), 0)); i > 0 {
			p.marks = append(p.marks, number(ratOf(mark/2+marks[i-1]/2), 0))
		}
	}
	return p, err
}

// ticks returns the grid along an axis, with count points that crowd towards the ends as the peaks do.
func (p *finder[T]) ticks(axis, count int) []tick[T] {
	f, inside := p.f, slices.Clone(p.marks)
	lo, length := f.New(), f.New()
	f.SetDecimal(lo, p.space.Domain.Lo)
	f.SetRat(length, p.space.Domain.Length())
	for i := range count {
		z := f.New()
		f.SetFloat64(z, square(math.Sin(math.Pi/2*(float64(i)+0.5)/float64(count))))
		f.Mul(z, z, length)
		f.Add(z, z, lo)
		inside = append(inside, z)
	}
	for i := axis; i < len(p.strays); i += len(p.pieces) {
		inside = append(inside, f.New())
		f.SetFloat64(inside[len(inside)-1], p.strays[i])
	}
	if len(p.pieces) == 1 {
		inside = append(inside, p.aroundContacts()...)
	}
	slices.SortFunc(inside, f.Cmp)
	inside = slices.CompactFunc(inside, func(a, b *T) bool { return f.Cmp(a, b) == 0 })
	var ticks []tick[T]
	for piece, ends := range p.pieces[axis] {
		ticks = append(ticks, tick[T]{ends[0], piece})
		for ; len(inside) > 0 && f.Cmp(inside[0], ends[1]) < 0; inside = inside[1:] {
			if f.Cmp(inside[0], ends[0]) > 0 {
				ticks = append(ticks, tick[T]{inside[0], piece})
			}
		}
		ticks = append(ticks, tick[T]{ends[1], piece})
	}
	return ticks
}

// aroundContacts returns the contacts and centres, and the points half-way between them.
func (p *finder[T]) aroundContacts() []*T {
	var points []*T
	for _, c := range p.contacts {
		points = append(points, &c.x[0])
	}
	for i := 0; p.newton != nil && !p.space.analytic() && i < len(p.centres); i++ {
		points = append(points, &p.centres[i])
	}
	slices.SortFunc(points, p.f.Cmp)
	for i := range len(points) - 1 {
		middle := p.f.New()
		p.f.Add(middle, points[i], points[i+1])
		p.f.Ldexp(middle, middle, -1)
		points = append(points, middle)
	}
	return points
}

// visit evaluates the residual at a point, which it keeps. The first error stays in p.err.
func (p *finder[T]) visit(x []T) peak[T] {
	found := peak[T]{site[T]{x, p.f.New()}, p.f.New()}
	p.err = cmp.Or(p.err, p.sampler.Eval(found.value, x))
	p.residual(found.residual, found.site)
	return found
}

// find returns the residual's peaks, highest first. It polishes those that come
// near the level to the given digits, unless the grid alone shows a far higher one.
func (p *finder[T]) find(ctx context.Context, count, digits int) ([]peak[T], error) {
	f, dim, size := p.f, len(p.pieces), 1
	axes := make([][]tick[T], dim)
	for axis := range axes {
		axes[axis] = p.ticks(axis, count)
		size *= len(axes[axis])
	}
	grid, highest := make([]peak[T], size), f.New()
	for i := range grid {
		x := f.Vector(dim)
		for axis, rest := dim-1, i; axis >= 0; axis, rest = axis-1, rest/len(axes[axis]) {
			f.Set(&x[axis], axes[axis][rest%len(axes[axis])].at)
		}
		if grid[i] = p.visit(x); f.CmpAbs(grid[i].residual, highest) > 0 {
			highest = grid[i].residual
		}
		if err := cmp.Or(ctx.Err(), p.err); err != nil {
			return nil, err
		}
	}
	levelBits := arith.Log2(f, p.level)
	var peaks []peak[T]
	for i, found := range grid {
		box, isPeak := p.neighbourhood(axes, grid, i)
		if !isPeak || arith.Log2(f, found.residual) < levelBits-1 {
			continue
		}
		if arith.Log2(f, highest) < levelBits+0.1 {
			found = p.polish(ctx, found, box, digits)
		}
		peaks = append(peaks, found)
	}
	for i := 0; dim > 1 && i < len(p.contacts) && arith.Log2(f, highest) < levelBits+0.1; i++ {
		peaks = append(peaks, p.polish(ctx, p.visit(p.contacts[i].x), p.pieceOf(p.contacts[i].x), digits))
	}
	for _, alone := range p.isolated {
		peaks = append(peaks, peak[T]{alone, f.New()})
		p.residual(peaks[len(peaks)-1].residual, alone)
	}
	slices.SortStableFunc(peaks, func(a, b peak[T]) int { return f.CmpAbs(b.residual, a.residual) })
	return peaks, cmp.Or(ctx.Err(), p.err)
}

// neighbourhood reports whether grid point i is a peak, and returns the box in which to polish it.
func (p *finder[T]) neighbourhood(axes [][]tick[T], grid []peak[T], i int) (box [][2]*T, isPeak bool) {
	sign, stride := p.f.Sign(grid[i].residual), len(grid)
	for _, ticks := range axes {
		stride /= len(ticks)
		here := i / stride % len(ticks)
		ends := [2]*T{ticks[here].at, ticks[here].at}
		for side, step := range []int{-1, 1} {
			if next := here + step; next >= 0 && next < len(ticks) && ticks[next].piece == ticks[here].piece {
				if rise := sign * p.f.Cmp(grid[i+step*stride].residual, grid[i].residual); rise > 0 || rise == 0 && step < 0 {
					return nil, false
				}
				ends[side] = ticks[next].at
			}
		}
		box = append(box, ends)
	}
	if len(axes) > 1 {
		box = p.pieceOf(grid[i].x)
	}
	return box, true
}

func (p *finder[T]) pieceOf(x []T) (box [][2]*T) {
	for axis, pieces := range p.pieces {
		i := 0
		for i+1 < len(pieces) && p.f.Cmp(&x[axis], pieces[i][1]) > 0 {
			i++
		}
		box = append(box, pieces[i])
	}
	return box
}

// polish climbs to the top of a peak.
func (p *finder[T]) polish(ctx context.Context, best peak[T], box [][2]*T, digits int) peak[T] {
	f, sign := p.f, p.f.Sign(best.residual)
	height := func(z *T, x []T) {
		x = arith.CloneVector(f, x)
		for axis, ends := range box {
			if f.Cmp(&x[axis], ends[0]) < 0 {
				f.Set(&x[axis], ends[0])
			} else if f.Cmp(&x[axis], ends[1]) > 0 {
				f.Set(&x[axis], ends[1])
			}
		}
		found := p.visit(x)
		if f.MulInt(z, found.residual, sign); sign*f.Cmp(found.residual, best.residual) > 0 {
			best = found
		}
	}
	var err error
	if len(box) == 1 {
		_, err = quad.Maximize(ctx, f, func(z, x *T) { height(z, []T{*x}) }, box[0][0], box[0][1], digits)
	} else {
		lo, hi := make([]float64, len(box)), make([]float64, len(box))
		for axis, ends := range box {
			// One step further out, so that height's own limits are met.
			lo[axis], hi[axis] = math.Nextafter(f.Float64(ends[0]), math.Inf(-1)), math.Nextafter(f.Float64(ends[1]), math.Inf(1))
		}
		step := math.Exp2(p.space.lengthBits()) / (8 + 4*math.Pow(float64(len(p.contacts)), 1/float64(len(box))))
		_, err = quad.Ascend(ctx, f, height, arith.Convert(arith.Float64, f, best.x), lo, hi, step, digits)
	}
	p.err = cmp.Or(p.err, err)
	return best
}
