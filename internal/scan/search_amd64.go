//go:build !purego

package scan

import "golang.org/x/sys/cpu"

// suitsVector reports whether the CPU has the kernel, and s holds 32 windows.
func suitsVector(s string) bool { return len(s) >= 32+Window-1 && cpu.X86.HasAVX2 }

// searchVector is searchGo, but may also find candidates of which only the nibbles fit.
//
//go:noescape
func searchVector(s string, from int, masks *[Window][2][16]byte, found *chunk) (start int, filled uint)
