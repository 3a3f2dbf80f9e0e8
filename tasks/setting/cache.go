package setting

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"
)

// cache remembers what was last built, refusals included, because the rows of
// a sweep ask for the same few things many times.
type cache[K comparable, V any] struct{ recent *lru.Cache[K, built[V]] }

type built[V any] struct {
	value V
	err   error
}

func newCache[K comparable, V any](size int) cache[K, V] {
	recent, _ := lru.New[K, built[V]](size) // fails only for a size below 1
	return cache[K, V]{recent}
}

func (c cache[K, V]) get(key K, build func() (V, error)) (V, error) {
	if known, ok := c.recent.Get(key); ok {
		return known.value, known.err
	}
	value, err := build()
	if !interrupted(err) {
		c.recent.Add(key, built[V]{value, err})
	}
	return value, err
}

func interrupted(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
