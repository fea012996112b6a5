//go:build !amd64 || purego

package scan

func candidate(s string, from int) int { return candidateGo(s, from) }
