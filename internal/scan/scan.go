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
	{"F#### ##:", "POTENTIAL DEADLOCK", Base64Header},
	{"ntime: ", "ntime error: ", "ntime stack:", "ntime/cgo: "},
	{"==================", "xception 0x", "xception recovered: ", `EMERGENCY"`},
	{"unexpected fault ", "unexpected goroutines", "ut handler not on "},
}

// Base64Header is "goroutine" in base64, as a JSON logger writes a stack that is a []byte.
const Base64Header = "Z29yb3V0aW5l"

// window is how many characters of each pattern the search looks at.
const window = 4

var (
	// byteMasks has, for each byte, the buckets that allow it: one octet for each place in the window.
	byteMasks [256]uint32
	// nibbleMasks is the same for the vector kernel, split by low and high nibble.
	nibbleMasks [window][2][16]byte
	anchors     [len(buckets)][]anchor
)

// An anchor is a pattern, ready to compare.
type anchor []class

// A class allows the bytes from low to low+span, once the bits of fold are set.
type class struct{ fold, low, span byte }

func (k class) allows(c byte) bool { return (c|k.fold)-k.low <= k.span }

func compile(pattern string) anchor {
	var (
		a    anchor
		fold byte
	)
	for _, c := range []byte(pattern) {
		switch c {
		case '~':
			fold = 'a' - 'A'
		case '#':
			a = append(a, class{low: '0', span: 9})
		case '^':
			a = append(a, class{low: 'A', span: 25})
		default:
			a = append(a, class{fold: fold, low: c})
		}
	}
	return a
}

func init() { index() }

// index makes the masks and the anchors from the buckets.
func index() {
	byteMasks, nibbleMasks, anchors = [256]uint32{}, [window][2][16]byte{}, [len(buckets)][]anchor{}
	for bucket, patterns := range buckets {
		for _, pattern := range patterns {
			a := compile(pattern)
			anchors[bucket] = append(anchors[bucket], a)
			for place, k := range a[:window] {
				for c := range 256 {
					if k.allows(byte(c)) {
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
func Index(s string) int { return Next(s, 0) }

// Next returns the position of the first anchor in s at or after from, or -1.
func Next(s string, from int) int {
	for ; ; from++ {
		if from = candidate(s, from); from < 0 || startsWithAnchor(s[from:]) {
			return from
		}
	}
}

// candidateGo returns the first position at or after from whose window fits a bucket, or -1.
// It is the portable twin of the vector kernel.
func candidateGo(s string, from int) int {
	var state uint32
	for i := from; i < len(s); i++ {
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
		for _, a := range anchors[bits.TrailingZeros8(fitting)] {
			// The window has matched already, so the last byte tells most.
			if last := len(a) - 1; last < len(s) && a[last].allows(s[last]) && a.starts(s) {
				return true
			}
		}
	}
	return false
}

func (a anchor) starts(s string) bool {
	if len(s) < len(a) {
		return false
	}
	for i, k := range a {
		if !k.allows(s[i]) {
			return false
		}
	}
	return true
}
