package density

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/approx"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/density"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/approximation"
	"github.com/kernsweep/kernsweep/tasks/canvas"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// Inspect implements tasks.Study.
func (Study) Inspect(ctx context.Context, row tasks.Params) (inspection tasks.Inspection, err error) {
	k, err := setting.Kernel(row)
	switch {
	case err != nil:
	case !hasDistance(row, k):
		inspection.Remarks = []string{"The row has no distance, so there is nothing to draw."}
	case isRadial(k):
		inspection, err = portraySections(ctx, row, k)
	default:
		inspection, err = portrayProjection(ctx, row, k)
	}
	if errors.Is(err, arith.ErrCeiling) || errors.Is(err, density.ErrExponent) {
		return tasks.Inspection{Remarks: []string{fmt.Sprintf("There is nothing to draw: %v.", err)}}, nil
	}
	return inspection, err
}

func portraySections(ctx context.Context, row tasks.Params, k *kernel.Kernel) (tasks.Inspection, error) {
	target, set, err := pose(ctx, row, k)
	if err != nil {
		return tasks.Inspection{}, err
	}
	// No norm that the precision's ceiling can resolve is larger.
	unlimited := arith.NewDecimal(1, arith.MaxBits/3)
	problem := approx.Problem{Kernel: k, Nodes: set, Domain: set.Domain, Digits: min(row.Digits(), tasks.UsualMaxDigits)}
	return approximation.Portray(ctx, problem, approx.Query{Target: target, Radius: unlimited})
}

func portrayProjection(ctx context.Context, row tasks.Params, k *kernel.Kernel) (tasks.Inspection, error) {
	projection, err := project(ctx, row, k)
	if err != nil {
		return tasks.Inspection{}, err
	}
	domain := setting.Domain(row)
	return canvas.Approximation(ctx, domain, 1, nil, func(ctx context.Context, fractions [][]*big.Rat) (values, residuals []*big.Float, err error) {
		points := make([]*big.Rat, len(fractions))
		for i, fraction := range fractions {
			points[i] = domain.At(fraction[0])
		}
		return projection.Sample(ctx, points)
	})
}
