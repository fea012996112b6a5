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
	"github.com/otel-gocrash/gocrash/internal/record"
)

// retryPatience is for how many idle timeouts a dump waits for a batch that was refused.
// With the default, that outlasts the longest back-off of file_log and of OTLP exporters.
const retryPatience = 25

// A batch is one call of ConsumeLogs that may hold a part of a dump.
type batch struct {
	logs     plog.Logs
	firstSeq engine.Seq
	records  []batchRecord // in the order of logs
	streams  map[streamKey]*batchStream
	ordered  []*batchStream // those that are locked
	taken    int            // records that do not go on with the batch
}

// A location is a record with its resource and scope.
type location struct {
	resource plog.ResourceLogs
	scope    plog.ScopeLogs
	record   plog.LogRecord
}

type batchRecord struct {
	location
	key      streamKey
	mayStart bool
	field    field
	stream   *batchStream // set while the record is neither ordinary nor in a dump
}

// A batchStream is a stream that a batch has records of.
type batchStream struct {
	*stream
	mayStart bool
	plan     *engine.Plan
	field    field
	indexes  []int // of the records that were planned
}

var batches = sync.Pool{New: func() any { return &batch{streams: map[streamKey]*batchStream{}} }}

// process plans the batch, sends its ordinary records on, and commits the rest only if they were accepted.
func (p *crashProcessor) process(ctx context.Context, logs plog.Logs) error {
	b, _ := batches.Get().(*batch)
	b.logs = logs
	err := p.processLocked(ctx, b)
	p.outbox.send(ctx)
	return err
}

func (p *crashProcessor) processLocked(ctx context.Context, b *batch) error {
	defer p.finish(b)
	p.index(ctx, b)
	if err := p.lockStreams(ctx, b); err != nil {
		return err
	}
	if len(b.ordered) == 0 {
		return p.next.ConsumeLogs(ctx, b.logs)
	}
	if err := p.outbox.admit(ctx); err != nil {
		return p.refuse(b, err)
	}
	var ordinary plog.Logs
	var carried []*heldRecord
	if !p.guard(func() {
		p.plan(b)
		ordinary, carried = p.ordinary(b)
	}) {
		return p.next.ConsumeLogs(ctx, b.logs)
	}
	var err error
	if ordinary.ResourceLogs().Len() > 0 {
		err = p.next.ConsumeLogs(ctx, ordinary)
	}
	if err != nil && !consumererror.IsPermanent(err) {
		if ordinary != b.logs {
			// The error may name only some ordinary records to send again, and the dump's lines must come too.
			err = consumererror.NewLogs(err, b.logs)
		}
		return p.refuse(b, err)
	}
	// After a permanent error nobody sends the batch again, so its dumps are kept all the same.
	for _, held := range carried {
		held.gone = true
	}
	p.commit(ctx, b)
	return err
}

// index lists the batch's records, and finds the streams that it may concern.
func (p *crashProcessor) index(ctx context.Context, b *batch) {
	tenant := p.fields.tenantKey(ctx)
	for _, resource := range b.logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			base := scopeKey(tenant, resource, scope)
			for _, lr := range scope.LogRecords().All() {
				source, mayStart := p.fields.glance(lr, true)
				b.records = append(b.records, batchRecord{location: location{resource, scope, lr}, key: base + source, mayStart: mayStart})
			}
		}
	}
	var last *batchStream
	for i := range b.records {
		r := &b.records[i]
		if i == 0 || r.key != b.records[i-1].key {
			last = b.streams[r.key]
		}
		if last == nil && (r.mayStart || p.streams.mayHave(r.key)) {
			last = &batchStream{}
			b.streams[r.key] = last
		}
		if r.mayStart {
			last.mayStart = true
		}
	}
	count := uint64(len(b.records))
	b.firstSeq = engine.Seq(p.lastSeq.Add(count) - count)
}

func (p *crashProcessor) lockStreams(ctx context.Context, b *batch) error {
	create := func() *stream {
		return &stream{engine: p.newEngine(p.config.KeepOriginal), linesPass: p.config.KeepOriginal, tenant: p.fields.tenant(ctx), field: wholeBody}
	}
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
			bs.stream, bs.field = s, s.field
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
		if bs == nil || bs.plan == nil || !r.mayStart && bs.plan.Empty() {
			continue
		}
		if _, own := r.record.Attributes().Get(record.ID); own {
			continue
		}
		f, text, ok := p.fields.pick(r.record, bs.field)
		if !ok {
			continue
		}
		if r.field, r.stream = f, bs; r.mayStart {
			bs.field = f
		}
		bs.indexes = append(bs.indexes, i)
		b.taken++
		bs.plan.Add(engine.Record{Seq: b.firstSeq + engine.Seq(i), Text: text, Context: contextOf(r.record, f, text)})
	}
}

// find returns the batch's record with a number, or nil if it is from an earlier batch.
func (b *batch) find(seq engine.Seq) *batchRecord {
	if b == nil || seq < b.firstSeq || seq-b.firstSeq >= engine.Seq(len(b.records)) {
		return nil
	}
	return &b.records[seq-b.firstSeq]
}

// ordinary returns the records to send on now: those that false starts held, which it also lists,
// and then the batch's own that no dump takes.
func (p *crashProcessor) ordinary(b *batch) (plog.Logs, []*heldRecord) {
	var released []*heldRecord
	size := 0
	for _, bs := range b.ordered {
		for seq := range bs.plan.Released() {
			if r := b.find(seq); r != nil {
				r.stream = nil
				b.taken--
			} else if held := bs.held[seq]; !bs.linesPass {
				released, size = append(released, held), size+held.size
			}
		}
	}
	if p.config.KeepOriginal {
		b.copyTaken()
		return b.logs, nil
	}
	if len(released) > 0 && size+sizer.LogsSize(b.logs) > maxBatchSize {
		released = nil // they go through the outbox
	}
	if b.taken == 0 && len(released) == 0 {
		return b.logs, nil
	}
	out := copier{logs: plog.NewLogs()}
	for _, held := range released {
		out.add(held.location)
	}
	for i := range b.records {
		if r := &b.records[i]; r.stream == nil {
			out.add(r.location)
		}
	}
	return out.logs, released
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

func (p *crashProcessor) refuse(b *batch, err error) error {
	until := time.Now().Add(retryPatience * p.config.IdleTimeout)
	for _, bs := range b.ordered {
		bs.awaitsRetry = until
	}
	return err
}

func (p *crashProcessor) commit(ctx context.Context, b *batch) {
	now := time.Now()
	var change update
	for _, bs := range b.ordered {
		plan := bs.plan
		bs.plan, bs.stream.field, bs.awaitsRetry = nil, bs.field, time.Time{}
		p.apply(&change, bs.stream, b, bs.indexes, func(sink *streamSink) { plan.Commit(now, sink) })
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

// finish unlocks the batch's streams, and recycles it.
func (p *crashProcessor) finish(b *batch) {
	for _, bs := range b.ordered {
		if bs.plan != nil {
			bs.plan.Discard()
		}
		p.streams.release(bs.stream)
	}
	const maxKept = 1 << 14
	if cap(b.records) <= maxKept {
		clear(b.records)
		clear(b.streams)
		*b = batch{records: b.records[:0], streams: b.streams}
		batches.Put(b)
	}
}

// A copier copies records into logs. Neighbours keep sharing their resource and scope.
type copier struct {
	logs     plog.Logs
	from, to location
}

func (c *copier) add(from location) location {
	if from.resource != c.from.resource {
		c.to.resource = c.logs.ResourceLogs().AppendEmpty()
		c.to.resource.SetSchemaUrl(from.resource.SchemaUrl())
		from.resource.Resource().CopyTo(c.to.resource.Resource())
	}
	if from.scope != c.from.scope {
		c.to.scope = c.to.resource.ScopeLogs().AppendEmpty()
		c.to.scope.SetSchemaUrl(from.scope.SchemaUrl())
		from.scope.Scope().CopyTo(c.to.scope.Scope())
	}
	c.from, c.to.record = from, c.to.scope.LogRecords().AppendEmpty()
	from.record.CopyTo(c.to.record)
	return c.to
}
