package sweep

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/kernsweep/kernsweep/numerics/cpu"
	"github.com/kernsweep/kernsweep/tasks"
)

// Cost estimates what one task needs.
func (p *Plan) Cost(task int) tasks.Cost { return p.study.Cost(p.Params(p.Task(task))) }

// Estimate returns the time of all tasks on one core, and the memory of the
// largest. A large sweep is judged from a sample of its tasks, and from the most
// demanding row that Load met.
func (p *Plan) Estimate() tasks.Cost {
	const sampleRows, fewestTasks = 20_000, 8
	heaviest, _ := p.Locate(p.heaviest.row)
	total := tasks.Cost{Bytes: p.Cost(heaviest).Bytes}
	count := min(p.Tasks(), max(fewestTasks, sampleRows/((p.Rows()-1)/p.Tasks()+1)))
	for i := range count {
		// An even stride could fall in step with an axis; the golden ratio cannot.
		_, offset := math.Modf(float64(i) * math.Phi)
		cost := p.Cost(int((float64(i) + offset) * float64(p.Tasks()) / float64(count)))
		total.Seconds += cost.Seconds * float64(p.Tasks()) / float64(count)
		total.Bytes = max(total.Bytes, cost.Bytes)
	}
	return tasks.Cost{Seconds: total.Seconds*slowness[cpu.Active()] + processCost.Seconds, Bytes: total.Bytes + processCost.Bytes}
}

// slowness scales the studies' times, which are those of a processor with AVX-512.
var slowness = [cpu.Sets]float64{cpu.Portable: 4, cpu.AVX2: 1.4, cpu.AVX512: 1}

// processCost is what a run takes with nothing to solve.
var processCost = tasks.Cost{Seconds: 0.03, Bytes: 36e6}

// CheckMemory refuses a sweep whose largest task is estimated to need more than
// limit bytes. whose completes "the limit is 8 GiB, …".
func (p *Plan) CheckMemory(limit float64, whose string) error {
	needed := p.Estimate().Bytes
	if needed <= limit {
		return nil
	}
	return fmt.Errorf("%s: a task needs about %s of memory%s, and the limit is %s, %s; use fewer points",
		p.source, FormatBytes(needed), p.combination(p.numbering.combination(p.heaviest.row)).describe(p.Swept()), FormatBytes(limit), whose)
}

// FormatBytes prints an estimate of memory, however absurd.
func FormatBytes(bytes float64) string {
	if bytes >= 1<<62 {
		return fmt.Sprintf("%.1e bytes", min(bytes, math.MaxFloat64))
	}
	return humanize.IBytes(uint64(bytes))
}
