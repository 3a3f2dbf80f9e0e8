package linalg

// Truncate keeps the leading n rows and columns of A.
func (c *Cholesky[T]) Truncate(n int) { c.rows, c.reciprocals = c.rows[:n], c.reciprocals[:n] }
