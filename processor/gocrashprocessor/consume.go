package gocrashprocessor

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
)

// ConsumeLogs passes a batch with no dump on as it came, after one scan and with no allocation.
func (p *crashProcessor) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	b := newBatch(logs)
	defer b.recycle()
	if !p.guard(func() { p.prefilter(ctx, b) }) {
		return p.next.ConsumeLogs(ctx, logs)
	}
	if len(b.tellers) > 0 {
		defer p.thinExits(ctx, b.tenant)
	}
	if len(b.starts) == 0 && !p.streams.hasAny(b.runs) {
		return p.forward(ctx, b)
	}

	// The streams stay in use, and so cannot go idle, while their sender is kept here.
	defer func() {
		for _, bs := range b.locked {
			p.streams.leave(bs.stream)
		}
	}()
	err := p.assemble(ctx, b)
	began := time.Now()
	p.outbox.send(ctx, b.tenant)
	if err == nil && time.Since(began) > p.config.IdleTimeout/8 {
		b.deferIdle(p.config.IdleTimeout)
	}
	return err
}

// forward sends the whole batch on.
func (p *crashProcessor) forward(ctx context.Context, b *batch) error {
	err := p.next.ConsumeLogs(ctx, b.logs)
	if !comesAgain(err) {
		p.rememberRuns(b, nil)
	}
	return err
}

// comesAgain reports whether the sender of a batch may repeat it after err.
func comesAgain(err error) bool { return err != nil && !consumererror.IsPermanent(err) }

// assemble plans the batch, sends its ordinary records on, and commits the rest only if they were accepted.
func (p *crashProcessor) assemble(ctx context.Context, b *batch) error {
	defer b.unlockStreams()
	if err := p.lockStreams(ctx, b); err != nil {
		return err
	}
	// Shutdown flushes the streams that it finds, and may have missed these.
	if len(b.locked) == 0 || p.stopped.Load() {
		return p.forward(ctx, b)
	}
	if err := p.outbox.admit(ctx, b.tenant); err != nil {
		if p.config.KeepOriginal {
			return p.forward(ctx, b)
		}
		return p.refuse(b, err)
	}
	var (
		released []*heldRecord
		ordinary plog.Logs
	)
	if !p.guard(func() { released, ordinary = p.plan(b), p.ordinary(b) }) {
		return p.forward(ctx, b)
	}
	// An error about other logs may name only some of those to send again, so ours names the whole batch.
	if err := p.sendReleased(ctx, released); err != nil {
		return p.refuse(b, consumererror.NewLogs(err, b.logs))
	}
	var err error
	if ordinary.ResourceLogs().Len() > 0 {
		err = p.next.ConsumeLogs(ctx, ordinary)
	}
	if comesAgain(err) {
		if ordinary != b.logs {
			err = consumererror.NewLogs(err, b.logs)
		}
		return p.refuse(b, err)
	}
	// After a permanent error nobody sends the batch again, so its dumps are kept all the same.
	p.rememberRuns(b, b.streams)
	p.commit(ctx, b)
	return err
}

// lockStreams locks the batch's streams that are open, and opens those in which a dump may start.
func (p *crashProcessor) lockStreams(ctx context.Context, b *batch) error {
	mayStart := map[streamKey]bool{}
	for i := range b.runs {
		if r := &b.runs[i]; r.mayStart || p.streams.mayHave(r.key) {
			mayStart[r.key] = mayStart[r.key] || r.mayStart
		}
	}
	create := func() *stream { return p.newStream(p.fields.tenant(ctx), p.config.KeepOriginal) }
	for _, key := range slices.Sorted(maps.Keys(mayStart)) {
		// Past the limit, a stream keeps only its place in its dump. Far past it, even that is too much.
		ifMissing := create
		if crowded := p.streams.open.Load() >= 4*int64(p.config.Limits.OpenStreams); !mayStart[key] || crowded {
			ifMissing = nil
		}
		s, err := p.streams.acquire(ctx, key, ifMissing)
		switch {
		case err != nil:
			return err
		case s != nil:
			b.streams[key] = &batchStream{stream: s, shapes: s.shapes}
			b.locked = append(b.locked, b.streams[key])
		case mayStart[key]:
			p.telemetry.limitReached(limitOpenStreams)
		}
	}
	return nil
}

func (b *batch) unlockStreams() {
	for _, bs := range b.locked {
		if bs.plan != nil {
			bs.plan.Discard()
		}
		bs.unlock()
	}
}

// ordinary returns the logs that go on at once.
func (p *crashProcessor) ordinary(b *batch) plog.Logs {
	switch {
	case b.taken == 0:
		return b.logs
	case p.config.KeepOriginal:
		b.detachTaken()
		return b.logs
	default:
		return b.copyOrdinary()
	}
}

// sendReleased sends the records that false starts have held since earlier batches, ahead of
// this one. Those that are accepted stay sent, whatever becomes of the batch.
func (p *crashProcessor) sendReleased(ctx context.Context, released []*heldRecord) error {
	for len(released) > 0 {
		out := copier{logs: plog.NewLogs()}
		n := 0
		for size := 0; n < len(released) && (n == 0 || size+released[n].copy.size <= maxBatchSize); n++ {
			size += released[n].copy.size
			out.add(released[n].location)
		}
		if err := p.next.ConsumeLogs(ctx, out.logs); comesAgain(err) {
			return err
		} else if err != nil {
			p.refused(err, n)
		}
		for _, held := range released[:n] {
			held.gone = true
		}
		released = released[n:]
	}
	return nil
}

// refuse returns err for a batch that has changed nothing.
func (p *crashProcessor) refuse(b *batch, err error) error {
	b.deferIdle(retryTimeouts * p.config.IdleTimeout)
	return err
}

// commit carries the batch's plans out.
func (p *crashProcessor) commit(ctx context.Context, b *batch) {
	now := time.Now()
	var c changes
	for _, bs := range b.locked {
		plan := bs.plan
		bs.plan, bs.stream.shapes = nil, bs.shapes
		bs.idleDeferredUntil.Store(min(bs.idleDeferredUntil.Load(), now.Add(p.config.IdleTimeout).UnixNano()))
		p.apply(&c, bs.stream, b, bs.indexes, func(sink *streamSink) { plan.Commit(now, sink) })
		p.rememberPassed(b, bs, len(b.records))
		if !bs.engine.Empty() {
			p.apply(&c, bs.stream, nil, nil, expire)
			p.keepLimits(&c, bs.stream)
		}
	}
	p.publish(ctx, &c)
}
