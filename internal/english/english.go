// Package english has the small parts from which sentences are made.
package english

import (
	"fmt"
	"strconv"
	"strings"
)

// Count gives "1 goroutine" or "2 goroutines".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// maxListed is how many items a sentence names before it counts the rest.
const maxListed = 3

// List names the first few items, and counts the rest.
func List(items []string, separator string) string {
	if rest := len(items) - maxListed; rest > 0 {
		return fmt.Sprintf("%s%sand %d more", strings.Join(items[:maxListed], separator), separator, rest)
	}
	return strings.Join(items, separator)
}

// maxName keeps a sentence readable whatever the log holds.
const maxName = 160

// Clip shortens a name from a log for a sentence.
func Clip(s string) string {
	if len(s) <= maxName {
		return s
	}
	return strings.ToValidUTF8(s[:maxName], "") + "…"
}
