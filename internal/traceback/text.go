package traceback

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

func isHex(c byte) bool { return ascii.IsDigit(c) || 'a' <= c && c <= 'f' }

// trim removes white space and control characters from both ends. indent is what stood before the text.
func trim(line string) (text, indent string) {
	start, end := ascii.SkipSpace(line, 0), len(line)
	for start < end && line[end-1] <= ' ' {
		end--
	}
	return line[start:end], line[:start]
}

// cutDecimal reads the number that s starts with. One too large for a uint64 wraps around.
func cutDecimal(s string) (n uint64, rest string, ok bool) {
	i := 0
	for ; i < len(s) && ascii.IsDigit(s[i]); i++ {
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

func hasAnyPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func containsAny(s string, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(s, text) })
}
