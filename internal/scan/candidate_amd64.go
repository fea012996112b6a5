//go:build !purego

package scan

import "golang.org/x/sys/cpu"

// minVector is the shortest text that holds 32 windows.
const minVector = 32 + window - 1

// candidate is candidateGo, but may also stop where only the nibbles fit.
func candidate(s string, from int) int {
	if len(s) < minVector || from > len(s)-window || !cpu.X86.HasAVX2 {
		return candidateGo(s, from)
	}
	return candidateAVX2(s, from, &nibbleMasks)
}

//go:noescape
func candidateAVX2(s string, from int, masks *[window][2][16]byte) int
