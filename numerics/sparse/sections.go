package sparse

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// sections is the Source whose columns are a kernel's sections, seen at the data.
type sections struct {
	kernel *kernel.Kernel
	data   *sample.Set
	// anywhere lets the centres leave the data.
	anywhere bool
	// firsts gives for each line the first one with the same point, and repeats
	// counts for that one the others.
	firsts, repeats []int
	gram            *shadow
}

func newSections(k *kernel.Kernel, data *sample.Set, anywhere bool) *sections {
	s := &sections{kernel: k, data: data, anywhere: anywhere, firsts: data.Firsts(), repeats: make([]int, data.Len())}
	for i, first := range s.firsts {
		if first != i {
			s.repeats[first]++
		}
	}
	return s
}

func (s *sections) Rows() int { return s.data.Len() }

func (s *sections) span() int {
	numbers := arith.NewDecimals(s.kernel.Width())
	for i := range s.data.Len() {
		point, _ := s.data.ListedPoint(i)
		for _, coordinate := range point {
			numbers.Append(coordinate)
		}
	}
	return spanOf(numbers)
}

// independent reports whether any values can be fitted exactly.
func (s *sections) independent() bool {
	for _, count := range s.repeats {
		if count > 0 {
			return false
		}
	}
	return s.kernel.Strict
}

// slides reports whether centres away from the data can do better than those at
// the data. For exp(-r) on the line they cannot: between two points g” = g, so
// |g| has no peak there.
func (s *sections) slides() bool {
	return s.anywhere && (s.kernel.Dim > 1 || s.kernel.MaternOrder != 1)
}

// geometry holds the data's points on one rung. For a radial kernel they are
// measured from the first point in units of σ, so that rounding them costs no
// more than their spread.
type geometry[T any] struct {
	f arith.Field[T]
	*sections
	// standard is the kernel in those units.
	standard  *kernel.Kernel
	evaluator *kernel.Evaluator[T]
	points    []T
	compact   bool
	// noise is how many units of rounding a value of the kernel may be off.
	noise float64

	// wide holds the origin and σ well beyond the rung's precision.
	wide          arith.Field[arith.Multi]
	origin, width []arith.Multi
}

func newGeometry[T any](f arith.Field[T], s *sections) *geometry[T] {
	k := s.kernel
	wide := arith.Multiprecision(f.Bits() + 64 + 4*min(s.span(), 1000))
	g := &geometry[T]{f: f, sections: s, standard: k, compact: k.Compact, wide: wide, origin: wide.Vector(k.Dim), width: wide.Vector(1)}
	wide.SetInt(&g.width[0], 1)
	if k.Form == kernel.Radial {
		spec := k.Spec
		spec.Sigma = arith.NewDecimal(1, 0)
		g.standard = kernel.Must(spec)
		wide.Copy(g.origin, sample.Points(wide, s.data.Subset([]int{0})))
		wide.SetDecimal(&g.width[0], k.Sigma)
	}
	g.evaluator, g.points = kernel.On(f, g.standard), g.place(s.data)
	reach := largest(floats(f, g.points))
	if g.noise = 2 + reach; k.Form != kernel.Radial {
		g.noise = math.Exp2(k.Sensitivity(math.Log2(reach)))
	}
	return g
}

// place returns the points of a set in the geometry's units.
func (g *geometry[T]) place(set *sample.Set) []T {
	points := sample.Points(g.wide, set)
	for i := range points {
		g.wide.Sub(&points[i], &points[i], &g.origin[i%len(g.origin)])
		g.wide.Quo(&points[i], &points[i], &g.width[0])
	}
	return arith.Convert(g.f, g.wide, points)
}

// locate returns a centre in the data's units, with all the digits that the rung gives it.
func (g *geometry[T]) locate(index int64, centre []T) []arith.Decimal {
	if index > 0 {
		if point, listed := g.data.ListedPoint(int(index - 1)); listed {
			return point
		}
	}
	coordinates, located := arith.Convert(g.wide, g.f, centre), make([]arith.Decimal, len(centre))
	for axis := range coordinates {
		x := &coordinates[axis]
		g.wide.Mul(x, x, &g.width[0])
		g.wide.Add(x, x, &g.origin[axis])
		bits := float64(g.f.Bits()) + max(0, arith.Log2(g.wide, x)-arith.Log2(g.wide, &g.width[0]))
		located[axis] = roundToBits(g.wide.Big(x), bits)
	}
	return located
}

func roundToBits(x *big.Float, bits float64) arith.Decimal {
	return arith.Round(x, int(bits*math.Log10(2))+2)
}

// copies returns how many more columns there are just like the one at a site. A
// centre that may lie anywhere is one site, however many lines share its point.
func (g *geometry[T]) copies(index int64) int {
	if g.anywhere {
		return 0
	}
	return g.repeats[index-1]
}

func (g *geometry[T]) point(i int) []T { return g.points[i*g.kernel.Dim : (i+1)*g.kernel.Dim] }

// atData returns the sections whose centres are the data's points.
func (g *geometry[T]) atData(ctx context.Context) (*table[T], error) {
	n := g.Rows()
	if g.gram == nil {
		entries := make([]float64, n*n)
		points, evaluator := floats(g.f, g.points), kernel.On(arith.Float64, g.standard)
		for i := range n {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			evaluator.Row(entries[i*n:(i+1)*n], points[i*g.kernel.Dim:(i+1)*g.kernel.Dim], points)
		}
		g.gram = newShadow(entries, n, 8*g.noise*0x1p-53)
	}
	t := newTable(g.f, g.gram, 1, g.noise, func(j int) (*column[T], error) {
		values, same := any(g.gram.column(j)).([]T)
		if !same {
			values = g.f.Vector(n)
			g.evaluator.Row(values, g.point(j), g.points)
		}
		return &column[T]{centre: g.point(j), values: values}, nil
	})
	for i, first := range g.firsts {
		t.skipped = append(t.skipped, first != i)
	}
	return t, nil
}

func (r *rung[T]) openSections(ctx context.Context, s *sections) (err error) {
	r.geometry = newGeometry(r.f, s)
	if !(r.geometry.noise < 1e100) {
		return errRange
	}
	if s.slides() {
		r.space, err = newContinuum(ctx, r.geometry)
		r.source = r.space
		return err
	}
	r.source, err = r.geometry.atData(ctx)
	return err
}
