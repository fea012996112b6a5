package gocrashprocessor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/runs"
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
	*streams
	stored  *journal.Stored
	tenant  tenant
	first   location
	field   field
	channel logline.Channel
	end     crash.End // "" if the dump may go on

	stream  *stream // nil until the first text is known
	changes changes
	resumed *dumpSink // of the stored dump, once it has opened again
}

func (all *streams) replay(ctx context.Context, loader *journal.Loader, stored *journal.Stored) error {
	head := &stored.Head
	first, err := decodeRecord(head.Record)
	if err != nil {
		return err
	}
	r := replay{
		streams: all, stored: stored, first: first, field: field{inBody: head.InBody, key: head.Field}, end: crash.End(stored.End),
		tenant: all.tenantOf(tenant{metadata: head.Metadata}.context(ctx)),
	}
	// A dump that was begun under another keep_original has nothing to wait for.
	if r.end == "" && head.Passed != all.config.KeepOriginal {
		r.end = crash.Shutdown
	}

	switch {
	case head.Run != nil:
		all.restore(r.tenant, first, stored)
		return nil
	case head.ID != "":
		for texts := range loader.Texts(ctx, stored.Entry) {
			if r.resumed == nil && len(texts) > 0 && texts[0] == "" {
				texts = texts[1:] // its start stood in a line that an earlier dump has
			}
			r.feed(texts)
		}
	case len(head.Remembered) > 0:
		r.remember()
	case stored.End != "": // a record that only waited to be sent
		waiting := parcel{ownRecord: own(first), tenant: r.tenant, entry: stored.Entry, last: true}
		if !record.IsOurs(first.record) {
			waiting.passedIn, _ = all.keyOf(r.tenant, first)
		}
		all.out.outbox.add([]parcel{waiting})
		return nil
	default:
		text, _ := r.field.text(first.record)
		r.feed([]string{text})
	}
	r.finish(ctx)
	return nil
}

// keyOf returns the stream of a record, and its channel.
func (r *reader) keyOf(tenant tenant, at location) (streamKey, logline.Channel) {
	var s scanned
	r.scan(at.record, &s)
	return scopeKey(tenant.key, at.resource, at.scope) + r.platformSource(at.record, &s), s.channel
}

// openStream finds the stream of the entry's first record, which has its text again.
func (r *replay) openStream(first location) {
	key, channel := r.keyOf(r.tenant, first)
	create := func() *stream { return r.newStream(key, r.tenant, r.stored.Head.Passed) }
	if r.end == "" {
		r.stream, _ = r.acquire(context.Background(), key, create) // fails only with its context
	} else { // it stays out of the table, where a later dump of its stream may be open
		r.stream = create()
	}
	r.channel = cmp.Or(r.stored.Channel, channel)
	*r.stream.shapes.on(r.channel) = shapeOf(first.record, r.field)
	if r.config.Exits {
		r.begin(r.newNewcomer(r.tenant, key, first), runs.Line{Arrived: time.Now().UnixNano()}, time.Now())
	}
}

// remember gives the stream its starts back, and with them the entry.
func (r *replay) remember() {
	r.openStream(r.first)
	records := loadedLines(r.stored.Head.Remembered)
	r.change(nil, nil, func() {
		r.stream.driver.Remember(time.Now(), records)
		r.changes.tx.Remove(r.stream.remembered.entry)
		r.stream.remembered = rememberedStarts{entry: r.stored.Entry, records: len(records), sample: own(r.first), field: r.field}
	})
}

func (r *replay) feed(texts []string) {
	if len(texts) == 0 {
		return
	}
	b := &batch{firstSeq: r.reserveSeqs(len(texts)), lines: make([]runs.Line, len(texts))}
	copies := copier{logs: plog.NewLogs()}
	indexes := make([]int, len(texts))
	for i, text := range texts {
		r.field.set(copies.add(r.first).record, text)
		b.records, indexes[i] = append(b.records, batchRecord{field: r.field, undecided: true}), i
	}
	b.spans = []span{{resource: copies.to.resource, scope: copies.to.scope}}
	var recalled []runs.Line
	if r.stream == nil {
		r.openStream(b.input(0).location)
		recalled = loadedLines(r.stored.Head.Recalled)
	}
	r.change(b, indexes, func() {
		now := time.Now()
		// They are a start that was let pass, or else only words.
		r.stream.driver.Remember(now, recalled)
		plan := r.stream.driver.Plan()
		plan.Recall(recalled)
		for i, text := range texts {
			in, line := b.input(i), &b.lines[i]
			*line = runs.Line{Text: text, Channel: r.channel, Number: b.firstSeq + runs.Seq(i), Time: int64(in.record.Timestamp()), Arrived: now.UnixNano()}
			line.Marks = r.driver.Mark(text)
			if line.Marks&runs.MayTell != 0 {
				line.Clue = r.newClue(r.tenant, r.stream.key, in.location)
			}
			plan.Route(line, text, contextOf(in.record, r.field, text))
		}
		plan.Commit(now)
	})
}

// awaitsDump reports whether the next dump that opens is the stored one.
func (r *replay) awaitsDump() bool { return r.stored.Head.ID != "" && r.resumed == nil }

func (r *replay) finish(ctx context.Context) {
	if r.stream != nil {
		r.change(nil, nil, func() {
			if r.stored.Head.ID != "" {
				r.stream.driver.Resumed(time.Now())
			}
			if r.end != "" {
				r.stream.driver.Flush(time.Now(), r.end)
				r.stream.driver.Forget(time.Now())
			}
		})
	}
	if r.resumed == nil && len(r.stored.Head.Remembered) == 0 {
		r.changes.tx.Remove(r.stored.Entry) // whatever it became has an entry of its own
	}
	if r.stream != nil && r.end == "" {
		r.keepLimits(&r.changes, r.stream)
		defer r.release(r.stream)
	}
	r.out.publish(ctx, &r.changes)
}

func (r *replay) change(b *batch, indexes []int, change func()) {
	r.apply(&r.changes, r.stream, b, indexes, func() {
		r.stream.sink.replay = r
		change()
	})
}
