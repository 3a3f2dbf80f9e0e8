package expr

import (
	"math"
	"slices"
)

// Seams are the sets on which an expression of several variables may fail to be analytic.
type Seams struct {
	// Axes holds for each variable an expression in it alone, whose singular
	// points are where the seams at right angles to that axis lie.
	Axes []*Expr
	// Oblique holds expressions whose sign changes are the other seams.
	Oblique []*Expr
	// Rooted says that a root or logarithm is singular on an oblique seam.
	Rooted bool
}

// FindSeams sorts the singular sets of e within a box by their direction.
func FindSeams(e *Expr, variables []string, box []Interval) (Seams, error) {
	root, err := fold(e.root)
	if err != nil {
		return Seams{}, err
	}
	finder := seamFinder{variables: variables, box: box}
	for range variables {
		finder.Axes = append(finder.Axes, &Expr{integer(0)})
	}
	finder.visit(root)
	return finder.Seams, nil
}

type seamFinder struct {
	Seams
	variables []string
	box       []Interval
}

// addToAxis takes n if it has at most one variable.
func (f *seamFinder) addToAxis(n *node) bool {
	names := n.variables()
	if len(names) == 1 {
		axis := f.Axes[slices.Index(f.variables, names[0])]
		axis.root = plus(axis.root, n)
	}
	return len(names) <= 1
}

func (f *seamFinder) visit(n *node) {
	if n == nil || f.addToAxis(n) {
		return
	}
	f.visit(n.left)
	f.visit(n.right)
	if trigger := n.trigger(); trigger != nil {
		f.addZeros(trigger, n.rootDegree())
	}
}

// addZeros records where trigger vanishes, under a root of the given degree.
func (f *seamFinder) addZeros(trigger *node, degree int) {
	for _, factor := range trigger.factors() {
		if f.addToAxis(binary(opPow, unary(opAbs, factor), over(integer(1), integer(int64(degree))))) {
			continue
		}
		values := everything
		if encloser, err := NewEncloser(&Expr{factor}, f.variables, f.box); err == nil {
			values, _ = encloser.Enclose(f.box)
		}
		switch {
		case !values.Contains(0):
		case factor.op == opAdd && math.Min(-values.Lo, values.Hi) <= 0:
			// A sum of squares, as in a cone, vanishes only where each of them does.
			f.addZeros(factor.left, 1)
			f.addZeros(factor.right, 1)
		case !slices.ContainsFunc(f.Oblique, func(known *Expr) bool { return known.String() == factor.String() }):
			f.Oblique = append(f.Oblique, &Expr{factor})
			fallthrough
		default:
			f.Rooted = f.Rooted || degree > 1
		}
	}
}
