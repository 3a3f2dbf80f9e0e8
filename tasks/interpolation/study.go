// Package interpolation is the study of kernel interpolation: the conditioning
// of the Gram matrix, the power and Lebesgue functions, the error for a target,
// and the published bounds on each.
package interpolation

import (
	"context"
	_ "embed"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/interp"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

//go:embed starter.yaml
var starter string

const (
	// lineDigits limits the digits key in dim 1.
	lineDigits = 30
	// maxWaves limits the cutoff times the domain's length, which sets the size of a quadrature rule.
	maxWaves = 100_000
)

// Study implements tasks.Study.
type Study struct{}

// Schema implements tasks.Study.
func (Study) Schema() tasks.Schema {
	target := setting.TargetKey()
	target.Shared = true
	cutoff := tasks.Key{Name: "cutoff", Kind: tasks.Number, Shared: true, Check: tasks.Positive, Applies: hasTarget}
	return tasks.Schema{
		Name:    "interpolation",
		Summary: "conditioning, power function, Lebesgue constant and error of kernel interpolation",
		Starter: starter,
		Keys:    append(append(setting.KernelKeys(), setting.NodeKeys(nil)...), target, cutoff),
		Columns: []string{
			"points", "inv_norm", "inv_norm_bound", "cond", "power", "power_bound", "lebesgue",
			"norm", "norm_bound", "error_l2", "error_sup", "error_bound",
		},
		Digits: 8,
		MaxDigits: func(row tasks.Params) int {
			if setting.Dim(row) == 1 {
				return lineDigits
			}
			return tasks.UsualMaxDigits
		},
	}
}

func hasTarget(row tasks.Params) bool { return row.Has("target") }

// cutoff returns the row's cutoff, or zero if none affects it.
func cutoff(row tasks.Params) arith.Decimal {
	if !hasTarget(row) {
		return arith.Decimal{}
	}
	return row.Number("cutoff")
}

// Check implements tasks.Study.
func (Study) Check(ctx context.Context, row tasks.Params) error {
	if err := setting.CheckNodes(row); err != nil {
		return err
	}
	if _, err := setting.Target(ctx, row); err != nil {
		return err
	}
	band := cutoff(row)
	if band.Sign() == 0 {
		return nil
	}
	if dim := setting.Dim(row); dim > 1 {
		return tasks.Refuse("cutoff", "cutoff serves dim 1 only, and dim is %d; remove one of the two", dim)
	}
	if points := setting.PointCount(row); band.Cmp(arith.NewDecimal(int64(points), 0)) > 0 {
		return tasks.Refuse("cutoff", "cutoff is %v, but it may not exceed the %d nodes; lower it, or add `where: cutoff <= N`", band, points)
	}
	if waves := setting.Domain(row).Length(); waves.Mul(waves, band.Rat()).Cmp(big.NewRat(maxWaves, 1)) > 0 {
		return tasks.Refuse("cutoff", "cutoff %v times the domain's length is above the limit of %d; lower it, or shorten the domain", band, maxWaves)
	}
	return nil
}

// Cost implements tasks.Study.
func (Study) Cost(rows []tasks.Params) tasks.Cost {
	first := rows[0]
	k, err := setting.Kernel(first)
	if err != nil {
		return tasks.Cost{}
	}
	outline := interp.Outline{
		Kernel: k, Kind: setting.Kind(first), N: first.Count("N"), Points: setting.PointCount(first),
		Domain: setting.Domain(first), Digits: first.Digits(),
	}
	for _, row := range rows {
		if hasTarget(row) {
			outline.Fits++
		}
		if cutoff(row).Sign() > 0 {
			outline.BandLimited++
		}
	}
	seconds, bytes := outline.Cost()
	return tasks.Cost{Seconds: seconds, Bytes: bytes}
}
