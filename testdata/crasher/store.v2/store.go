// Package store is a library whose import path has a dot in its last element.
package store

// Table maps keys to counts.
type Table struct{ rows map[string]int }

// Put fails on a zero Table.
func (t *Table) Put(key string) { t.rows[key]++ }
