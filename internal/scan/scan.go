// Package scan finds a few words in one pass, above all those with which a Go dump can start.
// A line without any is ordinary, and this scan is all that it costs.
package scan

import (
	"encoding/binary"
	"math/bits"
)

// Patterns are words in eight buckets. In a pattern, # is a digit, ^ is a capital letter, and a leading ~
// ignores case. The first [Window] characters of all patterns are searched at once, one bit for each
// bucket. Patterns that share a bucket must not combine into a common word.
type Patterns [8][]string

// Window is how many characters of each pattern the search looks at, and so the length of the shortest.
const Window = 4

// A Set is patterns, ready to be searched for.
type Set struct {
	// byteMasks has, for each byte, the buckets that allow it: one octet for each place in the window.
	byteMasks [256]uint32
	// nibbleMasks is the same for the vector kernel, split by low and high nibble.
	nibbleMasks [Window][2][16]byte
	words       [len(Patterns{})][]word
}

// A word is a pattern, ready to compare.
type word struct {
	classes []class
	// Of the eight bytes after the window, the bits of mask are those of want. That settles most near misses at once.
	mask, want uint64
}

// A class allows the bytes from low to low+span, once the bits of fold are set.
type class struct{ fold, low, span byte }

func (k class) allows(c byte) bool { return (c|k.fold)-k.low <= k.span }

func compile(pattern string) word {
	var (
		a    []class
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
	w := word{classes: a}
	for i, k := range a[Window:min(len(a), Window+8)] {
		if k.span == 0 {
			w.mask |= uint64(^k.fold) << (8 * i)
			w.want |= uint64(k.low&^k.fold) << (8 * i)
		}
	}
	return w
}

// Compile joins tables, bucket by bucket.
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
	set.words[bucket] = append(set.words[bucket], w)
	for place, k := range w.classes[:Window] {
		for c := range 256 {
			if k.allows(byte(c)) {
				set.byteMasks[c] |= 1 << (8*place + bucket)
				set.nibbleMasks[place][0][c&15] |= 1 << bucket
				set.nibbleMasks[place][1][c>>4] |= 1 << bucket
			}
		}
	}
}

// Next returns the position of the first of the set's words in s at or after from, or -1.
func (set *Set) Next(s string, from int) int {
	for ; ; from++ {
		from = set.candidate(s, from)
		if from < 0 || set.starts(s[from:]) {
			return from
		}
	}
}

// candidateGo returns the first position at or after from whose window fits a bucket, or -1.
// It is the portable twin of the vector kernel.
func (set *Set) candidateGo(s string, from int) int {
	var state uint32
	for i := from; i < len(s); i++ {
		state = (state<<8 | 0xff) & set.byteMasks[s[i]]
		if state>>24 != 0 {
			return i - (Window - 1)
		}
	}
	return -1
}

func (set *Set) starts(s string) bool {
	masks := &set.byteMasks
	fitting := uint8(masks[s[0]] & (masks[s[1]] >> 8) & (masks[s[2]] >> 16) & (masks[s[3]] >> 24))
	var after [8]byte
	if len(s) >= Window+len(after) {
		after = [8]byte([]byte(s[Window : Window+len(after)]))
	} else {
		copy(after[:], s[Window:])
	}
	next := binary.LittleEndian.Uint64(after[:])
	for ; fitting != 0; fitting &= fitting - 1 {
		words := set.words[bits.TrailingZeros8(fitting)]
		for i := range words {
			if w := &words[i]; next&w.mask == w.want && w.starts(s) {
				return true
			}
		}
	}
	return false
}

func (w *word) starts(s string) bool {
	if len(s) < len(w.classes) {
		return false
	}
	for i, k := range w.classes {
		if !k.allows(s[i]) {
			return false
		}
	}
	return true
}
