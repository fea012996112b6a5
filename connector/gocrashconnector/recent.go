package gocrashconnector

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// maxRecentDumps is how many dumps and findings are remembered: about 4 MB, and 50 s of a flood of 2,000 a second.
const maxRecentDumps = 100_000

// A dumpKey tells dumps apart, and the findings of each. One tenant's ids must not hide another's crashes.
type dumpKey struct{ tenant, workload, id, finding string }

// stableHash is the same in every run and release, because it is stored.
func stableHash(text []byte) uint64 {
	sum := sha256.Sum256(text)
	return binary.BigEndian.Uint64(sum[:])
}

// recentDumps remembers the latest dumps by a hash, so that its size does not depend on the input.
type recentDumps struct {
	seen  map[uint64]struct{}
	ring  []uint64 // the keys of seen; the next one goes to added % maxRecentDumps
	added int
}

func newRecentDumps() recentDumps {
	return recentDumps{seen: map[uint64]struct{}{}}
}

// add remembers a dump, and reports whether it is new.
func (r *recentDumps) add(key dumpKey) bool {
	hash := stableHash(fmt.Appendf(nil, "%+q%+q%+q%+q", key.tenant, key.workload, key.id, key.finding))
	if _, ok := r.seen[hash]; ok {
		return false
	}
	if len(r.ring) < maxRecentDumps {
		r.ring = append(r.ring, hash)
	} else {
		oldest := &r.ring[r.added%maxRecentDumps]
		delete(r.seen, *oldest)
		*oldest = hash
	}
	r.seen[hash] = struct{}{}
	r.added++
	return true
}

// restore takes up the ring from its stored pages, joined.
func (r *recentDumps) restore(added int, pages []byte) error {
	ring := make([]uint64, min(max(added, 0), maxRecentDumps))
	if _, err := binary.Decode(pages, binary.BigEndian, ring); err != nil || added < 0 {
		return fmt.Errorf("%d recent dumps are listed, but %d bytes of them are there", added, len(pages))
	}
	r.ring, r.added = ring, added
	for _, hash := range ring {
		r.seen[hash] = struct{}{}
	}
	return nil
}
