// Package queue has a generic container with an embedded lock.
package queue

import "sync"

type Queue[T any] struct {
	last T
	sync.RWMutex
	items []T
}

func (q *Queue[T]) Push(item T) {
	q.Lock()
	defer q.Unlock()
	q.items, q.last = append(q.items, item), item
}

func (q *Queue[T]) Each(visit func(T)) {
	q.RLock()
	defer q.RUnlock()
	for _, item := range q.items {
		visit(item)
	}
}

func (q *Queue[T]) All(yield func(T) bool) {
	q.Lock()
	defer q.Unlock()
	for _, item := range q.items {
		if !yield(item) {
			return
		}
	}
}
