package gocrashprocessor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/journal"
)

func decodeRecord(encoded []byte) (location, error) {
	logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(encoded)
	if err != nil {
		return location{}, err
	}
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				return location{resource, scope, record}, nil
			}
		}
	}
	return location{}, errors.New("the entry holds no record")
}

// A replay feeds one stored entry to its stream again, as records like the entry's first.
type replay struct {
	p       *crashProcessor
	stored  *journal.Stored
	tenant  tenant
	first   location
	field   field
	channel string
	end     engine.End // "" if the dump may go on
	stream  *stream    // nil until the first text is known
	changes changes

	resuming *journal.Stored
	resumed  *dumpSink
}

func (p *crashProcessor) replay(ctx context.Context, loader *journal.Loader, stored *journal.Stored) error {
	head := &stored.Head
	first, err := decodeRecord(head.Record)
	if err != nil {
		return err
	}
	r := replay{
		p: p, stored: stored, first: first, field: field{inBody: head.InBody, key: head.Field}, end: engine.End(stored.End),
		tenant: p.fields.tenant(tenant{metadata: head.Metadata}.context(ctx)),
	}
	// A dump that was begun under another keep_original has nothing to wait for.
	if r.end == "" && head.Passed != p.config.KeepOriginal {
		r.end = engine.Shutdown
	}
	switch {
	case head.ID != "":
		r.resuming = stored
		for texts := range loader.Texts(ctx, stored.Entry) {
			if r.resumed == nil && len(texts) > 0 && texts[0] == "" {
				texts = texts[1:] // its start stood in a line that an earlier dump has
			}
			r.feed(texts)
		}
	case len(head.Remembered) > 0:
		r.remember()
	case stored.End != "": // a record that only waited to be sent
		p.outbox.add([]parcel{{ownRecord: own(first), tenant: r.tenant, entry: stored.Entry, last: true}})
		return nil
	default:
		value, _ := r.field.in(first.record)
		text, _ := textOf(value)
		r.feed([]string{text})
	}
	r.finish(ctx)
	return nil
}

// open finds the stream of the entry's first record, which has its text again.
func (r *replay) open(first location) {
	p := r.p
	var s scanned
	p.fields.scan(first.record, &s)
	key := scopeKey(r.tenant.key, first.resource, first.scope) + p.fields.platformSource(first.record, &s)
	create := func() *stream { return p.newStream(r.tenant, r.stored.Head.Passed) }
	if r.end == "" {
		r.stream, _ = p.streams.acquire(context.Background(), key, create) // fails only with its context
	} else { // it stays out of the table, where a later dump of its stream may be open
		r.stream = create()
		r.stream.key = key
	}
	r.channel = cmp.Or(r.stored.Channel, p.fields.line(first.record).Channel)
	*r.stream.shapes.on(r.channel) = shapeOf(first.record, r.field)
	if p.exits != nil {
		p.began(p.newcomer(r.tenant, key, first))
	}
}

// remember gives the stream its starts back, and with them the entry.
func (r *replay) remember() {
	r.open(r.first)
	records := engineRecords(r.stored.Head.Remembered)
	r.apply(nil, nil, func(sink *streamSink) {
		r.stream.engine.Remember(time.Now(), records, sink)
		r.changes.tx.Remove(r.stream.remembered.entry)
		r.stream.remembered = rememberedStarts{entry: r.stored.Entry, records: len(records), sample: own(r.first), field: r.field}
	})
}

func (r *replay) feed(texts []string) {
	if len(texts) == 0 {
		return
	}
	b := &batch{firstSeq: r.p.reserveSeqs(len(texts))}
	copies := copier{logs: plog.NewLogs()}
	indexes := make([]int, len(texts))
	for i, text := range texts {
		at := copies.add(r.first)
		r.field.set(at.record, text)
		b.records, indexes[i] = append(b.records, batchRecord{input: input{at, r.field, r.p.fields.line(at.record)}, undecided: true}), i
	}
	var recalled []engine.Record
	if r.stream == nil {
		r.open(b.records[0].location)
		recalled = engineRecords(r.stored.Head.Recalled)
	}
	r.apply(b, indexes, func(sink *streamSink) {
		// They are a start that was let pass, or else only words.
		r.stream.engine.Remember(time.Now(), recalled, sink)
		plan := r.stream.engine.Plan()
		if plan.Empty() {
			for i := range recalled {
				plan.Recall(&recalled[i])
			}
		}
		for i, text := range texts {
			plan.Add(&engine.Record{Seq: b.seq(i), Text: text, Context: contextOf(b.records[i].record, r.field, text), Channel: r.channel})
		}
		plan.Commit(time.Now(), sink)
	})
}

func (r *replay) finish(ctx context.Context) {
	if r.resumed != nil && r.resumed.fatal { // it gets no second summary, and the watcher is new
		r.resumed.explainExit("")
	}
	if r.stream != nil {
		r.apply(nil, nil, func(sink *streamSink) {
			if r.resumed != nil || r.resuming != nil {
				r.stream.engine.Resumed(time.Now(), sink)
			}
			if r.end != "" {
				r.stream.engine.Flush(r.end, sink)
				r.stream.engine.Forget(sink)
			}
		})
	}
	if r.resumed == nil && len(r.stored.Head.Remembered) == 0 {
		r.changes.tx.Remove(r.stored.Entry) // whatever it became has an entry of its own
	}
	if r.stream != nil && r.end == "" {
		r.p.keepLimits(&r.changes, r.stream)
		defer r.p.streams.release(r.stream)
	}
	r.p.publish(ctx, &r.changes)
}

func (r *replay) apply(b *batch, indexes []int, change func(*streamSink)) {
	r.p.apply(&r.changes, r.stream, b, indexes, func(sink *streamSink) {
		sink.resuming, sink.resumed = r.resuming, r.resumed
		defer func() { r.resuming, r.resumed = sink.resuming, sink.resumed }()
		change(sink)
	})
}
