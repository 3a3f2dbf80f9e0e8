package nodes

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/internal/lobatto"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

const (
	// maxGreedyDim keeps the corners of the cube countable.
	maxGreedyDim = 16
	// screenBits is how well the first pass over all candidates must know the largest power.
	screenBits = 20
	// refereeBits are added to separate the leaders. Powers that still agree, to about 300 digits, tie.
	refereeBits = 1024
)

// For returns the set of any family with n points per axis, choosing Greedy
// points for the kernel k. Each is the candidate where the power function of
// the points before it is largest, and the earliest candidate wins a tie. The
// error is arith.ErrCeiling if the power function falls out of the ladder's reach.
func For(ctx context.Context, k *kernel.Kernel, kind Kind, n int, domain Domain) (*Set, error) {
	set, err := describe(kind, n, k.Dim, domain)
	if err != nil || kind != Greedy {
		return set, err
	}
	rungs := arith.Rungs[*selection, struct{}]{Float64: screen[float64], Double: screen[arith.Double], Multi: screen[arith.Multi]}
	job := &selection{kernel: k, set: set}
	for bits := arith.Float64Bits; ; {
		if _, err = rungs.At(ctx, bits, job); !errors.Is(err, arith.ErrPrecision) {
			return set, err
		}
		if bits == arith.MaxBits {
			return set, arith.ErrCeiling
		}
		// The bits lost grow about as the points per axis.
		growth := math.Pow(float64(set.count)/float64(len(set.picks)+1), 1/float64(set.Dim))
		bits = arith.RungBits(min(arith.MaxBits, int(float64(bits)*max(1.25, min(growth, 1+float64(bits)/64, 4)))))
	}
}

// Candidates returns the number of points among which count Greedy points are chosen.
func Candidates(count, dim int) int { return 1 + 1<<dim + max(4096, 4*count) }

// selection is a Greedy set in the making. Its picks survive a change of rung.
type selection struct {
	kernel *kernel.Kernel
	set    *Set
}

// screen picks points for as long as the rung of f can tell the leaders from the rest.
func screen[T any](ctx context.Context, f arith.Field[T], job *selection) (struct{}, error) {
	defer arith.Phase(ctx, "greedy", f.Bits())()
	set := job.set
	first, referee := newPowers(f, job), newPowers(arith.Multiprecision(f.Bits()+refereeBits), job)
	guide := newGuide(job, f.Bits())
	var open []int
	for c := range Candidates(set.count, set.Dim) {
		repeatsCentre := set.Dim == 1 && c == 3
		if !repeatsCentre && !slices.Contains(set.picks, c) {
			open = append(open, c)
		}
	}
	for len(set.picks) < set.count {
		leaders := open // past the kernel's rank every power is zero
		if rank := job.kernel.Rank; rank == 0 || len(set.picks) < rank {
			if guide != nil {
				leaders = first.shortlist(guide, open)
			}
			var err error
			if leaders, err = first.leaders(ctx, leaders); err != nil {
				return struct{}{}, err
			}
			if len(leaders) > 1 {
				if leaders, err = referee.leaders(ctx, leaders); err != nil {
					return struct{}{}, err
				}
			}
		}
		winner := leaders[0]
		set.picks = append(set.picks, winner)
		open = slices.DeleteFunc(open, func(c int) bool { return c == winner })
	}
	return struct{}{}, nil
}

// powers follows the power function at those candidates that it is asked about.
// The anchors of a guide are numbered after the candidates.
type powers[T any] struct {
	*selection
	field     arith.Field[T]
	evaluator *kernel.Evaluator[T]
	tracks    []*track[T]
	scratch   []T
}

// track holds the Newton basis at one candidate: its row of the Cholesky factor.
type track[T any] struct {
	point, basis []T
	// score is P² less, for a radial kernel, the constant K(x,x). That keeps
	// apart the powers of a narrow kernel, which are all but 1.
	score *T
	// pivot is P at the time that the candidate was picked.
	pivot    *T
	diagonal float64 // log2 K(x,x)
}

func newPowers[T any](f arith.Field[T], job *selection) *powers[T] {
	tracks := make([]*track[T], Candidates(job.set.count, job.set.Dim)+guideDegree+1)
	return &powers[T]{job, f, kernel.On(f, job.kernel), tracks, f.Vector(2)}
}

// follow brings a candidate up to date with the first n picks.
func (p *powers[T]) follow(c, n int) *track[T] {
	f, t := p.field, p.tracks[c]
	if t == nil {
		t = p.start(c)
	}
	for k := len(t.basis); k < n; k++ {
		node := p.pick(k)
		t.basis = t.basis[:k+1]
		value := &t.basis[k]
		p.evaluator.At(value, t.point, node.point)
		f.SubDot(value, value, t.basis[:k], node.basis[:k])
		f.Quo(value, value, node.pivot)
		f.SubDot(t.score, t.score, t.basis[k:], t.basis[k:])
	}
	return t
}

func (p *powers[T]) start(c int) *track[T] {
	f, dim := p.field, p.set.Dim
	t := &track[T]{point: f.Vector(dim), basis: f.Vector(p.set.count)[:0], score: f.New()}
	if anchor := c - Candidates(p.set.count, dim); anchor >= 0 {
		f.SetRat(&t.point[0], p.set.Domain.At(new(big.Rat).SetFloat64(lobatto.New(guideDegree)[anchor])))
	} else {
		for axis := range dim {
			f.SetRat(&t.point[axis], p.set.Domain.At(candidate(c, axis, dim)))
		}
	}
	if p.kernel.Form != kernel.Radial {
		p.evaluator.At(t.score, t.point, t.point)
		t.diagonal = arith.Log2(f, t.score)
	}
	p.tracks[c] = t
	return t
}

func (p *powers[T]) pick(k int) *track[T] {
	t := p.follow(p.set.picks[k], k)
	if t.pivot == nil {
		t.pivot = p.field.New()
		p.squaredPower(t.pivot, t)
		p.field.Sqrt(t.pivot, t.pivot)
	}
	return t
}

func (p *powers[T]) squaredPower(z *T, t *track[T]) {
	p.field.SetInt(z, 0)
	if p.kernel.Form == kernel.Radial {
		p.field.SetInt(z, 1)
	}
	p.field.Add(z, z, t.score)
}

// leaders returns, in order, the candidates whose power is within rounding of the largest.
func (p *powers[T]) leaders(ctx context.Context, among []int) ([]int, error) {
	f, n := p.field, len(p.set.picks)
	var best *track[T]
	size := math.Inf(-1) // log2 of the terms that make up a score
	for _, c := range among {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t := p.follow(c, n)
		if !f.Finite(t.score) {
			return nil, arith.ErrPrecision
		}
		if best == nil || f.Cmp(t.score, best.score) > 0 {
			best = t
		}
		size = max(size, t.diagonal)
		if p.kernel.Form == kernel.Radial && f.Sign(t.score) == 0 && (n == 0 || p.kernel.Compact) {
			return []int{c}, nil // nothing beats a power of exactly 1
		}
	}
	if p.kernel.Form == kernel.Radial {
		size = arith.Log2(f, best.score)
	}
	// Rounding is amplified by the squared Lebesgue constant, which for greedy points stays near n.
	noise := size + 4*math.Log2(float64(n+2)) + p.kernel.Sensitivity(p.set.Domain.Reach()) - float64(f.Bits())
	square, gap := &p.scratch[0], &p.scratch[1]
	p.squaredPower(square, best)
	underflows := f.Bits() < arith.WideBits && size < -800
	if underflows || f.Sign(square) <= 0 || arith.Log2(f, square) < noise+screenBits {
		return nil, arith.ErrPrecision
	}
	return slices.DeleteFunc(slices.Clone(among), func(c int) bool {
		f.Sub(gap, best.score, p.tracks[c].score)
		return arith.Log2(f, gap) > noise
	}), nil
}
