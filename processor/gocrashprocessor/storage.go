package gocrashprocessor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/journal"
)

// openJournal connects to the storage extension, and takes up what the last run left there.
func (p *crashProcessor) openJournal(ctx context.Context, host component.Host) error {
	extension, ok := host.GetExtensions()[*p.config.Storage].(storage.Extension)
	if !ok {
		return fmt.Errorf("storage must name a storage extension that is listed under service::extensions, and %q is none", p.config.Storage)
	}
	p.telemetry.openingJournal()
	var client storage.Client
	name, err := journalName(ctx, extension, p.id, pipelineOf(host))
	if err == nil {
		client, err = extension.GetClient(ctx, component.KindProcessor, p.id, name)
	}
	if err != nil {
		// Logs that stop flowing are worse than a dump that a kill might cut.
		p.telemetry.storageError("The storage cannot be opened, so dumps are held in memory only. After a timeout, see that no other "+
			"collector has its directory, and give each pipeline a processor of its own, such as go_crash/2.", err)
		return nil
	}
	var loader *journal.Loader
	p.journal, loader = journal.Open(client, p.config.Limits.Journal, time.Now().UTC().Format(time.RFC3339))
	for _, stored := range loader.Entries(ctx) {
		if err := p.resume(ctx, loader, &stored); err != nil {
			loader.SetAside(ctx, stored.Entry, err)
		}
	}
	p.telemetry.unreadable(loader.Problems)
	p.outbox.wake()
	return nil
}

// store writes changes to the journal. If that fails, the processor goes on in memory.
func (p *crashProcessor) store(ctx context.Context, tx *journal.Tx) {
	if p.journal == nil {
		return
	}
	// The lines have been accepted, so a caller who gives up must not stop the write.
	switch err := p.journal.Commit(context.WithoutCancel(ctx), tx); {
	case errors.Is(err, journal.ErrFull):
		p.telemetry.limitReached(limitJournal)
	case err != nil:
		p.telemetry.storageError("The journal cannot be written, so some dumps are held in memory only.", err)
	}
}

func (p *crashProcessor) settled(ctx context.Context, parcels []parcel) {
	var tx journal.Tx
	for i := range parcels {
		if parcel := &parcels[i]; parcel.last {
			tx.Remove(parcel.entry)
		} else if parcel.mark != nil {
			tx.Mark(parcel.entry, *parcel.mark)
		}
	}
	p.store(ctx, &tx)
}

func (p *crashProcessor) refused(err error, records int) { p.telemetry.failedEmission(err, records) }
func (p *crashProcessor) full()                          { p.telemetry.limitReached(limitOutbox) }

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

// resume feeds one stored entry to its stream again.
func (p *crashProcessor) resume(ctx context.Context, loader *journal.Loader, stored *journal.Stored) error {
	head := &stored.Head
	first, err := decodeRecord(head.Record)
	if err != nil {
		return err
	}
	r := replay{p: p, first: first, field: field{inBody: head.InBody, key: head.Field}}
	tenant := p.fields.tenant(tenant{metadata: head.Metadata}.context(ctx))
	create := func() *stream { return p.newStream(tenant, head.Passed) }
	// A dump that had ended, or was begun under another keep_original, has nothing to wait for.
	end := engine.End(stored.End)
	if end == "" && head.Passed != p.config.KeepOriginal {
		end = engine.Shutdown
	}
	if end != "" {
		r.stream = create()
	} else {
		var s scanned
		p.fields.scan(first.record, &s)
		source := p.fields.platformSource(first.record, &s)
		if r.stream, err = p.streams.acquire(ctx, scopeKey(tenant.key, first.resource, first.scope)+source, create); err != nil {
			return err
		}
		defer p.streams.release(r.stream)
	}

	r.stream.shapes.other = shapeOf(first.record, r.field)
	if head.ID == "" {
		value, _ := r.field.in(first.record)
		text, _ := textOf(value)
		r.feed([]string{text})
	} else {
		r.resuming = stored
		for texts := range loader.Texts(ctx, stored.Entry) {
			if r.resumed == nil && len(texts) > 0 && texts[0] == "" {
				texts = texts[1:] // its start stood in a line that an earlier dump has
			}
			r.feed(texts)
		}
	}
	r.apply(nil, nil, func(sink *streamSink) {
		if r.stream.engine.Resumed(); end != "" {
			r.stream.engine.Flush(end, sink)
		}
	})
	if r.resumed == nil {
		r.changes.tx.Remove(stored.Entry) // whatever it became has an entry of its own
	}
	p.publish(ctx, &r.changes)
	return nil
}

// A replay feeds stored texts to a stream, as records like the entry's first.
type replay struct {
	p       *crashProcessor
	stream  *stream
	first   location
	field   field
	changes changes

	resuming *journal.Stored
	resumed  *dumpSink
}

func (r *replay) feed(texts []string) {
	b := &batch{firstSeq: r.p.reserveSeqs(len(texts))}
	copies := copier{logs: plog.NewLogs()}
	indexes := make([]int, len(texts))
	for i, text := range texts {
		at := copies.add(r.first)
		r.field.set(at.record, text)
		b.records, indexes[i] = append(b.records, batchRecord{location: at, line: r.p.fields.line(at.record), field: r.field, undecided: true}), i
	}
	r.apply(b, indexes, func(sink *streamSink) {
		plan := r.stream.engine.Plan()
		for i, text := range texts {
			plan.Add(&engine.Record{Seq: b.firstSeq + engine.Seq(i), Text: text, Context: contextOf(b.records[i].record, r.field, text)})
		}
		plan.Commit(time.Now(), sink)
	})
}

func (r *replay) apply(b *batch, indexes []int, change func(*streamSink)) {
	r.p.apply(&r.changes, r.stream, b, indexes, func(sink *streamSink) {
		sink.resuming, sink.resumed = r.resuming, r.resumed
		defer func() { r.resuming, r.resumed = sink.resuming, sink.resumed }()
		change(sink)
	})
}
