package setting

import (
	"context"
	"regexp"

	"github.com/kernsweep/kernsweep/numerics/quad"
	"github.com/kernsweep/kernsweep/tasks"
)

var coordinate = regexp.MustCompile(`^x[0-9]*$`)

// TargetKey returns the key target, which is optional and not Shared until the caller says so.
func TargetKey() tasks.Key {
	return tasks.Key{Name: "target", Kind: tasks.Expression, Variables: coordinate.MatchString}
}

type placedTarget struct {
	function string
	box      quad.Box
}

var targets = newCache[placedTarget, *quad.Target](1024)

// Target returns the row's target, or nil if it has none. It refuses one that
// has the wrong variables for dim, or is undefined or unbounded on the domain.
// Rows with the same function usually get the same pointer.
func Target(ctx context.Context, row tasks.Params) (*quad.Target, error) {
	function := row.Expr("target")
	if err := checkDomain(row); err != nil || function == nil {
		return nil, err
	}
	domain := Domain(row)
	box := quad.Box{Dim: Dim(row), Lo: domain.Lo, Hi: domain.Hi}
	target, err := targets.get(placedTarget{function.String(), box}, func() (*quad.Target, error) {
		return quad.NewTarget(ctx, function, box)
	})
	if err != nil && !interrupted(err) {
		return nil, &tasks.KeyError{Key: "target", Err: err}
	}
	return target, err
}
