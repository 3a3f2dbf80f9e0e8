//go:build unix

package main

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
)

// A shape is a sweep with a size left open. It gives a small and a large cell.
// In its text SIZE is that size, KINK is a seeded point of [0,1], WIDTH a seeded
// width, and DATA, MATRIX and VALUES are generated files.
type shape struct {
	name, sweep  string
	small, large int
	// dim is that of DATA.
	dim int
}

const (
	kinked   = "target: abs(x - KINK) + sin(3*x), "
	radii    = "R: geomspace(1, 1e12, 10), "
	plane    = "dim: 2, target: sin(3*x1 + KINK*x2), "
	measured = "data: DATA, response: y, inputs: [INPUTS], "
	labelled = "data: DATA, response: side, inputs: [INPUTS], "
	path     = "lambda: geomspace(0.01, 1, 8), "
	system   = "functionals: MATRIX, values: VALUES, "
)

var shapes = []shape{
	{"approximation/gaussian", kinked + radii + "sigma: WIDTH, N: SIZE", 16, 256, 0},
	{"approximation/gaussian-whole", kinked + "sigma: WIDTH/2, R: geomspace(10, 1eSIZE, 10)", 10, 100, 0},
	{"approximation/gaussian-smooth", "target: 1/(2 + x - KINK), sigma: WIDTH, R: geomspace(10, 1eSIZE, 10)", 6, 60, 0},
	{"approximation/imq-chebyshev", kinked + radii + "kernel: imq, nodes: chebyshev, sigma: WIDTH, N: SIZE", 16, 128, 0},
	{"approximation/cauchy-whole", kinked + "kernel: cauchy, sigma: 2*WIDTH, R: geomspace(10, 1eSIZE, 10)", 4, 30, 0},
	{"approximation/matern-halton", kinked + radii + "kernel: matern52, nodes: halton, sigma: WIDTH, N: SIZE", 16, 256, 0},
	{"approximation/matern-whole", kinked + "kernel: matern32, sigma: WIDTH, R: geomspace(0.5, SIZE, 5)", 3, 100, 0},
	{"approximation/sup", kinked + "metric: sup, sigma: WIDTH, R: [1, 1e6], N: SIZE", 8, 64, 0},
	{"approximation/gaussian-plane", plane + radii + "sigma: 2*WIDTH, N: SIZE", 4, 16, 0},
	{"approximation/matern-plane", plane + radii + "kernel: matern32, sigma: 2*WIDTH, N: SIZE", 3, 8, 0},

	{"interpolation/gaussian", kinked + "sigma: WIDTH, N: SIZE", 16, 256, 0},
	{"interpolation/gaussian-chebyshev", kinked + "nodes: chebyshev, sigma: WIDTH, N: SIZE", 16, 192, 0},
	{"interpolation/cauchy-closed", kinked + "kernel: cauchy, nodes: closed, sigma: WIDTH, N: SIZE", 16, 256, 0},
	{"interpolation/wendland-greedy", kinked + "kernel: wendland, nodes: greedy, sigma: WIDTH, N: SIZE", 16, 256, 0},
	{"interpolation/expdot-30-digits", kinked + "kernel: expdot, digits: 30, sigma: 3*WIDTH, N: SIZE", 8, 64, 0},
	{"interpolation/cutoff", kinked + "kernel: matern32, cutoff: N/2, sigma: WIDTH, N: SIZE", 8, 128, 0},
	{"interpolation/gaussian-cube", "dim: 3, target: cos(x1 + KINK*x2*x3), sigma: 2*WIDTH, N: SIZE", 4, 32, 0},
	{"interpolation/imq-plane", plane + "kernel: imq, nodes: halton, sigma: WIDTH, N: SIZE", 4, 12, 0},

	{"density/monomials", kinked + "kernel: series, exponents: 2*k, N: SIZE", 8, 128, 0},
	{"density/meanzero", kinked + "kernel: meanzero, sigma: WIDTH, N: SIZE", 8, 64, 0},

	{"sequence/basis-pursuit", system + "lambda: 0", 20, 250, 0},
	{"sequence/square", system + path + "loss: square", 20, 400, 0},
	{"sequence/epsilon", system + "loss: epsilon, R: [0.5, 1, 2]", 20, 200, 0},
	{"sequence/logistic", system + path + "loss: logistic", 20, 200, 0},
	{"sequence/p", system + "p: [1.5, 3]", 20, 200, 0},
	{"sequence/infinite", "functionals: [1/j, (-KINK)^j, j*exp(-j/SIZE)], values: [1, -1, 2], " + path + "loss: [square, absolute]", 10, 10000, 0},

	{"fit/square", measured + "sigma: [WIDTH, 2*WIDTH], lambda: geomspace(1e-6, 1, 20)", 200, 5000, 2},
	{"fit/square-folds", measured + "kernel: matern52, sigma: 3*WIDTH, folds: 5, lambda: geomspace(1e-4, 1, 10)", 100, 1500, 6},
	{"fit/square-tiny-lambda", measured + "sigma: WIDTH, lambda: geomspace(1e-20, 1e-10, 5)", 50, 1000, 1},
	{"fit/absolute", measured + path + "kernel: laplace, loss: absolute, sigma: WIDTH", 100, 1500, 3},
	{"fit/hinge", labelled + path + "loss: hinge, sigma: WIDTH", 100, 1500, 2},
	{"fit/logistic", labelled + "kernel: polynomial, degree: 4, loss: logistic, sigma: 1, R: [1, 10]", 100, 1500, 3},
	{"fit/measure-line", measured + path + "space: measure, kernel: matern52, sigma: WIDTH/2", 30, 500, 1},
	{"fit/measure-plane", measured + path + "space: measure, sigma: WIDTH", 30, 500, 2},
	{"fit/measure-hinge", labelled + path + "space: measure, centers: data, loss: hinge, kernel: imq, sigma: WIDTH", 40, 400, 4},
}

// cell is a sweep file on disk.
type cell struct{ name, sweep, data string }

func (b *bench) writeCell(s shape, size int) (cell, error) {
	random := rand.New(rand.NewPCG(b.seed, uint64(size+len(s.sweep))))
	c := cell{name: fmt.Sprintf("%s %d", s.name, size), sweep: b.path("cell.yaml"), data: b.path("data.csv")}
	study, _, _ := strings.Cut(s.name, "/")
	text := strings.NewReplacer(
		"SIZE", fmt.Sprint(size), "KINK", fmt.Sprintf("%.3f", 0.2+0.6*random.Float64()), "WIDTH", fmt.Sprintf("%.3f", 0.2+0.2*random.Float64()),
		"DATA", "data.csv", "INPUTS", inputNames(s.dim), "MATRIX", "matrix.csv", "VALUES", "values.csv",
	).Replace("{study: " + study + ", " + s.sweep + "}\n")
	files := map[string]iter.Seq[string]{"cell.yaml": strings.Lines(text)}
	if s.dim > 0 {
		files["data.csv"] = strings.Lines(noisyData(random, size, s.dim))
	}
	if strings.Contains(s.sweep, "MATRIX") {
		files["matrix.csv"] = lines(size, 10*size, func() string { return fmt.Sprintf("%.4f", random.NormFloat64()) })
		files["values.csv"] = lines(size, 1, func() string { return fmt.Sprint(2*random.IntN(2) - 1) })
	}
	// The files draw from one generator as they are written, so their order is fixed.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := writeLines(b.path(name), files[name]); err != nil {
			return c, err
		}
	}
	return c, nil
}

// writeLines keeps this process small, since a child's peak memory counts from its parent's.
func writeLines(path string, lines iter.Seq[string]) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for line := range lines {
		if _, err = file.WriteString(line); err != nil {
			break
		}
	}
	return errors.Join(err, file.Close())
}

func inputNames(dim int) string {
	names := make([]string, dim)
	for i := range names {
		names[i] = fmt.Sprint("u", i+1)
	}
	return strings.Join(names, ",")
}

// noisyData is a smooth response with noise, and its sign as a label.
func noisyData(random *rand.Rand, points, dim int) string {
	var text strings.Builder
	text.WriteString(inputNames(dim) + ",y,side\n")
	for range points {
		phase := 0.0
		for axis := range dim {
			x := random.Float64()
			phase += 6 * x / float64(axis+1)
			fmt.Fprintf(&text, "%.6f,", x)
		}
		y := math.Sin(phase) + 0.1*random.NormFloat64()
		fmt.Fprintf(&text, "%.6f,%t\n", y, y > 0)
	}
	return text.String()
}

func lines(rows, columns int, entry func() string) iter.Seq[string] {
	return func(yield func(string) bool) {
		cells := make([]string, columns)
		for range rows {
			for j := range cells {
				cells[j] = entry()
			}
			if !yield(strings.Join(cells, ",") + "\n") {
				return
			}
		}
	}
}
