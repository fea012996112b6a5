// Package scan finds a few words in one pass, above all those with which a Go dump can start.
// A line without any is ordinary, and this scan is all that it costs.
package scan

import (
	"iter"
	"math/bits"
	"strings"
)

// Patterns are words of ASCII in eight buckets. In a pattern, # is a digit, ^ is a capital letter, and a leading ~
// ignores case. The first [Window] characters of all patterns are searched at once, one bit for each
// bucket. Patterns that share a bucket must not combine into a common word.
type Patterns [8][]string

// Window is how many characters of each pattern the search looks at, and so the length of the shortest.
const Window = 4

// IsPlain reports whether a word is a pattern that matches only itself.
func IsPlain(word string) bool {
	return len(word) >= Window && !strings.ContainsFunc(word, func(r rune) bool { return r == '#' || r == '^' || r >= '~' })
}

// A Set is patterns, ready to be searched for.
type Set struct {
	// byteMasks has, for each byte, the buckets that allow it: one octet for each place in the window.
	byteMasks [256]uint32
	// nibbleMasks is the same for the vector kernel, split by low and high nibble.
	nibbleMasks [Window][2][16]byte
	// wordMasks has, for each of the first places and each byte, the words that allow it.
	// That settles most near misses without a branch.
	wordMasks [12][256]uint64
	words     []word
}

// A word is a pattern, ready to compare.
type word []class

// A class allows the bytes from low to low+span, once the bits of fold are set.
type class struct{ fold, low, span byte }

func (k class) allows(c byte) bool { return (c|k.fold)-k.low <= k.span }

func compile(pattern string) word {
	var (
		a    word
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

// Compile joins tables, bucket by bucket. Together they may have 64 patterns.
func Compile(tables ...Patterns) *Set {
	set := new(Set)
	for _, table := range tables {
		for bucket, patterns := range table {
			for _, pattern := range patterns {
				set.add(bucket, compile(pattern))
			}
		}
	}
	return set
}

func (set *Set) add(bucket int, w word) {
	for place := range set.wordMasks {
		for c := range 256 {
			if place >= len(w) || w[place].allows(byte(c)) {
				set.wordMasks[place][c] |= 1 << len(set.words)
			}
		}
	}
	set.words = append(set.words, w)
	for place, k := range w[:Window] {
		for c := range 256 {
			if k.allows(byte(c)) {
				set.byteMasks[c] |= 1 << (8*place + bucket)
				set.nibbleMasks[place][0][c&15] |= 1 << bucket
				set.nibbleMasks[place][1][c>>4] |= 1 << bucket
			}
		}
	}
}

// A chunk has a bit for each of 256 positions, which is set where the window fits a bucket. Most lines are one chunk.
type chunk [8]uint32

const blockSize, chunkSize = 32, 256

// Index returns the position of the first of the set's words in s, or -1.
func (set *Set) Index(s string) int {
	for at := range set.All(s) {
		return at
	}
	return -1
}

// All yields the position of each of the set's words in s.
func (set *Set) All(s string) iter.Seq[int] {
	return func(yield func(int) bool) {
		var found chunk
		for start := 0; start+Window <= len(s); start += chunkSize {
			var filled uint
			if suitsVector(s) {
				start, filled = searchVector(s, start, &set.nibbleMasks, &found)
			} else {
				start, filled = set.searchGo(s, start, &found)
			}
			for ; filled != 0; filled &= filled - 1 {
				block := bits.TrailingZeros(filled)
				for left := found[block]; left != 0; left &= left - 1 {
					if at := start + block*blockSize + bits.TrailingZeros32(left); set.starts(s[at:]) && !yield(at) {
						return
					}
				}
			}
		}
	}
}

// searchGo is the portable twin of the vector kernel. It searches from a position on, for at least one chunk. It
// returns the start of the chunk that it has filled, and a bit for each of its blocks that has a candidate.
func (set *Set) searchGo(s string, from int, found *chunk) (start int, filled uint) {
	*found = chunk{}
	var state uint32
	for i, c := range []byte(s[from:min(len(s), from+chunkSize+Window-1)]) {
		state = (state<<8 | 0xff) & set.byteMasks[c]
		if at := i - (Window - 1); state>>24 != 0 {
			found[at/blockSize] |= 1 << (at % blockSize)
			filled |= 1 << (at / blockSize)
		}
	}
	return from, filled
}

func (set *Set) starts(s string) bool {
	fitting := ^uint64(0)
	for place := range min(len(s), len(set.wordMasks)) {
		fitting &= set.wordMasks[place][s[place]]
	}
	for ; fitting != 0; fitting &= fitting - 1 {
		if set.words[bits.TrailingZeros64(fitting)].starts(s) {
			return true
		}
	}
	return false
}

func (w word) starts(s string) bool {
	if len(s) < len(w) {
		return false
	}
	for i, k := range w {
		if !k.allows(s[i]) {
			return false
		}
	}
	return true
}
