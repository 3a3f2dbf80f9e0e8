// Package density is the study of whether a kernel's space is dense, and of a
// target's distance from a finite part of it.
package density

import (
	"context"
	_ "embed"
	"math"

	"github.com/kernsweep/kernsweep/numerics/approx"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

//go:embed starter.yaml
var starter string

// Study implements tasks.Study.
type Study struct{}

// Schema implements tasks.Study.
func (Study) Schema() tasks.Schema {
	hasTarget := func(row tasks.Params) bool { return row.Has("target") }
	return tasks.Schema{
		Name:      "density",
		Summary:   "is the kernel's space dense, and how far is a target from N of its functions",
		Starter:   starter,
		Keys:      append(append(setting.DensityKernelKeys(), setting.NodeKeys(hasTarget)...), setting.TargetKey()),
		Columns:   []string{"dense", "dense_l2", "distance"},
		Digits:    8,
		MaxDigits: func(tasks.Params) int { return 30 },
	}
}

// Check implements tasks.Study.
func (Study) Check(ctx context.Context, row tasks.Params) error {
	k, err := setting.Kernel(row)
	if err != nil || !row.Has("target") {
		return err
	}
	if err := setting.CheckNodes(row); err != nil {
		return err
	}
	if k.MeanZero && setting.Kind(row) == nodes.Greedy {
		return tasks.Refuse("nodes", "the meanzero kernel has no greedy nodes; choose others, or list them in a file")
	}
	_, err = setting.Target(ctx, row)
	return err
}

// hasDistance is false without a target, and for monomials beyond dim 1, which have no one order.
func hasDistance(row tasks.Params, k *kernel.Kernel) bool {
	return row.Has("target") && (k.Form != kernel.DotProduct || k.Dim == 1)
}

// Cost implements tasks.Study.
func (Study) Cost(rows []tasks.Params) tasks.Cost {
	k, err := setting.Kernel(rows[0])
	if err != nil || !hasDistance(rows[0], k) {
		return tasks.Cost{Seconds: 1e-4}
	}
	if isRadial(k) {
		set, err := setting.NodesForCost(rows[0], k)
		if err != nil {
			return tasks.Cost{}
		}
		return tasks.Cost(approx.DistanceCost(k, set, rows[0].Digits()))
	}
	n := float64(setting.PointCount(rows[0]))
	if k.Rank > 0 {
		n = min(n, float64(k.Rank))
	}
	// A multiply-add costs about the square of its 64-bit words, in nanoseconds.
	points, words, products := 12*n+200, 3+n/10, n*n*n/3
	if k.Form != kernel.DotProduct {
		words, products = 3+n*math.Log2(n)/30, points*n*(n+100)
	}
	words = min(words, 256)
	return tasks.Cost{
		Seconds: (products + 20*points*(n+20)) * (10 + words*words/4) * 1e-9,
		Bytes:   3 * points * n * (40 + 8*words),
	}
}
