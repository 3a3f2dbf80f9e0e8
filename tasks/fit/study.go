// Package fit is the study that fits a kernel model to data, or to samples of a
// target, scores it, and saves the best one.
package fit

import (
	"context"
	_ "embed"
	"math"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// Study implements tasks.Study and tasks.Chooser.
type Study struct{}

const defaultDigits = 5

//go:embed starter.yaml
var starter string

// spaceNames lists the spaces in the order of their keys and columns.
var (
	spaceNames = []string{"hilbert", "measure"}
	spaces     = map[string]space{"hilbert": hilbert{}, "measure": measure{}}
)

func spaceOf(row tasks.Params) space { return spaces[row.Text("space")] }

func hasData(row tasks.Params) bool { return row.Has("data") }

func hasTarget(row tasks.Params) bool { return row.Has("target") && !hasData(row) }

func classifies(row tasks.Params) bool { return setting.Loss(row).Kind.Classifies() }

// Schema implements tasks.Study.
func (Study) Schema() tasks.Schema {
	keys := []tasks.Key{
		{Name: "space", Kind: tasks.Word, Words: spaceNames, Default: spaceNames[0]},
		{Name: "data", Kind: tasks.Path},
		{Name: "response", Kind: tasks.Text, Required: "y", Applies: hasData},
		{Name: "inputs", Kind: tasks.Text, List: true, Applies: hasData},
		{Name: "positive", Kind: tasks.Text, Applies: classifies},
		{Name: "standardize", Kind: tasks.Word, Words: []string{"none", "inputs", "response", "both"}, Default: "none"},
		{Name: "folds", Kind: tasks.Count, Check: tasks.AtLeast(2)},
		{Name: "test", Kind: tasks.Path},
		setting.TargetKey(),
	}
	for _, key := range setting.NodeKeys(hasTarget) {
		if key.Applies == nil {
			key.Applies = hasTarget
		}
		keys = append(keys, key)
	}
	keys = append(append(keys, setting.KernelKeys()...), setting.LossKeys()...)
	columns := commonColumns()
	for _, name := range spaceNames {
		keys, columns = append(keys, spaces[name].keys()...), append(columns, spaces[name].columns()...)
	}
	return tasks.Schema{
		Name:    "fit",
		Summary: "kernel models of your data, scored by cross-validation",
		Starter: starter,
		Keys:    keys,
		Columns: columns,
		Digits:  defaultDigits,
	}
}

// Check implements tasks.Study.
func (Study) Check(ctx context.Context, row tasks.Params) error {
	if err := setting.CheckLoss(row); err != nil {
		return err
	}
	var err error
	switch {
	case hasData(row) && row.Has("target"):
		return tasks.Refuse("target", "target takes the place of data; keep one of the two")
	case hasData(row):
		err = checkData(row)
	case hasTarget(row):
		err = checkTarget(ctx, row)
	default:
		return tasks.Refuse("study", "a fit needs something to fit; add data and response, as in data: runs.csv and response: y, or a target, as in target: sin(3*x)")
	}
	if err != nil {
		return err
	}
	job, err := workloadOf(row)
	if err != nil {
		return err
	}
	if folds := row.Count("folds"); float64(folds) > job.train {
		return tasks.Refuse("folds", "folds is %d, but there are only %.0f points to share among them; lower it", folds, job.train)
	}
	return spaceOf(row).check(row, job.kernel)
}

func checkData(row tasks.Params) error {
	data, err := loadData(row)
	if err != nil {
		return err
	}
	k, err := setting.KernelIn(row, len(data.inputs))
	if err != nil {
		return err
	}
	return data.admits(k)
}

func checkTarget(ctx context.Context, row tasks.Params) error {
	if err := setting.CheckNodes(row); err != nil {
		return err
	}
	if _, err := setting.Target(ctx, row); err != nil {
		return err
	}
	// Labels, scales and a test file can be judged only with the samples at hand.
	const quicklySampled = 100_000
	if (classifies(row) || row.Has("test") || row.Text("standardize") != "none" || row.File("nodes") != nil) &&
		setting.PointCount(row) <= quicklySampled && setting.Kind(row) != nodes.Greedy {
		data, k, err := load(ctx, row)
		if err != nil {
			return err
		}
		return data.admits(k)
	}
	return nil
}

// workloadOf returns the size of a row's problem, without sampling a target.
func workloadOf(row tasks.Params) (job workload, err error) {
	var inputs []model.Input
	if hasTarget(row) {
		job.train, inputs = float64(setting.PointCount(row)), model.Coordinates(setting.Dim(row), setting.Domain(row))
	} else {
		data, err := loadData(row)
		if err != nil {
			return job, err
		}
		if job.train, inputs = float64(data.train.Len()), data.inputs; data.test != nil {
			job.test = float64(data.test.Len())
		}
	}
	for _, input := range inputs {
		job.extents = append(job.extents, (input.Max.Float64()-input.Min.Float64())*input.Factor.Float64())
	}
	job.kernel, err = setting.KernelIn(row, len(inputs))
	return job, err
}

// Cost implements tasks.Study.
func (Study) Cost(rows []tasks.Params) tasks.Cost {
	row := rows[0]
	job, err := workloadOf(row)
	if err != nil {
		return tasks.Cost{} // Solve fails at once
	}
	job.rows = rows
	lines := job.train
	cost := spaceOf(row).cost(row, job)
	if folds := float64(row.Count("folds")); folds > 0 && !(folds == job.train && leavesOneOut(row)) {
		job.train, job.test, job.testOnly = job.train*(1-1/folds), job.train/folds, true
		cost.Seconds += folds * spaceOf(row).cost(row, job).Seconds
	}
	if hasTarget(row) {
		samples := math.Min(2e7, math.Pow(12, float64(job.kernel.Dim))*(lines+4))
		cost.Seconds += float64(len(rows)) * (5e-4 + samples*(5e-7+1.5e-8*lines))
	}
	return cost
}
