package gocrashprocessor

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// filterSlots keeps false hits near 0.1% with 1,000 streams open.
const filterSlots = 1 << 16

// A streamTable holds the streams that are open or paused. Its lock is held only to look one up.
type streamTable struct {
	count, open, size atomic.Int64
	// filter counts the streams by the bits of their keys, and is read without a lock.
	filter [filterSlots]atomic.Int32

	mu    sync.Mutex
	byKey map[streamKey]*stream
	// Each stream is in one of these lists. The paused ones are in order, so that no timer has to visit them all.
	opened, paused list.List
}

func newStreamTable() *streamTable { return &streamTable{byKey: map[streamKey]*stream{}} }

// slots returns two places in the filter for a key: a stream that is not in the table rarely hits both.
func (t *streamTable) slots(key streamKey) (_, _ *atomic.Int32) {
	return &t.filter[key%filterSlots], &t.filter[key>>32%filterSlots]
}

func (t *streamTable) mayHave(key streamKey) bool {
	first, second := t.slots(key)
	return first.Load() > 0 && second.Load() > 0
}

// hasAny reports whether a span is of a stream in the table. For nearly all others it takes no lock.
func (t *streamTable) hasAny(spans []span) bool {
	if t.count.Load() == 0 {
		return false
	}
	for i := range spans {
		if key := spans[i].key; t.mayHave(key) && t.has(key) {
			return true
		}
	}
	return false
}

func (t *streamTable) has(key streamKey) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byKey[key] != nil
}

func (t *streamTable) note(key streamKey, change int32) {
	first, second := t.slots(key)
	first.Add(change)
	second.Add(change)
	t.count.Add(int64(change))
}

// due returns the open streams, and those that were paused before a time.
func (t *streamTable) due(pausedBefore time.Time) (keys []streamKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, streams := range [...]*list.List{&t.opened, &t.paused} {
		for e := streams.Front(); e != nil && !e.Value.(*stream).pausedAt.After(pausedBefore); e = e.Next() {
			keys = append(keys, e.Value.(*stream).key)
		}
	}
	return keys
}

// acquire locks a stream. If there is none, create makes it, or with no create, the result is nil.
// Whoever needs several streams takes them in the order of their keys.
func (t *streamTable) acquire(ctx context.Context, key streamKey, create func() *stream) (*stream, error) {
	s := t.use(key, create)
	if s == nil {
		return nil, nil
	}
	select {
	case s.lock <- struct{}{}:
		return s, nil
	default:
	}
	select {
	case s.lock <- struct{}{}:
		return s, nil
	case <-ctx.Done():
		t.leave(s)
		return nil, ctx.Err()
	}
}

// tryAcquire locks a stream that nobody else wants.
func (t *streamTable) tryAcquire(key streamKey) *stream {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.byKey[key]; s != nil && s.tryLock() {
		return s
	}
	return nil
}

// acquireLongestPaused locks the stream that paused first, of those that nobody else wants. It returns nil if there is none.
func (t *streamTable) acquireLongestPaused() *stream {
	t.mu.Lock()
	defer t.mu.Unlock()
	for e := t.paused.Front(); e != nil; e = e.Next() {
		if s := e.Value.(*stream); s.tryLock() {
			return s
		}
	}
	return nil
}

func (t *streamTable) use(key streamKey, create func() *stream) *stream {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byKey[key]
	if s == nil {
		if create == nil {
			return nil
		}
		s = create()
		t.byKey[key] = s
		t.note(key, 1)
		t.list(s, false)
	}
	s.users++
	return s
}

func (t *streamTable) release(s *stream) {
	s.unlock()
	t.leave(s)
}

// leave files a stream by what it holds, once its last user is gone.
func (t *streamTable) leave(s *stream) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.users--
	if s.users > 0 {
		return
	}
	if s.driver.Empty() {
		t.unlist(s)
		delete(t.byKey, s.key)
		t.note(s.key, -1)
	} else if paused := s.driver.Paused(); paused == s.pausedAt.IsZero() {
		t.unlist(s)
		t.list(s, paused)
	}
}

func (t *streamTable) list(s *stream, paused bool) {
	if paused {
		s.place, s.pausedAt = t.paused.PushBack(s), time.Now()
	} else {
		s.place, s.pausedAt = t.opened.PushBack(s), time.Time{}
		t.open.Add(1)
	}
}

func (t *streamTable) unlist(s *stream) {
	if s.pausedAt.IsZero() {
		t.opened.Remove(s.place)
		t.open.Add(-1)
	} else {
		t.paused.Remove(s.place)
	}
}

// measure brings the table's size up to date with a stream that the caller has locked.
func (t *streamTable) measure(s *stream) {
	size := s.estimateSize()
	t.size.Add(int64(size - s.size))
	s.size = size
}
