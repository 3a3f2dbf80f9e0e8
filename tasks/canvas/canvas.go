// Package canvas turns functions on a cube into the panels of an inspection.
package canvas

import (
	"context"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/tasks"
)

// Canvas is a line, or a plane through the middle of a cube, with the points at which functions are sampled.
type Canvas struct {
	// Remarks say what the pictures leave out.
	Remarks []string

	inputs         []string
	samples, nodes [][]float64
}

// New returns the canvas with the given ticks along each axis. The set may be nil.
func New(ticks []float64, dim int, set *nodes.Set) Canvas {
	c := Canvas{inputs: []string{"x"}, samples: [][]float64{ticks}}
	if dim > 1 {
		c.inputs, c.samples = []string{"x1", "x2"}, make([][]float64, 2)
		for _, first := range ticks {
			c.samples[0] = append(c.samples[0], slices.Repeat([]float64{first}, len(ticks))...)
			c.samples[1] = append(c.samples[1], ticks...)
		}
	}
	if dim > 2 {
		c.Remarks = []string{"The pictures show the plane of x1 and x2, with every other coordinate at the middle of the domain."}
	} else if set != nil {
		c.nodes = make([][]float64, dim)
		for i, x := range nodes.Points(arith.Float64, set) {
			c.nodes[i%dim] = append(c.nodes[i%dim], x)
		}
	}
	return c
}

// Panel draws one function. On a plane it marks the nodes.
func (c Canvas) Panel(name, caption string, values []*big.Float, log bool) tasks.Panel {
	panel := tasks.Panel{Name: name, Caption: caption, Inputs: c.inputs, Output: name, Log: log}
	panel.Curves = []tasks.Curve{{Name: name, Inputs: c.samples, Values: values}}
	if len(c.nodes) == 2 {
		panel.Curves = append(panel.Curves, c.marks(nil))
	}
	return panel
}

// Beside draws a function that stands in for a target. On a line it adds the
// target and the nodes, at the height of their data or, if that is nil, at 0.
func (c Canvas) Beside(name string, values, target, data []*big.Float) tasks.Panel {
	panel := c.Panel(name, "The "+name+".", values, false)
	if len(c.inputs) == 1 {
		panel.Caption, panel.Output = "The target and its "+name+".", "value"
		panel.Curves = append(panel.Curves, tasks.Curve{Name: "target", Inputs: c.samples, Values: target})
		if c.nodes != nil {
			panel.Curves = append(panel.Curves, c.marks(data))
		}
	}
	return panel
}

func (c Canvas) marks(heights []*big.Float) tasks.Curve {
	if heights == nil {
		heights = slices.Repeat([]*big.Float{new(big.Float)}, len(c.nodes[0]))
	}
	return tasks.Curve{Name: "nodes", Style: tasks.Points, Inputs: c.nodes, Values: heights}
}

// Sampler returns a target f and the residual f - g at points given as fractions of the domain.
type Sampler func(ctx context.Context, fractions [][]*big.Rat) (target, residuals []*big.Float, err error)

// Approximation draws a target's best approximation g and its error. The set may be nil.
func Approximation(ctx context.Context, domain nodes.Domain, dim int, set *nodes.Set, sample Sampler) (tasks.Inspection, error) {
	fractions, ticks := lattice(domain, dim)
	target, residuals, err := sample(ctx, fractions)
	if err != nil {
		return tasks.Inspection{}, err
	}
	best := make([]*big.Float, len(target))
	for i := range best {
		best[i] = new(big.Float).Sub(target[i], residuals[i])
	}
	c := New(ticks, dim, set)
	return tasks.Inspection{Remarks: c.Remarks, Panels: []tasks.Panel{
		c.Beside("approximation", best, target, nil),
		c.Panel("error", "The target less its best approximation.", residuals, false),
	}}, nil
}

// lattice returns evenly spaced points of a canvas, as fractions of the domain, and their ticks.
func lattice(domain nodes.Domain, dim int) (fractions [][]*big.Rat, ticks []float64) {
	intervals := int64(1200)
	if dim > 1 {
		intervals = 64
	}
	middle := slices.Repeat([]*big.Rat{big.NewRat(1, 2)}, max(dim-2, 0))
	for i := range intervals + 1 {
		first := big.NewRat(i, intervals)
		tick, _ := domain.At(first).Float64()
		ticks = append(ticks, tick)
		if dim == 1 {
			fractions = append(fractions, []*big.Rat{first})
			continue
		}
		for j := range intervals + 1 {
			fractions = append(fractions, append([]*big.Rat{first, big.NewRat(j, intervals)}, middle...))
		}
	}
	return fractions, ticks
}
