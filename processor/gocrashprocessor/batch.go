package gocrashprocessor

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
)

// A batch is one call of ConsumeLogs that may hold a part of a dump.
type batch struct {
	logs     plog.Logs
	tenant   streamKey
	firstSeq engine.Seq
	records  []batchRecord // in the order of logs
	streams  map[streamKey]*batchStream
	ordered  []*batchStream // those that are locked
	taken    int            // records that do not go on with the batch
}

type batchRecord struct {
	location
	key    streamKey
	hint   engine.Hint
	idle   bool // a mention that leads nowhere
	field  field
	stream *batchStream // set while the record is neither ordinary nor in a dump
}

// A batchStream is a stream that a batch has records of.
type batchStream struct {
	*stream
	mayStart   bool
	plan       *engine.Plan
	field      field
	attributes int
	indexes    []int // of the records that were planned
}

var batches = sync.Pool{New: func() any { return &batch{streams: map[streamKey]*batchStream{}} }}

// process plans the batch, sends its ordinary records on, and commits the rest only if they were accepted.
func (p *crashProcessor) process(ctx context.Context, logs plog.Logs) error {
	b, _ := batches.Get().(*batch)
	b.logs = logs
	defer p.finish(b)
	err := p.processLocked(ctx, b)
	// The streams stay in use, and so cannot go idle, while their sender is kept here.
	began := time.Now()
	if p.outbox.send(ctx, b.tenant); err == nil && time.Since(began) > p.config.IdleTimeout/8 {
		b.holdUp(p.config.IdleTimeout)
	}
	return err
}

func (p *crashProcessor) processLocked(ctx context.Context, b *batch) error {
	defer b.unlock()
	if !p.guard(func() { p.index(ctx, b) }) {
		return p.next.ConsumeLogs(ctx, b.logs)
	}
	if err := p.lockStreams(ctx, b); err != nil {
		return err
	}
	// Shutdown flushes the streams that it finds, and may have missed these.
	if len(b.ordered) == 0 || p.stopped.Load() {
		return p.next.ConsumeLogs(ctx, b.logs)
	}
	if err := p.outbox.admit(ctx, b.tenant); err != nil {
		if p.config.KeepOriginal {
			return p.next.ConsumeLogs(ctx, b.logs)
		}
		return p.refuse(b, err, false)
	}
	var (
		released []*heldRecord
		ordinary plog.Logs
	)
	if !p.guard(func() {
		p.plan(b)
		released, ordinary = b.released(), p.ordinary(b)
	}) {
		return p.next.ConsumeLogs(ctx, b.logs)
	}
	if err := p.sendReleased(ctx, released); err != nil {
		return p.refuse(b, err, true)
	}
	var err error
	if ordinary.ResourceLogs().Len() > 0 {
		err = p.next.ConsumeLogs(ctx, ordinary)
	}
	if err != nil && !consumererror.IsPermanent(err) {
		return p.refuse(b, err, ordinary != b.logs)
	}
	// After a permanent error nobody sends the batch again, so its dumps are kept all the same.
	p.commit(ctx, b)
	return err
}

// sendReleased sends the records that false starts have held since earlier batches, ahead of
// this one. Those that are accepted stay sent, whatever becomes of the batch.
func (p *crashProcessor) sendReleased(ctx context.Context, released []*heldRecord) error {
	for len(released) > 0 {
		out := copier{logs: plog.NewLogs()}
		n := 0
		for size := 0; n < len(released) && (n == 0 || size+released[n].size <= maxBatchSize); n++ {
			size += released[n].size
			out.add(released[n].location)
		}
		if err := p.next.ConsumeLogs(ctx, out.logs); consumererror.IsPermanent(err) {
			p.refused(err, n)
		} else if err != nil {
			return err
		}
		for _, held := range released[:n] {
			held.gone = true
		}
		released = released[n:]
	}
	return nil
}

// index lists the batch's records, and finds the streams that it may concern.
func (p *crashProcessor) index(ctx context.Context, b *batch) {
	b.tenant = p.fields.tenantKey(ctx)
	var sources sourceHasher
	for _, resource := range b.logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			base := scopeKey(b.tenant, resource, scope)
			for _, lr := range scope.LogRecords().All() {
				source, hint := p.fields.glance(lr, &sources)
				b.records = append(b.records, batchRecord{location: location{resource, scope, lr}, key: base + source, hint: hint})
			}
		}
	}
	b.dismissMentions()
	var last *batchStream
	for i := range b.records {
		r := &b.records[i]
		if i == 0 || r.key != b.records[i-1].key {
			last = b.streams[r.key]
		}
		if last == nil && (r.mayStart() || p.streams.mayHave(r.key)) {
			last = &batchStream{}
			b.streams[r.key] = last
		}
		if r.mayStart() {
			last.mayStart = true
		}
	}
	b.firstSeq = p.reserveSeqs(len(b.records))
}

// dismissMentions marks the records that speak of a panic, and that no stack follows.
func (b *batch) dismissMentions() {
	ahead, startAhead := 0, false
	for i := len(b.records) - 2; i >= 0; i-- {
		r, next := &b.records[i], &b.records[i+1]
		if r.key != next.key {
			ahead, startAhead = 0, false
			continue
		}
		ahead, startAhead = ahead+1, startAhead || next.hint == engine.MayStart
		r.idle = r.hint == engine.Mention && !startAhead && engine.LeadsNowhere(ahead, next.record.Body().Str())
	}
}

func (r *batchRecord) mayStart() bool { return r.hint != engine.Ordinary && !r.idle }

func (p *crashProcessor) lockStreams(ctx context.Context, b *batch) error {
	create := func() *stream { return p.newStream(p.fields.tenant(ctx), p.config.KeepOriginal) }
	for _, key := range slices.Sorted(maps.Keys(b.streams)) {
		bs, ifMissing := b.streams[key], create
		// Past the limit, a stream keeps only its place in its dump. Far past it, even that is too much.
		if crowded := p.streams.count.Load() >= 4*int64(p.config.Limits.OpenStreams); !bs.mayStart || crowded {
			ifMissing = nil
		}
		s, err := p.streams.acquire(ctx, key, ifMissing)
		switch {
		case err != nil:
			return err
		case s != nil:
			bs.stream, bs.field, bs.attributes = s, s.field, s.attributes
			b.ordered = append(b.ordered, bs)
		case bs.mayStart:
			p.telemetry.limitReached(limitOpenStreams)
		}
	}
	return nil
}

func (p *crashProcessor) plan(b *batch) {
	for _, bs := range b.ordered {
		bs.plan = bs.engine.Plan()
	}
	var bs *batchStream
	for i := range b.records {
		r := &b.records[i]
		if i == 0 || r.key != b.records[i-1].key {
			bs = b.streams[r.key]
		}
		if bs == nil || bs.plan == nil || !r.mayStart() && bs.plan.Empty() {
			continue
		}
		f, text, ok := p.fields.pick(r.record, bs.field)
		if !ok || !bs.admits(r, f, text) {
			continue
		}
		r.field, r.stream = f, bs
		if bs.indexes == nil {
			bs.indexes = make([]int, 0, (len(b.records)-i)/len(b.ordered)+1)
		}
		bs.indexes = append(bs.indexes, i)
		b.taken++
		bs.plan.Add(&engine.Record{Seq: b.firstSeq + engine.Seq(i), Text: text, Context: contextOf(r.record, f, text), LeadsNowhere: r.idle})
	}
}

// admits reports whether a record can be a line of the stream's dumps. Of a dump's later records
// only the text is kept, so one that has its content elsewhere must not pass for a line.
func (bs *batchStream) admits(r *batchRecord, f field, text string) bool {
	attributes := r.record.Attributes().Len()
	if r.mayStart() {
		bs.field, bs.attributes = f, attributes
		return true
	}
	return f == bs.field && (text != "" || r.record.EventName() == "" && attributes <= bs.attributes)
}

// find returns the batch's record with a number, or nil if it is from an earlier batch.
func (b *batch) find(seq engine.Seq) *batchRecord {
	if b == nil || seq < b.firstSeq || seq-b.firstSeq >= engine.Seq(len(b.records)) {
		return nil
	}
	return &b.records[seq-b.firstSeq]
}

// released notes which of the batch's records the plans found ordinary, and returns those from earlier batches.
func (b *batch) released() []*heldRecord {
	var earlier []*heldRecord
	for _, bs := range b.ordered {
		for seq := range bs.plan.Released() {
			if r := b.find(seq); r != nil {
				r.stream = nil
				b.taken--
			} else if held := bs.held[seq]; !held.gone && !bs.linesPass {
				earlier = append(earlier, held)
			}
		}
	}
	return earlier
}

// ordinary returns the batch without the records that dumps and starts take.
func (p *crashProcessor) ordinary(b *batch) plog.Logs {
	if p.config.KeepOriginal {
		b.copyTaken()
	}
	if p.config.KeepOriginal || b.taken == 0 {
		return b.logs
	}
	out := copier{logs: plog.NewLogs()}
	for i := range b.records {
		if r := &b.records[i]; r.stream == nil {
			out.add(r.location)
		}
	}
	return out.logs
}

// copyTaken makes the records that the engine takes independent of the batch, which is about to be given away.
func (b *batch) copyTaken() {
	copies := copier{logs: plog.NewLogs()}
	for i := range b.records {
		if r := &b.records[i]; r.stream != nil {
			r.location = copies.add(r.location)
		}
	}
}

// refuse returns the error for a batch that has changed nothing. One about other logs than the
// batch may name only some of those to send again, and then the dump's lines would be lost.
func (p *crashProcessor) refuse(b *batch, err error, aboutOtherLogs bool) error {
	if aboutOtherLogs {
		err = consumererror.NewLogs(err, b.logs)
	}
	b.holdUp(patience * p.config.IdleTimeout)
	return err
}

// holdUp keeps the batch's streams from going idle for a while.
func (b *batch) holdUp(d time.Duration) {
	until := time.Now().Add(d).UnixNano()
	for _, bs := range b.ordered {
		bs.heldUpUntil.Store(until)
	}
}

func (p *crashProcessor) commit(ctx context.Context, b *batch) {
	now, fresh := p.clock.now(), time.Now().Add(p.config.IdleTimeout).UnixNano()
	var change update
	for _, bs := range b.ordered {
		plan := bs.plan
		bs.plan, bs.stream.field, bs.stream.attributes = nil, bs.field, bs.attributes
		bs.heldUpUntil.Store(min(bs.heldUpUntil.Load(), fresh))
		p.apply(&change, bs.stream, b, bs.indexes, func(sink *streamSink) { plan.Commit(now, sink) })
		if bs.engine.Empty() {
			continue
		}
		p.apply(&change, bs.stream, nil, nil, p.expire)
		if limit, over := p.overLimit(); over && !bs.engine.Empty() {
			p.telemetry.limitReached(limit)
			p.apply(&change, bs.stream, nil, nil, func(sink *streamSink) { bs.engine.Shed(now, sink) })
		}
	}
	p.publish(ctx, &change)
}

func (p *crashProcessor) overLimit() (engine.Limit, bool) {
	if p.streams.size.Load() > int64(p.config.Limits.Memory/2) {
		return limitMemory, true
	}
	return limitOpenStreams, p.streams.count.Load() > int64(p.config.Limits.OpenStreams)
}

func (b *batch) unlock() {
	for _, bs := range b.ordered {
		if bs.plan != nil {
			bs.plan.Discard()
		}
		bs.unlock()
	}
}

// finish lets go of the batch's streams, and recycles it.
func (p *crashProcessor) finish(b *batch) {
	for _, bs := range b.ordered {
		p.streams.leave(bs.stream)
	}
	const maxKept = 1 << 14
	if cap(b.records) <= maxKept {
		clear(b.records)
		clear(b.streams)
		*b = batch{records: b.records[:0], streams: b.streams}
		batches.Put(b)
	}
}
