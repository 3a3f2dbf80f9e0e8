package view

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// planted returns count points of log y = logY(x), for x from the function at.
func planted(count int, at func(i int) Value, logY func(x Value) float64) []Point {
	points := make([]Point, count)
	for i := range points {
		points[i] = Point{X: at(i), Y: PowerOfTen(logY(at(i))/math.Ln10, 8)}
	}
	return points
}

func counts(i int) Value  { return Int(4 + 4*i) }
func decades(i int) Value { return PowerOfTen(float64(1+3*i), 1) }

func TestPlantedRatesAreRecovered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		law := rapid.SampledFrom([]Law{Algebraic, Exponential, Logarithmic, Superexponential}).Draw(t, "law")
		slope := rapid.Float64Range(0.3, 60).Draw(t, "slope") * rapid.SampledFrom([]float64{-1, 1}).Draw(t, "sign")
		offset := rapid.Float64Range(-11000, 11000).Draw(t, "offset")
		noise := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		at := counts
		if law == Logarithmic {
			at = decades
		}
		points := planted(rapid.IntRange(6, 200).Draw(t, "count"), at, func(x Value) float64 {
			return offset + slope*law.abscissa(x) + 0.002*(noise.Float64()-0.5)
		})
		rate, ok := FitRate(points)
		if !ok || rate.Law != law || math.Abs(rate.Slope/slope-1) > 0.01 {
			t.Fatalf("got %+v, %v", rate, ok)
		}
	})
}

func TestRateLeavesOutTheStart(t *testing.T) {
	rate, ok := FitRate(planted(40, counts, func(x Value) float64 { return -2 * math.Log(max(x.Scaled(0), 40)) }))
	if !ok || rate.Law != Algebraic || math.Abs(rate.Slope+2) > 1e-6 || rate.From.Scaled(0) < 39.9 {
		t.Errorf("got %+v, %v", rate, ok)
	}
}

func TestNoiseHasNoRate(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 2))
	for trial := range 2000 {
		size := math.Pow(10, float64(trial%5-2))
		at := []func(int) Value{counts, decades}[trial%2]
		points := planted(2+trial%37, at, func(Value) float64 { return size * noise.NormFloat64() })
		if rate, ok := FitRate(points); ok {
			t.Errorf("trial %d: found %+v in %v", trial, rate, points)
		}
	}
}

func TestOtherShapesHaveNoRate(t *testing.T) {
	for name, logY := range map[string]func(x float64) float64{
		"a positive limit": func(x float64) float64 { return math.Log(1 + 100/(x*x)) },
		"a valley":         func(x float64) float64 { return math.Abs(x - 120) },
		"a step":           func(x float64) float64 { return -math.Floor(x / 130) },
		"a constant":       func(float64) float64 { return 3 },
	} {
		if rate, ok := FitRate(planted(40, counts, func(x Value) float64 { return logY(x.Scaled(0)) })); ok {
			t.Errorf("%s: found %+v", name, rate)
		}
	}
}

func TestThinKeepsWhatMatters(t *testing.T) {
	point := func(i int) Point {
		y := map[int]Value{123: Int(9), 45678: Int(0), 70001: {}}
		if value, special := y[i]; special {
			return Point{Row: i, Y: value}
		}
		return Point{Row: i, Y: Int(5), Best: i == 99}
	}
	points := Thin(100_000, 200, point)
	for _, row := range []int{0, 99, 123, 45678, 70001, 99_999} {
		if !slices.ContainsFunc(points, func(p Point) bool { return p.Row == row }) {
			t.Errorf("point %d is lost", row)
		}
	}
	if len(points) > 200 {
		t.Errorf("%d points are left", len(points))
	}
}
