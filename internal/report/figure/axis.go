package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/kernsweep/kernsweep/tasks/view"
)

// axis maps values to positions, which float64 holds whatever the values' size.
type axis struct {
	scale view.Scale
	label string
	// exponent is the power of ten that a linear axis counts in.
	exponent float64
	// low and high bound the positions of ordinary values, and min and max all.
	low, high, min, max float64
	// places holds the positions of categories, and of values that the scale cannot show.
	places map[string]float64
	// breaks are the positions at which the scale ends and such a place begins.
	breaks []float64
	ticks  []plot.Tick
}

// Shares of an axis's length.
const (
	margin    = 0.04
	slotWidth = 0.1
)

// newAxis lays out an axis for some values. Room is its length on the page.
func newAxis(spec view.Axis, values []view.Value, room room) *axis {
	a := &axis{scale: spec.Scale, label: label(spec.Label), places: map[string]float64{}}
	if a.scale == view.Category {
		a.layOutCategories(values, room)
		return a
	}
	ordinary := slices.DeleteFunc(slices.Clone(values), func(value view.Value) bool { return !a.shows(value) })
	a.setRange(ordinary)
	a.ticks = a.chooseTicks(ordinary, room)
	span := a.high - a.low
	a.min, a.max = a.low-margin*span, a.high+margin*span
	for _, special := range []struct {
		text, label string
		direction   float64
		matches     func(view.Value) bool
	}{
		{"0", "0", -1, func(value view.Value) bool { return value.IsZero() && !a.shows(value) }},
		{"inf", "∞", 1, func(value view.Value) bool { return value.Text == "inf" }},
		{"", "none", -1, func(value view.Value) bool { return value.Text == "" }},
	} {
		if slices.ContainsFunc(values, special.matches) {
			a.addSlot(special.text, special.label, special.direction*slotWidth*span)
		}
	}
	return a
}

func (a *axis) shows(value view.Value) bool {
	return value.Positive() || a.scale == view.Linear && value.Finite()
}

func (a *axis) addSlot(text, label string, width float64) {
	end := &a.max
	if width < 0 {
		end = &a.min
	}
	a.breaks = append(a.breaks, *end)
	a.places[text] = *end + width/2
	a.ticks = append(a.ticks, plot.Tick{Value: a.places[text], Label: label})
	*end += width
}

func (a *axis) setRange(values []view.Value) {
	a.low, a.high = 0, 1
	if len(values) == 0 {
		return
	}
	least, greatest := slices.MinFunc(values, view.Value.Cmp), slices.MaxFunc(values, view.Value.Cmp)
	size := math.Floor(max(least.Log10, greatest.Log10))
	// Large numbers that differ only in late digits, as timestamps do, read best in full.
	plain := -3 <= size && size <= 5 || 5 < size && size <= 12 && greatest.Scaled(size)-least.Scaled(size) < 1e-3
	if a.scale == view.Linear && !math.IsInf(size, 0) && !plain {
		a.exponent = size
		a.label += " (×" + power(size) + ")"
	}
	if a.scale == view.LogLog {
		a.label += " (spaced by log log " + a.label + ")"
	}
	a.low, a.high = a.position(least), a.position(greatest)
	if a.high-a.low <= 1e-11*math.Abs(a.high) {
		half := math.Abs(a.high) / 10
		if half == 0 || a.scale != view.Linear {
			half = 1
		}
		a.low, a.high = a.low-half, a.high+half
	}
}

func (a *axis) layOutCategories(values []view.Value, room room) {
	var levels []view.Value
	for _, value := range values {
		if _, known := a.places[value.Text]; !known {
			a.places[value.Text] = 0
			levels = append(levels, value)
		}
	}
	slices.SortStableFunc(levels, view.Value.Cmp)
	for i, level := range levels {
		a.places[level.Text] = float64(i)
		a.ticks = append(a.ticks, plot.Tick{Value: float64(i), Label: valueLabel(level)})
	}
	a.min, a.max = -0.5, float64(max(1, len(levels)))-0.5
	a.low, a.high = a.min, a.max
	// Words cannot be guessed from their neighbours, so they turn rather than go.
	if len(levels) > 0 && !levels[0].IsNumber && room.horizontal {
		room.horizontal = false
	}
	all := a.ticks
	for stride := 2; !room.fits(a.ticks, a.max-a.min); stride++ {
		a.ticks = nil
		for i := 0; i < len(all); i += stride {
			a.ticks = append(a.ticks, all[i])
		}
	}
}

func (a *axis) position(value view.Value) float64 {
	switch {
	case a.scale == view.Category:
		return a.places[value.Text]
	case value.IsZero() && !a.shows(value):
		return a.places["0"]
	case !a.shows(value):
		return a.places[value.Text]
	case a.scale == view.Log:
		return value.Log10
	case a.scale == view.LogLog:
		return math.Log10(value.Log10)
	}
	return value.Scaled(a.exponent)
}

// joins reports whether a line may pass through the value.
func (a *axis) joins(value view.Value) bool { return a.scale == view.Category || a.shows(value) }

func (a *axis) apply(target *plot.Axis) {
	target.Min, target.Max, target.Padding = a.min, a.max, 0
	target.Color, target.Tick.Color = ink, ink
	target.Label.Text, target.Label.Padding = a.label, 3
	target.Tick.Length, target.Tick.Marker = 3.5, plot.ConstantTicks(a.ticks)
	name, number := textStyle(labelSize), textStyle(tickSize)
	target.Label.TextStyle.Font, target.Label.TextStyle.Handler, target.Label.TextStyle.Color = name.Font, name.Handler, ink
	target.Tick.Label.Font, target.Tick.Label.Handler, target.Tick.Label.Color = number.Font, number.Handler, ink
}

// room is the space that an axis has for the labels of its ticks.
type room struct {
	length     vg.Length
	horizontal bool
}

// fits reports whether the labels stay apart when the room covers a span of positions.
func (r room) fits(ticks []plot.Tick, span float64) bool {
	style, previousEnd := textStyle(tickSize), vg.Length(math.Inf(-1))
	for _, tick := range ticks {
		if tick.IsMinor() {
			continue
		}
		centre, half := vg.Length(tick.Value/span)*r.length, vg.Length(0.7*tickSize)
		if r.horizontal {
			half = style.Width(tick.Label)/2 + 3
		}
		if centre-half < previousEnd {
			return false
		}
		previousEnd = centre + half
	}
	return true
}
