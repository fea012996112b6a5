//go:build go1.23
// +build go1.23

package main

import "slices"

func init() { scenarios["iterator"] = iterate }

func iterate() {
	for n := range slices.Values([]int{zero}) {
		sink = 1 / n
	}
}
