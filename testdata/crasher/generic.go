//go:build go1.21
// +build go1.21

package main

func init() { scenarios["generic"] = generic }

type queue[T any] struct{ items []T }

func (q *queue[T]) pop() T { return q.items[len(q.items)-1] }

func drain[T any](q *queue[T]) T { return q.pop() }

func generic() { sink = drain(new(queue[int])) }
