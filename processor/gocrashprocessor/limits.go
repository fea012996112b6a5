package gocrashprocessor

import (
	"context"
	"time"

	"github.com/otel-gocrash/gocrash/internal/engine"
)

// keepLimits makes room after a locked stream has grown.
func (p *crashProcessor) keepLimits(c *changes, s *stream) {
	if limit, over := p.overLimit(); over && !s.engine.Empty() {
		p.telemetry.limitReached(limit)
		p.apply(c, s, nil, nil, func(sink *streamSink) { s.engine.Shed(time.Now(), sink) })
	}
}

func (p *crashProcessor) overLimit() (engine.Limit, bool) {
	if p.streams.size.Load() > int64(p.config.Limits.Memory/2) {
		return limitMemory, true
	}
	return limitOpenStreams, p.streams.count.Load() > int64(p.config.Limits.OpenStreams)
}

// thinExits reports deaths early if too many wait, at the cost of the sender who tells of them.
func (p *crashProcessor) thinExits(ctx context.Context, tenant streamKey) {
	if p.exits.Crowded() {
		p.telemetry.limitReached(limitExits)
		p.reportExits(ctx, p.dueExits)
		p.outbox.send(ctx, tenant)
	}
}
