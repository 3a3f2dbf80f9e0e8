package peaks

import "github.com/kernsweep/kernsweep/numerics/arith"

// expander computes Taylor polynomials of g on cells, in variables that run
// from -1 to 1. The sums are made on the rung, because they cancel.
type expander[T any] struct {
	*Sections[T]
	c []T
	// chosen holds the coordinates and then the coefficients of the points in use.
	chosen, shifted [][]T
	squares         []T
	products        [][]T
	// tables holds a vector for each axis and degree, and layers one for each derivative.
	tables [MaxDim][][]T
	layers [][]T
	// sum is the polynomial so far, with side coefficients along each axis.
	sum, moments []T
	side         int
	factor       *T
	// The lists of points and memory are storage that outlasts one proof.
	done, far, near []int
	memory          arena
}

func newExpander[T any](s *Sections[T]) *expander[T] {
	f := s.f
	return &expander[T]{
		Sections: s, chosen: vectors(f, s.dim+1, s.n), shifted: vectors(f, s.dim, s.n),
		squares: f.Vector(s.n), products: vectors(f, MaxDim, s.n), factor: f.New(),
	}
}

// begin starts a polynomial of the given order at 0.
func (e *expander[T]) begin(order int) {
	f := e.f
	e.side = order + 1
	size := int(power(float64(e.side), e.dim))
	if cap(e.sum) < size {
		e.sum = f.Vector(size)
	}
	e.sum = e.sum[:size]
	f.Zero(e.sum)
	for len(e.layers) < e.side {
		e.layers = append(e.layers, f.Vector(e.n))
		for axis := range e.dim {
			e.tables[axis] = append(e.tables[axis], f.Vector(e.n))
		}
	}
}

// choose gathers the given points and their offsets from a centre, and returns their coefficients.
func (e *expander[T]) choose(points []int, centre Point) []T {
	for axis, chosen := range e.chosen {
		from := e.c
		if axis < e.dim {
			from = e.axes[axis]
		}
		gather(e.f, chosen, from, points)
	}
	e.offsets(e.shifted, e.squares[:len(points)], e.Centre(centre), e.chosen)
	return e.chosen[e.dim][:len(points)]
}

func gather[T any](f arith.Field[T], z, x []T, indices []int) {
	if plain, ok := any(z).([]float64); ok {
		from := any(x).([]float64)
		for k, i := range indices {
			plain[k] = from[i]
		}
		return
	}
	for k, i := range indices {
		f.Set(&z[k], &x[i])
	}
}

// eachProduct visits the products of start and one table entry from each of the
// first axes, up to a total degree. offset is where the monomial lies in sum.
func (e *expander[T]) eachProduct(axes, order int, start []T, visit func(product []T, degree, offset int)) {
	var descend func(axis, degree, offset int, product []T)
	descend = func(axis, degree, offset int, product []T) {
		if axis == axes {
			visit(product, degree, offset)
			return
		}
		next := e.products[axis][:len(start)]
		for k := 0; degree+k <= order; k++ {
			e.f.MulEach(next, product, e.tables[axis][k][:len(start)])
			descend(axis+1, degree+k, offset*e.side+k, next)
		}
	}
	descend(0, 0, 0, start)
}

// addGaussian sets the polynomial to that of Gaussians, which are products over
// the axes of Hermite functions.
func (e *expander[T]) addGaussian(points []int, centre Point, radius float64) {
	f, n, order := e.f, len(points), e.side-1
	c, step := e.choose(points, centre), f.New()
	f.SetFloat64(step, radius)
	for axis, offset := range e.shifted {
		table, offset := e.tables[axis], offset[:n]
		f.MulEach(table[0][:n], offset, offset)
		e.profile.derivatives(table[:1], table[0][:n], step)
		for k := 1; k <= order; k++ {
			f.MulEach(table[k][:n], table[k-1][:n], offset)
			if k > 1 {
				f.AddScaled(table[k][:n], step, table[k-2][:n])
			}
			f.MulInt(e.factor, step, -2)
			f.QuoInt(e.factor, e.factor, k)
			f.Scale(table[k][:n], e.factor, table[k][:n])
		}
	}
	last := e.tables[e.dim-1]
	e.eachProduct(e.dim-1, order, c, func(product []T, degree, offset int) {
		for k := range order - degree + 1 {
			f.Dot(&e.sum[offset*e.side+k], product, last[k][:n])
		}
	})
}

// add adds the Taylor polynomials of any kernel's sections, up to an order. With
// U = 2·offset/radius, the squared distance grows by radius²(U·h + |h|²), so the
// polynomial is the sum over γ and b of φ^(|γ|+b) radius^(2|γ|+2b) (Uh)^γ/γ! |h|^2b/b!.
func (e *expander[T]) add(points []int, centre Point, radius float64, order int) {
	f, n := e.f, len(points)
	if n == 0 {
		return
	}
	c, scale := e.choose(points, centre), f.New()
	f.SetFloat64(scale, radius*radius)
	e.profile.derivatives(e.layers[:order+1], e.squares[:n], scale)
	f.SetFloat64(scale, 2/radius)
	for axis, offset := range e.shifted {
		table := e.tables[axis]
		f.Copy(table[0][:n], e.ones[:n])
		for k := 1; k <= order; k++ {
			f.QuoInt(e.factor, scale, k)
			f.MulEach(table[k][:n], table[k-1][:n], offset[:n])
			f.Scale(table[k][:n], e.factor, table[k][:n])
		}
	}
	size := len(e.sum)
	if cap(e.moments) < size*(order/2+1) {
		e.moments = f.Vector(size * (order/2 + 1))
	}
	moments := e.moments[:size*(order/2+1)]
	f.Zero(moments)
	e.eachProduct(e.dim, order, c, func(product []T, degree, offset int) {
		for b := 0; degree+2*b <= order; b++ {
			f.Dot(&moments[b*size+offset], product, e.layers[degree+b][:n])
		}
	})
	for b := order / 2; b > 0; b-- {
		f.QuoInt(e.factor, &e.ones[0], b)
		for stride := 1; stride < size; stride *= e.side {
			f.AddScaled(moments[(b-1)*size+2*stride:b*size], e.factor, moments[b*size:(b+1)*size-2*stride])
		}
	}
	f.AddScaled(e.sum, &e.ones[0], moments[:size])
}

// finish returns the polynomial in float64, with its storage from memory.
func (e *expander[T]) finish(memory *arena) polynomial {
	p := polynomial{sides: [MaxDim]int{1, 1, 1}, coefficients: memory.take(len(e.sum))}
	for axis := range e.dim {
		p.sides[axis] = e.side
	}
	arith.ConvertInto(arith.Float64, p.coefficients, e.f, e.sum)
	return p
}
