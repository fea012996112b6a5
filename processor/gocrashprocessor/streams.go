package gocrashprocessor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

// listedGoroutines is how many goroutines' ids a dump keeps for the diagnosis. All are counted.
const listedGoroutines = 10_000

// streams changes the streams that may be in a dump: for a batch, as time passes, and at a limit.
type streams struct {
	*streamTable
	*reader
}

// newStream returns an empty stream. One whose lines pass anyway keeps no text.
func (all *streams) newStream(key streamKey, tenant tenant, linesPass bool) *stream {
	config := all.config
	options := driver.StreamOptions{
		IdleTimeout:   config.IdleTimeout,
		ResumeTimeout: config.ResumeTimeout,
		MaxDuration:   config.Limits.DumpDuration,
		MaxText:       config.MaxTextSize,
		Parser:        parser.Limits{Groups: config.Limits.DistinctStacks, Goroutines: listedGoroutines},
	}
	if !linesPass {
		options.PartSize = config.MaxRecordSize
	}
	s := &stream{key: key, lock: make(lock, 1), linesPass: linesPass, tenant: tenant, shapes: plainShapes}
	s.driver = all.driver.NewStream(runs.Key(key), options, &s.sink)
	return s
}

// lock locks the batch's streams that are open, and opens those in which a dump may start.
func (all *streams) lock(ctx context.Context, b *batch) error {
	for _, key := range slices.Sorted(maps.Keys(b.wanted)) {
		// Past the limit, a stream keeps only its place in its dump. Far past it, even that is too much.
		var create func() *stream
		if crowded := all.open() >= 4*int64(all.config.Limits.OpenStreams); b.wanted[key] && !crowded {
			create = func() *stream { return all.newStream(key, all.tenantOf(ctx), all.config.KeepOriginal) }
		}
		s, err := all.acquire(ctx, key, create)
		switch {
		case err != nil:
			return err
		case s != nil:
			b.streams[key] = &batchStream{stream: s, shapes: s.shapes}
			b.locked = append(b.locked, b.streams[key])
		case b.wanted[key]:
			all.out.telemetry.limitReached(limitOpenStreams)
		}
	}
	return nil
}

// commit carries the batch's plans out.
func (all *streams) commit(ctx context.Context, b *batch) {
	now := time.Now()
	var c changes
	for _, bs := range b.locked {
		plan := bs.plan
		bs.plan, bs.stream.shapes = nil, bs.shapes
		bs.idleDeferredUntil.Store(min(bs.idleDeferredUntil.Load(), now.Add(all.config.IdleTimeout).UnixNano()))
		stored := c.tx.Len()
		all.apply(&c, bs.stream, b, bs.routed, func() { plan.Commit(now) })
		bs.hasStored = c.tx.Len() > stored
		if !bs.driver.Empty() {
			all.apply(&c, bs.stream, nil, nil, bs.expire)
			all.keepLimits(&c, bs.stream)
		}
	}
	c.places = append(c.places, b.places()...)
	all.out.publish(ctx, &c)
}

// apply lets change act on a locked stream. The batch's records at indexes that it leaves undecided are held.
func (all *streams) apply(c *changes, s *stream, b *batch, indexes []int, change func()) {
	sink := &s.sink
	*sink = streamSink{reader: all.reader, stream: s, batch: b, changes: c}
	ok := all.out.telemetry.guard(change)
	for _, i := range indexes {
		if r := &b.records[i]; r.undecided {
			sink.hold(b.firstSeq+runs.Seq(i), r)
		}
	}
	if !ok {
		s.driver.Abandon(time.Now())
		sink.batch = nil // its records are among the held ones now
		for _, seq := range slices.Sorted(maps.Keys(s.held)) {
			sink.Release(seq)
		}
	}
	sink.storeRemembered()
	*sink = streamSink{}
	all.measure(s)
}

// change changes a locked stream, publishes the result, and lets the stream go.
func (all *streams) change(ctx context.Context, s *stream, change func()) {
	var c changes
	all.apply(&c, s, nil, nil, change)
	all.out.publish(ctx, &c)
	all.release(s)
}

// expire reports the dumps that have gone idle, and closes those whose pause is over.
func (all *streams) expire() {
	for _, key := range all.due(time.Now().Add(-all.config.ResumeTimeout)) {
		// A stream that is busy is looked at by whoever has it.
		if s := all.tryAcquire(key); s != nil {
			all.change(context.Background(), s, s.expire)
		}
	}
}

func (all *streams) flush(ctx context.Context) (err error) {
	for _, key := range all.due(time.Now()) {
		s, busy := all.acquire(ctx, key, nil)
		if busy != nil {
			err = fmt.Errorf("a stream was still busy: %w", busy)
		} else if s != nil {
			all.change(ctx, s, func() { s.driver.Flush(time.Now(), crash.Shutdown) })
		}
	}
	return err
}

// keepLimits makes room after a locked stream has grown. What is only remembered goes first.
func (all *streams) keepLimits(c *changes, s *stream) {
	for all.isOverMemory() {
		paused := all.acquireLongestPaused()
		if paused == nil {
			all.forgetPaused(c, s)
			break
		}
		all.forgetPaused(c, paused)
		all.release(paused)
	}

	limit := limitMemory
	if !all.isOverMemory() {
		limit = limitOpenStreams
		if all.open() <= int64(all.config.Limits.OpenStreams) {
			return
		}
	}
	if !s.driver.Empty() && !s.driver.Paused() {
		all.out.telemetry.limitReached(limit)
		all.apply(c, s, nil, nil, func() { s.driver.Shed(time.Now()) })
	}
}

func (all *streams) isOverMemory() bool { return all.size.Load() > int64(all.config.Limits.Memory/2) }

func (all *streams) forgetPaused(c *changes, s *stream) {
	before := s.size
	all.apply(c, s, nil, nil, func() { s.driver.Forget(time.Now()) })
	if s.size < before {
		all.out.telemetry.limitReached(limitPaused)
	}
}
