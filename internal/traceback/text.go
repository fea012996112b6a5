package traceback

import "strings"

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c && c <= 'f' }

// trim removes white space and control characters from both ends. indent is what stood before the text.
func trim(line string) (text, indent string) {
	start, end := 0, len(line)
	for start < end && line[start] <= ' ' {
		start++
	}
	for start < end && line[end-1] <= ' ' {
		end--
	}
	return line[start:end], line[:start]
}

// cutDecimal reads the number that s starts with. One too large for a uint64 wraps around.
func cutDecimal(s string) (n uint64, rest string, ok bool) {
	i := 0
	for ; i < len(s) && isDigit(s[i]); i++ {
		n = n*10 + uint64(s[i]-'0')
	}
	return n, s[i:], i > 0
}

// cutCount is cutDecimal for line numbers, counts and minutes, none of which has over nine digits.
func cutCount(s string) (n int, rest string, ok bool) {
	wide, rest, ok := cutDecimal(s)
	if !ok || len(s)-len(rest) > 9 {
		return 0, s, false
	}
	return int(wide), rest, true
}

// CutHex reads the "0x..." number that s starts with.
func CutHex(s string) (n uint64, rest string, ok bool) {
	if !strings.HasPrefix(s, "0x") {
		return 0, s, false
	}
	// Not strconv, which is slow: this runs for each goroutine that waits.
	end, fits := 2, true
	for ; end < len(s) && isHex(s[end]); end++ {
		fits = fits && n>>60 == 0
		n = n<<4 | uint64(s[end]&0xf+s[end]>>6*9)
	}
	return n, s[end:], fits && end > 2
}

// span counts the leading bytes of s that are in a class.
func span(s string, in func(byte) bool) int {
	i := 0
	for i < len(s) && in(s[i]) {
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
	next := end
	for next < len(s) && s[next] <= ' ' {
		next++
	}
	return s[:end], s[next:]
}

func hasAnyPrefix(s string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// hasShape reports whether s starts with the pattern, in which # stands for a digit.
func hasShape(s, pattern string) bool {
	if len(s) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		if s[i] != pattern[i] && (pattern[i] != '#' || !isDigit(s[i])) {
			return false
		}
	}
	return true
}

func containsAny(s string, texts []string) bool {
	for _, text := range texts {
		if strings.Contains(s, text) {
			return true
		}
	}
	return false
}
