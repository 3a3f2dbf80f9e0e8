package view

import (
	"slices"
)

// Affects reports whether a key matters to some row, as sigma does not to a series kernel. It asks only a sample.
func (r Rows) Affects(key string) bool {
	return r.Sample(16).Any(func(row Row) bool {
		params := row.Params()
		place, ok := params.Layout.Index[key]
		return !ok || params.Layout.Keys[place].Applies == nil || params.Layout.Keys[place].Applies(params)
	})
}

func (r Rows) isLet(key string) bool {
	if r.Len() == 0 {
		return false
	}
	layout := r.At(0).Params().Layout
	place, ok := layout.Index[key]
	return ok && layout.Keys[place].Let
}

// Label names the choices that the rows share for some keys, less those that do not affect them.
func (r Rows) Label(keys ...string) string {
	return r.At(0).Label(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !r.Affects(key) })...)
}

// Cases is GroupBy, less the groups that repeat another because a key does not affect them.
func (r Rows) Cases(keys ...string) []Rows {
	const worthAsking = 1000
	groups := r.GroupBy(keys...)
	if len(groups) > worthAsking {
		return groups
	}
	var kept []Rows
	seen := map[string]bool{}
	for _, group := range groups {
		identity := ""
		for _, key := range keys {
			if identity += "\x00"; group.Affects(key) {
				identity += group.At(0).Choice(key).Text
			}
		}
		if !seen[identity] {
			seen[identity], kept = true, append(kept, group)
		}
	}
	return kept
}

// Behind returns the keys that a key's formulas or expressions mention, directly or through other keys.
func (r Rows) Behind(key string) []string {
	found := []string{key}
	for i := 0; i < len(found); i++ {
		if parameter, ok := r.table.parameters[found[i]]; ok {
			found = append(found, without(parameter.uses, found)...)
		}
	}
	return found[1:]
}

// Along returns the keys that change along an axis: the axis itself and, if
// formulas give all its values, the swept key with the most values behind them.
func (r Rows) Along(axis string) []string {
	if r.Any(func(row Row) bool { return row.Formula(axis) == "" }) {
		return []string{axis}
	}
	driver, most := "", 1
	for _, key := range r.Behind(axis) {
		if count := len(r.GroupBy(key)); count > most {
			driver, most = key, count
		}
	}
	if driver == "" {
		return []string{axis}
	}
	return []string{axis, driver}
}

// Axis returns the key to draw the rows against: the first of the preferred
// keys that is swept, or else the swept key with the most choices, numbers
// before words. It is empty if nothing is swept.
func (r Rows) Axis(preferred ...string) string {
	factors := r.Factors()
	for _, key := range preferred {
		followsOwnKey := slices.ContainsFunc(r.Along(key)[1:], func(k string) bool { return !slices.Contains(preferred, k) })
		if slices.Contains(factors, key) || followsOwnKey {
			return key
		}
	}
	axis, best := "", 0
	for _, key := range factors {
		score := len(r.GroupBy(key))
		if r.At(0).Value(key).IsNumber {
			score += r.Len()
		}
		if score > best {
			axis, best = key, score
		}
	}
	return axis
}

// Problems returns the swept keys that change the question rather than the
// method: the given ones, and those that the target mentions.
func (r Rows) Problems(keys ...string) []string {
	keys = slices.Concat(keys, r.Behind("target"))
	return slices.DeleteFunc(r.Factors(), func(key string) bool { return !slices.Contains(keys, key) })
}

// Without keeps one of the rows that differ only in keys that do not matter,
// or in lets that only those keys mention. It also returns all these keys.
func (r Rows) Without(keys ...string) (kept Rows, ignored []string) {
	ignored = slices.Clone(keys)
	for _, key := range keys {
		ignored = append(ignored, slices.DeleteFunc(r.Behind(key), func(behind string) bool { return !r.isLet(behind) })...)
	}
	for _, key := range without(r.Keys(), ignored) {
		ignored = without(ignored, r.Behind(key))
	}
	matter := r.Factors(ignored...)
	if len(matter) == len(r.Factors()) {
		return r, ignored
	}
	kept.table = r.table
	for _, group := range r.GroupBy(matter...) {
		row := group.At(0)
		if answered := group.Filter(func(row Row) bool { return row.Status().Answered() }); answered.Len() > 0 {
			row = answered.At(0)
		}
		kept.indices = append(kept.indices, row.index)
	}
	return kept, ignored
}

// ThroughBest keeps the rows that share their choices for some keys with a best row.
func (r Rows) ThroughBest(keys []string) Rows {
	kept := Rows{table: r.table}
	for _, group := range r.GroupBy(keys...) {
		if group.Any(Row.Best) {
			kept.indices = append(kept.indices, group.indices...)
		}
	}
	return kept
}
