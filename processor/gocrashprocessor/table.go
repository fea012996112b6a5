package gocrashprocessor

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A streamTable holds the streams that are open or paused. Its lock is held only to look one up.
type streamTable struct {
	size atomic.Int64

	mu    sync.RWMutex
	byKey map[streamKey]*stream
	// Each stream is in one of these lists. The paused ones are in order, so that no timer has to visit them all.
	opened, paused list.List
}

// open counts the streams that are not paused.
func (t *streamTable) open() int64 {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return int64(t.opened.Len())
}

// noteWanted notes which of a batch's streams are in the table, or may have to be.
func (t *streamTable) noteWanted(b *batch) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for i := range b.spans {
		if s := &b.spans[i]; s.wakes || t.byKey[s.key] != nil {
			b.wanted[s.key] = b.wanted[s.key] || s.wakes
		}
	}
}

// due returns the open streams, and those that were paused before a time.
func (t *streamTable) due(pausedBefore time.Time) (keys []streamKey) {
	t.mu.RLock()
	defer t.mu.RUnlock()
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
	if err := s.lock.take(ctx); err != nil {
		t.leave(s)
		return nil, err
	}
	return s, nil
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
		t.byKey[key], s.place = s, t.opened.PushBack(s)
	}
	s.users++
	return s
}

func (t *streamTable) release(s *stream) {
	s.lock.give()
	t.leave(s)
}

// leave files a stream by what it holds, once its last user is gone.
func (t *streamTable) leave(s *stream) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.users--
	switch {
	case s.users > 0:
	case s.driver.Empty():
		t.opened.Remove(s.place) // a list ignores another's element
		t.paused.Remove(s.place)
		delete(t.byKey, s.key)
	case s.driver.Paused() && s.pausedAt.IsZero():
		t.opened.Remove(s.place)
		s.place, s.pausedAt = t.paused.PushBack(s), time.Now()
	case !s.driver.Paused() && !s.pausedAt.IsZero():
		t.paused.Remove(s.place)
		s.place, s.pausedAt = t.opened.PushBack(s), time.Time{}
	}
}

// measure brings the table's size up to date with a stream that the caller has locked.
func (t *streamTable) measure(s *stream) {
	size := s.estimateSize()
	t.size.Add(int64(size - s.size))
	s.size = size
}
