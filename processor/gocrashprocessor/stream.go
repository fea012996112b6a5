package gocrashprocessor

import (
	"container/list"
	"sync/atomic"
	"time"

	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// A stream is what one process wrote, for as long as it may be in a dump.
type stream struct {
	key  streamKey
	lock lock

	// The table's lock guards these.
	users    int // who hold the lock or wait for it
	place    *list.Element
	pausedAt time.Time // zero unless it holds only what is paused or remembered

	driver     *driver.Stream
	sink       streamSink // of the change that is under way
	linesPass  bool       // as with keep_original
	tenant     tenant
	source     *runs.Source // nil until its first dump
	shapes     shapes
	remembered rememberedStarts
	held       map[runs.Seq]*heldRecord
	dumpsSize  int // bytes that its dumps' sinks hold
	size       int // as last added to the table's
	// idleDeferredUntil keeps its dumps from going idle while its sender waits, in nanoseconds since 1970.
	idleDeferredUntil atomic.Int64
}

// tryLock needs the table's lock.
func (s *stream) tryLock() bool {
	if s.users > 0 {
		return false
	}
	s.users++
	return s.lock.try() // it is free, with no user
}

func (s *stream) expire() {
	if now := time.Now(); now.UnixNano() >= s.idleDeferredUntil.Load() {
		s.driver.Expire(now)
	}
}

// estimateSize returns the bytes that a locked stream holds.
func (s *stream) estimateSize() int {
	const overhead = 1536 // of the stream
	size := 0
	if !s.driver.Empty() {
		size = overhead + s.driver.Size() + s.dumpsSize + s.remembered.sample.size
	}
	for _, held := range s.held {
		size += held.copy.size
	}
	return size
}
