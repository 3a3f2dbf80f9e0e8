package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"

	"github.com/kernsweep/kernsweep/tasks/view"
)

const maxTicks = 8

// chooseTicks returns the finest round ticks whose labels fit.
func (a *axis) chooseTicks(values []view.Value, room room) []plot.Tick {
	if len(values) == 0 {
		return nil
	}
	span := (a.high - a.low) * (1 + 2*margin)
	suits := func(ticks []plot.Tick) bool {
		labelled := slices.DeleteFunc(slices.Clone(ticks), plot.Tick.IsMinor)
		return len(labelled) <= maxTicks && room.fits(ticks, span)
	}
	if ticks := a.ticksAtValues(values); room.horizontal && len(ticks) > 0 && suits(ticks) {
		return ticks
	}
	if a.scale != view.Linear {
		for _, mantissas := range [][]float64{{1, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}} {
			if ticks := a.ticksInDecades(mantissas); len(ticks) > 1 && suits(ticks) {
				return ticks
			}
		}
	}
	if a.scale == view.LogLog {
		return a.ticksInDecades([]float64{1})
	}
	whole := a.scale == view.Log || a.exponent == 0 && !slices.ContainsFunc(values, func(value view.Value) bool {
		return strings.ContainsAny(value.Text, ".e")
	})
	for decade := math.Floor(math.Log10(span / 20)); ; decade++ {
		for _, mantissa := range []float64{1, 2, 5} {
			if ticks := a.ticksAtMultiples(mantissa, decade); (decade >= 0 || !whole) && suits(ticks) {
				return ticks
			}
		}
	}
}

// ticksAtValues marks the values themselves, if they are few and short.
func (a *axis) ticksAtValues(values []view.Value) (ticks []plot.Tick) {
	slices.SortFunc(values, view.Value.Cmp)
	for i, value := range values {
		if len(value.Text) > 5 || len(ticks) > maxTicks || a.exponent != 0 {
			return nil
		}
		if i == 0 || value.Text != values[i-1].Text {
			ticks = append(ticks, plot.Tick{Value: a.position(value), Label: valueLabel(value)})
		}
	}
	return ticks
}

// ticksInDecades marks round numbers within each of a few decades: of the value, or on a log log scale of its exponent.
func (a *axis) ticksInDecades(mantissas []float64) (ticks []plot.Tick) {
	if a.scale == view.Log && a.high-a.low > 3 {
		return nil
	}
	slack := margin * (a.high - a.low)
	for decade := math.Floor(a.low) - 1; decade <= a.high+slack; decade++ {
		for _, mantissa := range mantissas {
			position := decade + math.Log10(mantissa)
			if position < a.low-slack || position > a.high+slack {
				continue
			}
			tick := plot.Tick{Value: position, Label: valueLabel(view.PowerOfTen(position+1e-9, 1))}
			if a.scale == view.LogLog {
				tick.Label = power(mantissa * math.Pow(10, decade))
			}
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// ticksAtMultiples marks the multiples of mantissa·10^decade.
func (a *axis) ticksAtMultiples(mantissa, decade float64) (ticks []plot.Tick) {
	step, slack := mantissa*math.Pow(10, decade), margin*(a.high-a.low)*0.9
	for multiple := math.Ceil((a.low - slack) / step); multiple*step <= a.high+slack; multiple++ {
		position := multiple*step + 0 // adding 0 turns -0 into 0
		tick := plot.Tick{Value: position, Label: minus(strconv.FormatFloat(position, 'f', max(0, int(-decade)), 64))}
		if a.scale == view.Log {
			tick.Label = power(position)
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

func power(exponent float64) string {
	return "10" + raise + minus(strconv.FormatFloat(exponent, 'f', -1, 32)) + raise
}

func minus(number string) string { return strings.Replace(number, "-", "−", 1) }

// valueLabel sets a value as a paper would.
func valueLabel(value view.Value) string {
	if value.Text == "" {
		return "none"
	}
	if !value.Finite() {
		return label(value.Text)
	}
	mantissa, exponent, scientific := strings.Cut(value.Short(), "e")
	if !scientific {
		return minus(mantissa)
	}
	exponent = "10" + raise + minus(exponent) + raise
	if mantissa == "1" {
		return exponent
	}
	return minus(mantissa) + "×" + exponent
}
