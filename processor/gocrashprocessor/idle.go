package gocrashprocessor

import (
	"context"
	"time"
)

// retryTimeouts is for how many idle timeouts a dump waits for a batch that was refused.
// With the default, that outlasts the longest back-off of file_log and of OTLP exporters.
const retryTimeouts = 25

// deferIdle keeps the batch's streams from going idle for a while. It is for the stalls that the
// processor causes itself, by refusing their sender or making it wait. After any other, a dump resumes.
func (b *batch) deferIdle(d time.Duration) {
	until := time.Now().Add(d).UnixNano()
	for _, bs := range b.locked {
		bs.idleDeferredUntil.Store(until)
	}
}

// watch does what is due because time has passed, until the processor stops.
func (p *crashProcessor) watch() {
	ticker := time.NewTicker(min(max(p.config.IdleTimeout/8, time.Millisecond), time.Second))
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
		}
		for _, key := range p.streams.due(time.Now().Add(-p.config.ResumeTimeout)) {
			// A stream that is busy is looked at by whoever has it.
			if s := p.streams.tryAcquire(key); s != nil {
				p.change(context.Background(), s, expire)
				p.streams.release(s)
			}
		}
		p.reportExits(context.Background(), p.dueExits)
		p.outbox.wake()
	}
}

func expire(sink *streamSink) {
	if now := time.Now(); now.UnixNano() >= sink.stream.idleDeferredUntil.Load() {
		sink.stream.engine.Expire(now, sink)
	}
}
