package sparse

import (
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
)

// A variable of the linear program is a row, numbered from 0, or after the rows
// a column of the pool with a sign: two variables a column, the positive first.
// The last row holds the norm, so every signed column has a 1 there.
type variable int

const none variable = -1

// basis is a vertex of the linear program. It pins as many rows to kinks of
// their loss as it has columns, and keeps the inverse of that square matrix, so
// that a pivot costs little while the solution is sparse.
type basis[T any] struct {
	f arith.Field[T]
	// n counts the rows before that of the norm.
	n    int
	pool []*column[T]

	basic  []variable
	pinned []int
	// inverse has a row for each basic column, and in it an entry for each pinned row.
	inverse [][]T

	// change and shift say how the basic weights and all the rows follow an
	// entering variable; turn, how the duals follow a leaving one.
	change, shift, turn []T
	// gathered is turn on the pinned rows, or any vector over them.
	gathered []T
	work     *T
	// cancelled is the size of the terms in shift, and drift what it wrongly has on the pinned rows.
	cancelled, drift float64
	// unit is the relative error of an entry.
	unit float64
}

func newBasis[T any](f arith.Field[T], n int, unit float64) *basis[T] {
	return &basis[T]{
		f: f, n: n, unit: unit, work: f.New(),
		change: f.Vector(n + 2), shift: f.Vector(n + 1), turn: f.Vector(n + 1), gathered: f.Vector(n + 2),
	}
}

func (b *basis[T]) isRow(v variable) bool { return int(v) <= b.n }

// signed returns the variable of the pool's column j with a sign.
func (b *basis[T]) signed(j, sign int) variable { return variable(b.n + 1 + 2*j + (1-sign)/2) }

// offset numbers the signed columns from 0.
func (b *basis[T]) offset(v variable) int { return int(v) - b.n - 1 }

func (b *basis[T]) column(v variable) (c *column[T], sign int) {
	return b.pool[b.offset(v)/2], 1 - 2*(b.offset(v)%2)
}

// accumulate adds a multiple of a signed column to a vector over all rows.
func (b *basis[T]) accumulate(z []T, factor *T, v variable) {
	c, sign := b.column(v)
	setSigned(b.f, b.work, factor, sign)
	b.f.AddScaled(z[:b.n], b.work, c.values)
	b.f.Add(&z[b.n], &z[b.n], factor)
}

// combine adds the basic columns, so weighted, to z.
func (b *basis[T]) combine(z, weights []T) {
	for k, v := range b.basic {
		b.accumulate(z, &weights[k], v)
	}
}

// price sets z to the product of a signed column and a vector over all rows.
func (b *basis[T]) price(z *T, v variable, dual []T) {
	c, sign := b.column(v)
	b.f.Dot(z, c.values, dual[:b.n])
	setSigned(b.f, z, z, sign)
	b.f.Add(z, z, &dual[b.n])
}

// priceAll is price for every signed column.
func (b *basis[T]) priceAll(z, dual []T) {
	for j, c := range b.pool {
		b.f.Dot(b.work, c.values, dual[:b.n])
		b.f.Add(&z[2*j], &dual[b.n], b.work)
		b.f.Sub(&z[2*j+1], &dual[b.n], b.work)
	}
}

// solve sets the basic weights that give the pinned rows the values in rows.
func (b *basis[T]) solve(weights, rows []T) {
	target := b.gathered[:len(b.pinned)]
	for p, i := range b.pinned {
		b.f.Set(&target[p], &rows[i])
	}
	for k := range b.basic {
		b.f.Dot(&weights[k], b.inverse[k], target)
	}
}

// cancel sets the duals of the pinned rows, all others being 0, that take the
// given price off each basic column.
func (b *basis[T]) cancel(dual, prices []T) {
	sum := b.gathered[:len(b.pinned)]
	b.f.Zero(sum)
	for k := range b.basic {
		if b.f.Sign(&prices[k]) != 0 {
			b.f.AddScaled(sum, &prices[k], b.inverse[k])
		}
	}
	b.f.Zero(dual)
	for p, i := range b.pinned {
		b.f.Neg(&dual[i], &sum[p])
	}
}

// follow sets change and shift for a rise of the entering variable by 1.
func (b *basis[T]) follow(entering variable) {
	f, change := b.f, b.change[:len(b.basic)]
	f.Zero(b.shift)
	if b.isRow(entering) {
		p := slices.Index(b.pinned, int(entering))
		for k := range change {
			f.Set(&change[k], &b.inverse[k][p])
		}
	} else {
		b.accumulate(b.shift, scalar(f, 1), entering)
		b.solve(change, b.shift)
		f.Scale(change, scalar(f, -1), change)
	}
	b.combine(b.shift, change)
	b.cancelled = b.terms(entering)
	// The other pinned rows must not move. An aged inverse lets them, until refined.
	for range refinements {
		drift := f.Vector(b.n + 1)
		for _, i := range b.pinned {
			if f.Neg(&drift[i], &b.shift[i]); variable(i) == entering {
				f.Add(&drift[i], &drift[i], scalar(f, 1))
			}
		}
		if b.drift = largest(floats(f, drift[:b.n])); b.drift <= 64*b.unit*b.cancelled {
			return
		}
		correction := f.Vector(len(change))
		b.solve(correction, drift)
		f.AddScaled(change, scalar(f, 1), correction)
		b.combine(b.shift, correction)
	}
}

// sound reports, after follow and release, whether the pivot is more than the
// rounding of the basis could make of a zero.
func (b *basis[T]) sound(leaving variable) bool {
	noise := (b.drift + b.unit*b.cancelled) * blas.SumAbs(floats(b.f, b.turn[:b.n]))
	return magnitude(b.f, b.pivotOf(leaving)) > 4*noise
}

// release sets turn for a rise by 1 of a leaving row's dual, or for a fall by 1
// of a leaving column's price. Every other basic column keeps its price.
func (b *basis[T]) release(leaving variable) {
	f := b.f
	prices := f.Vector(len(b.basic))
	if !b.isRow(leaving) {
		f.SetInt(&prices[slices.Index(b.basic, leaving)], 1)
		b.cancel(b.turn, prices)
		return
	}
	for k, v := range b.basic {
		if c, sign := b.column(v); int(leaving) < b.n {
			setSigned(f, &prices[k], &c.values[leaving], sign)
		} else {
			f.SetInt(&prices[k], 1)
		}
	}
	b.cancel(b.turn, prices)
	f.SetInt(&b.turn[leaving], 1)
}

// pivotOf returns, after follow, the rate at which a basic variable changes.
func (b *basis[T]) pivotOf(leaving variable) *T {
	if b.isRow(leaving) {
		return &b.shift[leaving]
	}
	return &b.change[slices.Index(b.basic, leaving)]
}

// exchange pivots, after follow and release. The inverse first grows by an
// entering column or a leaving row, so one update of rank 1 serves all four cases.
func (b *basis[T]) exchange(entering, leaving variable) {
	f := b.f
	pivot := clone(f, b.pivotOf(leaving))
	if b.isRow(leaving) {
		b.pinned = append(b.pinned, int(leaving))
		for k := range b.inverse {
			b.inverse[k] = extend(f, b.inverse[k], 1)
		}
	}
	if !b.isRow(entering) {
		f.SetInt(&b.change[len(b.basic)], 1)
		b.basic, b.inverse = append(b.basic, entering), append(b.inverse, f.Vector(len(b.pinned)))
	}
	turn := b.gathered[:len(b.pinned)]
	for p, i := range b.pinned {
		f.Quo(&turn[p], &b.turn[i], pivot)
	}
	for k := range b.basic {
		f.AddScaled(b.inverse[k], &b.change[k], turn)
	}
	if !b.isRow(leaving) {
		k := slices.Index(b.basic, leaving)
		b.basic, b.inverse = swapOut(b.basic, k), swapOut(b.inverse, k)
	}
	if b.isRow(entering) {
		p := slices.Index(b.pinned, int(entering))
		b.pinned = swapOut(b.pinned, p)
		for k := range b.inverse {
			b.inverse[k] = swapOut(b.inverse[k], p)
		}
	}
}

// rebuild makes the inverse afresh from as many of the given columns and rows
// as are independent.
func (b *basis[T]) rebuild(halt func() error, basic []variable, rows []int) error {
	basic, rows = slices.Clone(basic), slices.Clone(rows)
	b.basic, b.pinned, b.inverse = nil, nil, nil
	for _, v := range basic {
		if err := halt(); err != nil || len(rows) == 0 {
			return err
		}
		b.follow(v)
		shift, best := floats(b.f, b.shift), 0
		for k, i := range rows {
			if math.Abs(shift[i]) > math.Abs(shift[rows[best]]) {
				best = k
			}
		}
		row := variable(rows[best])
		if b.release(row); b.sound(row) {
			b.exchange(v, row)
			rows = swapOut(rows, best)
		}
	}
	return nil
}

// terms returns the size of the terms that add up to shift.
func (b *basis[T]) terms(entering variable) float64 {
	size := 1.0
	if !b.isRow(entering) {
		c, _ := b.column(entering)
		size = c.size
	}
	for k, v := range b.basic {
		c, _ := b.column(v)
		size += c.size * magnitude(b.f, &b.change[k])
	}
	return size
}
