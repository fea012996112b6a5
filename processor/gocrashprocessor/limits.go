package gocrashprocessor

import (
	"context"
	"time"
)

// keepLimits makes room after a locked stream has grown. What is only remembered goes first.
func (p *crashProcessor) keepLimits(c *changes, s *stream) {
	for p.isOverMemory() {
		paused := p.streams.acquireLongestPaused()
		if paused == nil {
			p.forgetPaused(c, s)
			break
		}
		p.forgetPaused(c, paused)
		p.streams.release(paused)
	}
	limit := limitMemory
	if !p.isOverMemory() {
		limit = limitOpenStreams
		if p.streams.open.Load() <= int64(p.config.Limits.OpenStreams) {
			return
		}
	}
	if !s.engine.Empty() && !s.engine.Paused() {
		p.telemetry.limitReached(limit)
		p.apply(c, s, nil, nil, func(sink *streamSink) { s.engine.Shed(time.Now(), sink) })
	}
}

func (p *crashProcessor) isOverMemory() bool {
	return p.streams.size.Load() > int64(p.config.Limits.Memory/2)
}

func (p *crashProcessor) forgetPaused(c *changes, s *stream) {
	before := s.size
	p.apply(c, s, nil, nil, func(sink *streamSink) { s.engine.Forget(sink) })
	if s.size < before {
		p.telemetry.limitReached(limitPaused)
	}
}

// thinExits reports deaths early if too many wait, at the cost of the sender who tells of them.
func (p *crashProcessor) thinExits(ctx context.Context, tenant streamKey) {
	if p.exits.Crowded() {
		p.telemetry.limitReached(limitExits)
		p.reportExits(ctx, p.dueExits)
		p.outbox.send(ctx, tenant)
	}
}
