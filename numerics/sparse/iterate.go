package sparse

import "math/big"

// place says where a prediction lies against the stretch in which a piecewise
// linear loss is zero. That stretch may be one point, or lack one of its edges.
type place int8

const (
	below place = iota - 2
	onLowEdge
	inside
	onHighEdge
	above
)

// pinned reports whether the prediction is held on a kink, which frees its dual variable.
func (p place) pinned() bool { return p == onLowEdge || p == onHighEdge }

// An iterate is a primal and a dual solution that meet the optimality
// conditions on their own support, as far as the rung can tell.
type iterate[T any] struct {
	atoms []atom[T]
	// fitted holds the predictions t, and dual the variables c.
	fitted, dual []T
	// level is the bound on the dual function: lambda, or the multiplier of R.
	level *T
	// places and kinks are nil for a smooth loss.
	places []place
	kinks  *kinks[T]
	// redundant says that more rows are pinned than the atoms have freedom for.
	redundant bool
	// binds says that the norm is held at R.
	binds bool
	// defect is what remains of the conditions, and respond is their Newton step.
	defect  defect[T]
	respond func(defect[T]) step[T]
}

// A defect is what the optimality conditions lack.
type defect[T any] struct {
	// rows holds what each prediction lacks, which counts on a pinned row and under
	// a smooth loss, and then what the norm lacks of R.
	rows []T
	// touch holds g - sign·level at each atom, and then the gradient of g at each
	// atom that has a jet.
	touch []T
}

// A step is a change of an iterate.
type step[T any] struct {
	weights []T
	// moves holds the shift of each atom that has a jet.
	moves        []T
	fitted, dual []T
	level        *T
}

// A snapshot carries an iterate's basis from one rung to another.
type snapshot struct {
	terms  []savedAtom
	places []place
	level  *big.Float
	// polished is the solution that the basis led to, if centres may move; only it has a dual.
	polished *snapshot
	dual     []*big.Float
}

type savedAtom struct {
	index  int64
	centre []*big.Float
	sign   int
	weight *big.Float
}
