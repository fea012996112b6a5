// Package scan finds, in one pass, the few words with which a Go dump can start.
// A line without any is ordinary, and this scan is all that it costs.
package scan

import "math/bits"

// buckets holds the anchors. In a pattern, # is a digit, ^ is a capital letter, and a leading ~
// ignores case. The first four characters of all patterns are searched at once, one bit for each
// bucket. Patterns that share a bucket must not combine into a common word.
var buckets = [8][]string{
	{"~panic"},
	{"~fatal"},
	{"oroutine #", "oroutine profile: ", "oroutineleak "},
	{"SIG^^:", "SIG^^^:", "SIG^^^^:", "SIG^^^^^:", "SIG^^^^^^:", "Signal #", "A RACE"},
	{"F#### ##:"},
	{"ntime: ", "ntime stack:", "ntime/cgo: "},
	{"==================", "Exception 0x"},
	{"unexpected fault ", "ut handler not on "},
}

// window is how many characters of each pattern the search looks at.
const window = 4

var (
	// byteMasks has, for each byte, the buckets that allow it: one octet for each place in the window.
	byteMasks [256]uint32
	// nibbleMasks is the same for the vector kernel, split by low and high nibble.
	nibbleMasks [window][2][16]byte
)

func init() {
	for bucket, patterns := range buckets {
		for _, pattern := range patterns {
			pattern, fold := cutFold(pattern)
			for place := range window {
				for c := range 256 {
					if allows(pattern[place], byte(c), fold) {
						byteMasks[c] |= 1 << (8*place + bucket)
						nibbleMasks[place][0][c&15] |= 1 << bucket
						nibbleMasks[place][1][c>>4] |= 1 << bucket
					}
				}
			}
		}
	}
}

// Index returns the position of the first anchor in s, or -1.
func Index(s string) int {
	for from := 0; ; from++ {
		i := candidate(s[from:])
		if i < 0 {
			return -1
		}
		from += i
		if startsWithAnchor(s[from:]) {
			return from
		}
	}
}

// candidateGo returns the first position whose window fits a bucket, or -1.
// It is the portable twin of the vector kernel.
func candidateGo(s string) int {
	var state uint32
	for i := range len(s) {
		state = (state<<8 | 0xff) & byteMasks[s[i]]
		if state>>24 != 0 {
			return i - (window - 1)
		}
	}
	return -1
}

func startsWithAnchor(s string) bool {
	fitting := uint8(byteMasks[s[0]] & (byteMasks[s[1]] >> 8) & (byteMasks[s[2]] >> 16) & (byteMasks[s[3]] >> 24))
	for ; fitting != 0; fitting &= fitting - 1 {
		for _, pattern := range buckets[bits.TrailingZeros8(fitting)] {
			if startsWith(s, pattern) {
				return true
			}
		}
	}
	return false
}

func startsWith(s, pattern string) bool {
	pattern, fold := cutFold(pattern)
	if len(s) < len(pattern) {
		return false
	}
	// From the end, because the window has matched already.
	for i := len(pattern) - 1; i >= 0; i-- {
		if !allows(pattern[i], s[i], fold) {
			return false
		}
	}
	return true
}

func cutFold(pattern string) (string, bool) {
	if pattern[0] == '~' {
		return pattern[1:], true
	}
	return pattern, false
}

func allows(want, c byte, fold bool) bool {
	switch want {
	case '#':
		return '0' <= c && c <= '9'
	case '^':
		return 'A' <= c && c <= 'Z'
	default:
		return c == want || fold && c|0x20 == want
	}
}
