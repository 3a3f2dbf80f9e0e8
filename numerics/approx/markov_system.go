package approx

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// galerkin is (K + ν²)u = f on piecewise polynomials. Away from its diagonal
// blocks the matrix is left·rightᵀ, with few columns: a state that is carried
// from one cell to the next. So is its Cholesky factor, and a solve takes time
// in proportion to the number of cells.
type galerkin[T any] struct {
	f     arith.Field[T]
	mesh  *layered
	cells []cell[T]
	// order is the number of polynomials on a panel, slot the state's size for one fold.
	order, slot, states int
	// logSigma converts from units of σ.
	logSigma float64
	// solution is u at the last damping, cell by cell.
	solution [][]T
}

// cell is one panel with its copies in the other folds.
type cell[T any] struct {
	// left acts on the state of a panel's own fold and of the next, and right feeds its own.
	left, right arith.Matrix[T]
	// own is the kernel between a panel and itself, and cross between it and its next copy.
	own, cross arith.Matrix[T]
	loads      []T
}

// stage is a cell's share of the Cholesky factor.
type stage[T any] struct {
	cholesky *linalg.Cholesky[T]
	// feed has a row for each entry of the state.
	feed arith.Matrix[T]
}

// reads returns the part of a state that row i of the cell acts on, and the row.
func (g *galerkin[T]) reads(c *cell[T], i int, state []T) (window, left []T) {
	return state[i/g.order*g.slot:][:c.left.Cols], c.left.Row(i % g.order)
}

func (g *galerkin[T]) factor(ctx context.Context, penalty *T) ([]stage[T], error) {
	f, stages := g.f, make([]stage[T], len(g.cells))
	sums, term := arith.NewMatrix(f, g.states, g.states), f.New()
	for index := range g.cells {
		c := &g.cells[index]
		n := len(c.loads)
		known, schur := arith.NewMatrix(f, n, g.states), arith.NewMatrix(f, n, n)
		feed := arith.NewMatrix(f, g.states, n)
		for i := range n {
			fold, row := i/g.order, i%g.order
			for a := range g.states {
				window, left := g.reads(c, i, sums.Row(a))
				f.Dot(known.At(i, a), window, left)
				if a/g.slot == fold {
					f.Sub(feed.At(a, i), c.right.At(row, a%g.slot), known.At(i, a))
				} else {
					f.Neg(feed.At(a, i), known.At(i, a))
				}
			}
			for j := range i + 1 {
				entry := schur.At(i, j)
				switch j / g.order {
				case fold:
					f.Set(entry, c.own.At(row, j%g.order))
				case fold - 1:
					f.Set(entry, c.cross.At(j%g.order, row))
				}
				window, left := g.reads(c, j, known.Row(i))
				f.SubDot(entry, entry, window, left)
			}
			f.Add(schur.At(i, i), schur.At(i, i), penalty)
		}
		cholesky, err := linalg.NewCholesky(ctx, f, schur)
		if err != nil {
			return nil, err
		}
		if err := cholesky.SolveLowerRows(ctx, f, feed); err != nil {
			return nil, err
		}
		for a := range g.states {
			for b := range a + 1 {
				f.Dot(term, feed.Row(a), feed.Row(b))
				f.Add(sums.At(a, b), sums.At(a, b), term)
				f.Set(sums.At(b, a), sums.At(a, b))
			}
		}
		stages[index] = stage[T]{cholesky, feed}
	}
	return stages, nil
}

// forward returns L⁻¹x.
func (g *galerkin[T]) forward(stages []stage[T], x func(cell int) []T) [][]T {
	f, solved := g.f, make([][]T, len(g.cells))
	state, term := f.Vector(g.states), f.New()
	for index, st := range stages {
		y := arith.CloneVector(f, x(index))
		for i := range y {
			window, left := g.reads(&g.cells[index], i, state)
			f.SubDot(&y[i], &y[i], window, left)
		}
		st.cholesky.SolveLower(f, y)
		for a := range state {
			f.Dot(term, st.feed.Row(a), y)
			f.Add(&state[a], &state[a], term)
		}
		solved[index] = y
	}
	return solved
}

// backward replaces x by L⁻ᵀx.
func (g *galerkin[T]) backward(stages []stage[T], x [][]T) {
	f, state, term := g.f, g.f.Vector(g.states), g.f.New()
	for index := len(stages) - 1; index >= 0; index-- {
		for a := range state {
			f.Neg(term, &state[a])
			f.AddScaled(x[index], term, stages[index].feed.Row(a))
		}
		stages[index].cholesky.SolveUpper(f, x[index])
		for i := range x[index] {
			window, left := g.reads(&g.cells[index], i, state)
			f.AddScaled(window, &x[index][i], left)
		}
	}
}

func sumOfSquares[T any](f arith.Field[T], parts [][]T) *T {
	sum, term := f.New(), f.New()
	for _, part := range parts {
		f.Dot(term, part, part)
		f.Add(sum, sum, term)
	}
	return sum
}

// at solves for one damping. The approximant is Ku, and the residual ν²u.
func (g *galerkin[T]) at(ctx context.Context, logDamping float64) (point, error) {
	f, penalty := g.f, g.f.New()
	f.SetBig(penalty, exponential(2*logDamping-g.logSigma))
	stages, err := g.factor(ctx, penalty)
	if err != nil {
		return point{}, err
	}
	u := g.forward(stages, func(cell int) []T { return g.cells[cell].loads })
	normSquare := sumOfSquares(f, u)
	g.backward(stages, u)
	g.solution = u
	change, size := sumOfSquares(f, g.forward(stages, func(cell int) []T { return u[cell] })), sumOfSquares(f, u)
	// norm² = u·f - ν²|u|², and its derivative in ν² is -2(|u|² - ν²|L⁻¹u|²).
	f.Mul(change, change, penalty)
	f.Sub(change, size, change)
	f.Mul(change, change, penalty)
	f.Mul(size, size, penalty)
	if f.Sub(normSquare, normSquare, size); !f.Finite(normSquare) || f.Sign(normSquare) <= 0 {
		return point{}, arith.ErrPrecision
	}
	f.Quo(change, change, normSquare)
	f.Mul(size, size, penalty)
	return point{
		logDamping: logDamping,
		logError:   (arith.Log2(f, size)*math.Ln2 + g.logSigma) / 2,
		logNorm:    arith.Log2(f, normSquare) * math.Ln2 / 2,
		slope:      max(0, 2*f.Float64(change)),
	}, nil
}

// residual returns f - g at a fraction of the domain, for the damping last solved for.
func (g *galerkin[T]) residual(fraction *big.Rat, logDamping float64) *big.Float {
	f, edges := g.f, g.mesh.edges
	fold, position := g.mesh.fold(new(big.Rat).Mul(fraction, g.mesh.length))
	index := 0
	for index+2 < len(edges) && edges[index+1].Cmp(position) <= 0 {
		index++
	}
	if fold == g.mesh.folds(index) {
		// The domain's upper end belongs to the panel below it.
		if index--; index < 0 {
			fold, index, position = fold-1, len(edges)-2, g.mesh.period
		}
	}
	x, value, penalty := f.Vector(1), f.New(), f.New()
	f.SetRat(&x[0], position)
	legendre := newTabulator(f, &basis{steps: toBig(f, legendreSteps(f, g.order)), z: new(big.Rat)})
	table := legendre.table(panel{lo: edges[index], hi: edges[index+1], size: g.order}, x)
	f.Dot(value, table.Data, g.solution[index][fold*g.order:][:g.order])
	f.SetBig(penalty, exponential(2*logDamping-g.logSigma))
	f.Mul(value, value, penalty)
	return f.Big(value)
}
