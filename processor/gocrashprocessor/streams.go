package gocrashprocessor

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/otel-gocrash/gocrash/internal/engine"
)

// A stream is what one process wrote, for as long as it may be in a dump.
type stream struct {
	key   streamKey
	lock  chan struct{} // a channel, so that a wait can be given up
	users int           // who hold the lock or wait for it; the table's lock guards it

	engine    *engine.Stream
	sink      streamSink // of the change that is under way
	linesPass bool       // as with keep_original
	tenant    tenant
	shapes    shapes
	held      map[engine.Seq]*heldRecord
	dumpsSize int // bytes that its dumps' sinks hold
	size      int // as last added to the table's
	// idleDeferredUntil keeps its dumps from going idle while its sender waits, in nanoseconds since 1970.
	idleDeferredUntil atomic.Int64
}

// filterSlots keeps false hits near 0.1% with 1,000 streams open.
const filterSlots = 1 << 16

// A streamTable holds the streams that are open. Its lock is held only to look one up.
type streamTable struct {
	count, size atomic.Int64
	// filter counts the open streams by the low bits of their keys, and is read without a lock.
	filter [filterSlots]atomic.Int32

	mu    sync.Mutex
	byKey map[streamKey]*stream
}

func newStreamTable() *streamTable { return &streamTable{byKey: map[streamKey]*stream{}} }

// slots returns two places in the filter for a key: a stream that is not open rarely hits both.
func (t *streamTable) slots(key streamKey) (_, _ *atomic.Int32) {
	return &t.filter[key%filterSlots], &t.filter[key>>32%filterSlots]
}

func (t *streamTable) mayHave(key streamKey) bool {
	first, second := t.slots(key)
	return first.Load() > 0 && second.Load() > 0
}

// anyOpen reports whether a run is of a stream in the table. For nearly all others it takes no lock.
func (t *streamTable) anyOpen(runs []run) bool {
	if t.count.Load() == 0 {
		return false
	}
	for i := range runs {
		if key := runs[i].key; t.mayHave(key) && t.has(key) {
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

func (t *streamTable) keys() []streamKey {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.byKey))
}

// acquire locks a stream. If it is not open, create makes it, or with no create, the result is nil.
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

// tryAcquire locks a stream that is open and that nobody else wants.
func (t *streamTable) tryAcquire(key streamKey) *stream {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byKey[key]
	if s == nil || s.users > 0 {
		return nil
	}
	s.users++
	s.lock <- struct{}{}
	return s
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
		s.key, s.lock = key, make(chan struct{}, 1)
		t.byKey[key] = s
		t.note(key, 1)
	}
	s.users++
	return s
}

func (s *stream) unlock() { <-s.lock }

func (t *streamTable) release(s *stream) {
	s.unlock()
	t.leave(s)
}

// leave forgets a stream that holds nothing once its last user is gone.
func (t *streamTable) leave(s *stream) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.users--; s.users == 0 && s.engine.Empty() {
		delete(t.byKey, s.key)
		t.note(s.key, -1)
	}
}

// measure brings the table's size up to date with a stream that the caller has locked.
func (t *streamTable) measure(s *stream) {
	size := s.engine.Size() + s.dumpsSize
	for _, held := range s.held {
		size += held.size
	}
	t.size.Add(int64(size - s.size))
	s.size = size
}
