//go:build go1.27
// +build go1.27

package main

import (
	"context"
	"runtime/debug"
	"runtime/pprof"
	"uuid"
)

func init() {
	scenarios["labelled-panic"] = func() { setLabels(); bystanders(1); debug.SetTraceback("all"); serveTenant() }
	scenarios["labelled-profile-1"] = func() { setLabels(); bystanders(3); writeProfile("goroutine", 1) }
	scenarios["labelled-profile-2"] = func() { setLabels(); bystanders(3); writeProfile("goroutine", 2) }
	scenarios["uuid"] = parseID
	scenarios["generic-method"] = func() { sink = new(shelf).first[int](nil) }
}

// Unlike pprof.Do, this leaves the labels on while a panic is printed. One of them needs quotes.
func setLabels() {
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("tenant", "north", "route", `/a, [b]: "c"}:`)))
}

func serveTenant() { panic("the tenant has no plan") }

func parseID() { sink = len(uuid.MustParse("none")) }

type shelf struct{}

func (*shelf) first[T any](items []T) T { return items[0] }
