//go:build !purego

package scan

import "golang.org/x/sys/cpu"

// minVector is the shortest text that holds 32 windows.
const minVector = 32 + Window - 1

// candidate is candidateGo, but may also stop where only the nibbles fit.
func (set *Set) candidate(s string, from int) int {
	if len(s) < minVector || from > len(s)-Window || !cpu.X86.HasAVX2 {
		return set.candidateGo(s, from)
	}
	return candidateAVX2(s, from, &set.nibbleMasks)
}

//go:noescape
func candidateAVX2(s string, from int, masks *[Window][2][16]byte) int
