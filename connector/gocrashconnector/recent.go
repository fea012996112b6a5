package gocrashconnector

import "hash/maphash"

// maxRecentDumps is how many dumps are remembered: about 4 MB, and 50 s of a flood of 2,000 a second.
const maxRecentDumps = 100_000

// A dumpKey tells dumps apart. One tenant's ids must not hide another's crashes.
type dumpKey struct{ tenant, workload, id string }

// recentDumps remembers the latest dumps by a hash, so that its size does not depend on the input.
type recentDumps struct {
	seed   maphash.Seed
	seen   map[uint64]struct{}
	ring   []uint64 // the keys of seen, in order of arrival from oldest
	oldest int
}

func newRecentDumps() recentDumps {
	return recentDumps{seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}}
}

// add remembers a dump, and reports whether it is new.
func (r *recentDumps) add(key dumpKey) bool {
	hash := maphash.Comparable(r.seed, key)
	if _, ok := r.seen[hash]; ok {
		return false
	}
	if len(r.ring) < maxRecentDumps {
		r.ring = append(r.ring, hash)
	} else {
		delete(r.seen, r.ring[r.oldest])
		r.ring[r.oldest] = hash
		r.oldest = (r.oldest + 1) % maxRecentDumps
	}
	r.seen[hash] = struct{}{}
	return true
}
