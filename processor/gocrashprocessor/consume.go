package gocrashprocessor

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
)

// retryTimeouts is for how many idle timeouts a dump waits for a batch that was refused.
// With the default, that outlasts the longest back-off of file_log and of OTLP exporters.
const retryTimeouts = 25

// ConsumeLogs passes a batch with no dump on as it came, after one scan and with no allocation.
func (p *crashProcessor) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	b := newBatch(p.reader, logs)
	defer b.recycle()
	if !p.telemetry.guard(func() { b.prefilter(ctx) }) {
		return p.next.ConsumeLogs(ctx, logs)
	}
	if b.hasClue {
		defer p.thinExits(ctx, b.tenant)
	}
	p.streams.noteWanted(b)
	if len(b.wanted) == 0 {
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
	p.out.outbox.send(ctx, b.tenant)
	if err == nil && time.Since(began) > p.config.IdleTimeout/8 {
		b.deferIdle(p.config.IdleTimeout)
	}
	return err
}

// forward sends the whole batch on.
func (p *crashProcessor) forward(ctx context.Context, b *batch) error {
	if err := p.out.outbox.makeWay(ctx, b.tenant, b.spans); err != nil {
		return consumererror.NewLogs(err, b.logs)
	}
	b.notePlaces(ctx)
	err := p.next.ConsumeLogs(ctx, b.logs)
	if comesAgain(err) {
		return err
	}
	b.remember(false)
	if places := b.places(); len(places) > 0 {
		p.out.publish(ctx, &changes{places: places})
	}
	return err
}

// comesAgain reports whether the sender of a batch may repeat it after err.
func comesAgain(err error) bool { return err != nil && !consumererror.IsPermanent(err) }

// assemble plans the batch, sends its ordinary records on, and commits the rest only if they were accepted.
func (p *crashProcessor) assemble(ctx context.Context, b *batch) error {
	defer b.unlockStreams()
	if err := p.streams.lock(ctx, b); err != nil {
		return err
	}
	// Shutdown flushes the streams that it finds, and may have missed these.
	if len(b.locked) == 0 || p.stopped.Load() {
		return p.forward(ctx, b)
	}
	if err := p.out.outbox.admit(ctx, b.tenant); err != nil {
		if p.config.KeepOriginal {
			return p.forward(ctx, b)
		}
		return p.refuse(b, err)
	}
	var ordinary plog.Logs
	if !p.telemetry.guard(func() { ordinary = b.plan() }) {
		return p.forward(ctx, b)
	}

	b.notePlaces(ctx)

	// An error about other logs may name only some of those to send again, so ours names the whole batch.
	if err := p.sendReleased(ctx, b); err != nil {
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
	b.remember(true)
	p.streams.commit(ctx, b)
	return err
}

// sendReleased sends the records that false starts have held since earlier batches, ahead of
// this one. Those that are accepted stay sent, whatever becomes of the batch.
func (p *crashProcessor) sendReleased(ctx context.Context, b *batch) error {
	if err := p.out.outbox.makeWay(ctx, b.tenant, b.spans); err != nil {
		return err
	}
	for released := b.released; len(released) > 0; {
		out := copier{logs: plog.NewLogs()}
		n := 0
		for size := 0; n < len(released) && (n == 0 || size+released[n].copy.size <= maxBatchSize); n++ {
			size += released[n].copy.size
			out.add(released[n].location)
		}
		if err := p.next.ConsumeLogs(ctx, out.logs); comesAgain(err) {
			return err
		} else if err != nil {
			p.telemetry.failedEmission(err, n)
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

// thinExits reports deaths early if too many wait, at the cost of the sender who tells of them.
func (p *crashProcessor) thinExits(ctx context.Context, tenant streamKey) {
	if p.reader.driver.Runs.Crowded() {
		p.reportExits()
		p.out.outbox.send(ctx, tenant)
	}
}
