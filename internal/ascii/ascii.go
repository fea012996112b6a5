// Package ascii has the tests of bytes and words that every reader of log text needs.
// None allocates, and white space is any byte up to the space.
package ascii

import "strings"

// IsDigit matches 0 to 9.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsUpper matches A to Z.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IsLower matches a to z.
func IsLower(c byte) bool { return 'a' <= c && c <= 'z' }

// IsLetter matches a letter in either case.
func IsLetter(c byte) bool { return IsLower(c | 0x20) }

// Span counts the leading bytes of s that are in a class.
func Span(s string, in func(byte) bool) int {
	i := 0
	for i < len(s) && in(s[i]) {
		i++
	}
	return i
}

// All reports whether s has bytes, and all are in a class.
func All(s string, in func(byte) bool) bool { return s != "" && Span(s, in) == len(s) }

// SkipSpace returns the first position from i on that is no white space.
func SkipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' {
		i++
	}
	return i
}

// CutWord splits off the text up to the first white space, and drops that white space.
func CutWord(s string) (word, rest string) {
	end := 0
	for end < len(s) && s[end] > ' ' {
		end++
	}
	return s[:end], s[SkipSpace(s, end):]
}

// HasShape reports whether s starts with the pattern, in which # stands for a digit.
func HasShape(s, pattern string) bool {
	for i := range len(pattern) {
		if i == len(s) || s[i] != pattern[i] && (pattern[i] != '#' || !IsDigit(s[i])) {
			return false
		}
	}
	return true
}

// HasPrefixFold is [strings.HasPrefix] in any case.
func HasPrefixFold(s, prefix string) bool {
	return strings.EqualFold(s[:min(len(s), len(prefix))], prefix)
}
