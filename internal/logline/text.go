package logline

import "strings"

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	smalls   = "abcdefghijklmnopqrstuvwxyz"
	letters  = capitals + smalls
)

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80 }
func isUpper(word string) bool   { return consistsOf(word, capitals) }

func consistsOf(word, set string) bool { return word != "" && strings.Trim(word, set) == "" }

func trim(s string) string { return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' }) }

func skipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' {
		i++
	}
	return i
}

// cutWord splits off the text up to the first white space, and drops that white space.
func cutWord(s string) (word, rest string) {
	end := 0
	for end < len(s) && s[end] > ' ' {
		end++
	}
	return s[:end], s[skipSpace(s, end):]
}

// hasShape reports whether s starts with the pattern, in which # stands for a digit.
func hasShape(s, pattern string) bool {
	for i := range len(pattern) {
		if i == len(s) || s[i] != pattern[i] && (pattern[i] != '#' || !isDigit(s[i])) {
			return false
		}
	}
	return true
}
