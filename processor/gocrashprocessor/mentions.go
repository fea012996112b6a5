package gocrashprocessor

import "sync/atomic"

// A mentionTable knows the streams whose last line speaks of a panic, so that frames in their next
// batch are seen although they have no anchor. It takes no lock and allocates nothing, because some
// logs speak of panics all day. Of two such streams that share a slot, the earlier is forgotten.
type mentionTable [1 << 12]atomic.Uint64

func (t *mentionTable) slot(key streamKey) *atomic.Uint64 { return &t[key%streamKey(len(t))] }

func (t *mentionTable) has(key streamKey) bool { return t.slot(key).Load() == uint64(key) }

func (t *mentionTable) note(key streamKey, endsInMention bool) {
	switch known := t.has(key); {
	case endsInMention && !known:
		t.slot(key).Store(uint64(key))
	case !endsInMention && known:
		t.slot(key).Store(0)
	}
}
