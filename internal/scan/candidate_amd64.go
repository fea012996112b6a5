//go:build !purego

package scan

import "golang.org/x/sys/cpu"

// minVector is the shortest text that holds 32 windows.
const minVector = 32 + window - 1

// candidate returns a position at or before the first anchor whose window may fit a bucket, or -1.
func candidate(s string) int {
	if len(s) < minVector || !cpu.X86.HasAVX2 {
		return candidateGo(s)
	}
	return candidateAVX2(s, &nibbleMasks)
}

//go:noescape
func candidateAVX2(s string, masks *[window][2][16]byte) int
