package logline

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// isMadeOf reports whether word has only digits, bytes of a class, and marks.
func isMadeOf(word string, in func(byte) bool, marks string) bool {
	return ascii.All(word, func(c byte) bool { return in(c) || ascii.IsDigit(c) || strings.IndexByte(marks, c) >= 0 })
}

func trim(s string) string { return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' }) }

// cutTwo splits off two words that each end at one space.
func cutTwo(text string) (first, second, rest string) {
	first, rest, _ = strings.Cut(text, " ")
	second, rest, _ = strings.Cut(rest, " ")
	return first, second, rest
}
