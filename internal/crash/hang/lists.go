package hang

import "slices"

// filter returns the items that pass a test, in a slice of their own.
func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// prefer keeps the items that pass a test, or all if none does. It works in place.
func prefer[T any](items []T, test func(T) bool) []T {
	if !slices.ContainsFunc(items, test) {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool { return !test(item) })
}

// distinct keeps the first of equal items.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
