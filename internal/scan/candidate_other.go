//go:build !amd64 || purego

package scan

func (set *Set) candidate(s string, from int) int { return set.candidateGo(s, from) }
