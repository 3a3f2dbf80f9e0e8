package tasks

import "slices"

// Batch is a run of consecutive tasks that are handed out together, because a
// task may take far less time than its delivery.
type Batch struct {
	// First is the first task, and End follows the last.
	First int `json:"first"`
	End   int `json:"end"`
	// Seconds estimates all the tasks, and Bytes the largest.
	Seconds float64 `json:"seconds"`
	Bytes   int64   `json:"bytes"`
	// Only lists the rows to compute, sorted. Nil means all rows of the tasks.
	Only []int `json:"only,omitempty"`
}

// Wanted returns those of a task's rows that the batch computes.
func (b Batch) Wanted(rows []int) []int {
	if b.Only == nil {
		return rows
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool {
		_, found := slices.BinarySearch(b.Only, row)
		return !found
	})
}

// Part returns the batch of the tasks from first up to end.
func (b Batch) Part(first, end int) Batch {
	b.Seconds *= float64(end-first) / float64(b.End-b.First)
	b.First, b.End = first, end
	return b
}

// Rest returns the batch's tasks from next on, in up to two halves. A batch that
// proves slower than estimated thus spreads over the workers by itself.
func (b Batch) Rest(next int) []Batch {
	var halves []Batch
	for _, end := range []int{(next + b.End) / 2, b.End} {
		if next < end {
			halves, next = append(halves, b.Part(next, end)), end
		}
	}
	return halves
}

// Bounded returns the cost within limits that sums, integers and JSON can hold.
func (c Cost) Bounded() Cost {
	bound := func(x, limit float64) float64 {
		if x < limit {
			return max(x, 0)
		}
		return limit
	}
	return Cost{Seconds: bound(c.Seconds, 1e9), Bytes: bound(c.Bytes, 1<<50)}
}
