package view

import (
	"math"
	"slices"
)

// ChooseScales gives the axes of a figure of curves the scales that suit its
// points, and leaves unjoined the points of words, which have no order.
func (f *Figure) ChooseScales() {
	var xs, ys []Value
	for _, series := range f.Series {
		for _, point := range series.Points {
			xs, ys = append(xs, point.X), append(ys, point.Y)
		}
	}
	f.X.Scale, f.Y.Scale = scaleBySpacing(xs), scaleBySpan(ys)
	if f.X.Label == "R" && f.X.Scale == Log {
		// Only a power of log R falls slowly enough to be followed this far.
		if logs, _ := logarithms(xs); logs[0] >= 0.5 && logs[len(logs)-1] >= max(20, 4*logs[0]) {
			f.X.Scale = LogLog
		}
	}
	if f.X.Scale == Category || f.Y.Scale == Category {
		for i := range f.Series {
			f.Series[i].Style = Scatter
		}
	}
}

// scaleBySpan suits results: logarithmic if they span a decade.
func scaleBySpan(values []Value) Scale {
	logs, scale := logarithms(values)
	if scale == Log && logs[len(logs)-1]-logs[0] < 1 {
		return Linear
	}
	return scale
}

// scaleBySpacing suits parameters: logarithmic if that spreads them more evenly.
func scaleBySpacing(values []Value) Scale {
	logs, scale := logarithms(values)
	if scale != Log {
		return scale
	}
	last := len(logs) - 1
	span, middle := logs[last]-logs[0], (logs[last/2]+logs[(last+1)/2])/2-logs[0]
	if span > 4 && last < 2 {
		return Log
	}
	linearMiddle := (math.Pow(10, middle-span) - math.Pow(10, -span)) / (1 - math.Pow(10, -span))
	if span >= 0.6 && last >= 2 && math.Abs(middle/span-0.5) < math.Abs(linearMiddle-0.5) {
		return Log
	}
	return Linear
}

// logarithms returns the distinct logarithms of the positive values in rising
// order, and Log if the values allow that scale, or else the one that they need.
func logarithms(values []Value) ([]float64, Scale) {
	var logs []float64
	scale := Log
	for _, value := range values {
		switch {
		case !value.IsNumber && value.Text != "":
			return nil, Category
		case value.Sign < 0:
			scale = Linear
		case value.Positive():
			logs = append(logs, value.Log10)
		}
	}
	if len(logs) == 0 {
		return nil, Linear
	}
	slices.Sort(logs)
	return slices.Compact(logs), scale
}
