//go:build !amd64 || purego

package scan

func candidate(s string) int { return candidateGo(s) }
