package gocrashprocessor

import (
	"context"
	"maps"
	"runtime/debug"
	"slices"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// An input is a record that the engine has been given.
type input struct {
	location
	field field // where its text stands
	line  lastlines.Line
}

// A heldRecord waits behind a tentative start.
type heldRecord struct {
	input  // in copy
	copy   ownRecord
	teller *witness
	entry  *journal.Entry
	gone   bool // it has been sent ahead of a batch
}

// changes is what changes in streams have produced. It is stored before it is sent, so that a
// dump which is sent again after a kill has the same id.
type changes struct {
	tx      journal.Tx
	parcels []parcel
}

// change changes one locked stream, and publishes the result.
func (p *crashProcessor) change(ctx context.Context, s *stream, change func(*streamSink)) {
	var c changes
	p.apply(&c, s, nil, nil, change)
	p.publish(ctx, &c)
}

// apply lets change act on a locked stream. The batch's records at indexes that it leaves
// undecided are held.
func (p *crashProcessor) apply(c *changes, s *stream, b *batch, indexes []int, change func(*streamSink)) {
	sink := &s.sink
	*sink = streamSink{p: p, stream: s, batch: b, changes: c}
	ok := p.guard(func() { change(sink) })
	for _, i := range indexes {
		if r := &b.records[i]; r.undecided {
			sink.hold(b.seq(i), r)
		}
	}
	if !ok {
		s.engine.Abandon(sink)
		sink.batch = nil // its records are among the held ones now
		for _, seq := range slices.Sorted(maps.Keys(s.held)) {
			sink.Release(seq)
		}
	}
	sink.storeRemembered()
	p.telemetry.falseStarts(sink.falseStarts)
	*sink = streamSink{}
	p.streams.measure(s)
}

func (p *crashProcessor) publish(ctx context.Context, c *changes) {
	p.store(ctx, &c.tx)
	p.outbox.add(c.parcels)
}

// guard runs gocrash's own code, and reports whether it came through without a panic.
func (p *crashProcessor) guard(work func()) (ok bool) {
	defer func() {
		if value := recover(); value != nil {
			p.telemetry.internalError(value, debug.Stack())
		}
	}()
	work()
	return true
}

// A streamSink carries out the engine's decisions about one stream's records.
type streamSink struct {
	p       *crashProcessor
	stream  *stream
	batch   *batch
	changes *changes

	falseStarts  int
	origin       *origin // of the last dump that opened
	lastReleased *heldRecord
	lastTaken    *heldRecord // a further dump may begin in it

	// While the journal is read back: the stored dump until it opens, and from then on its sink.
	resuming *journal.Stored
	resumed  *dumpSink
}

func (k *streamSink) FalseStart()                     { k.falseStarts++ }
func (k *streamSink) LimitReached(limit engine.Limit) { k.p.telemetry.limitReached(limit) }

func (k *streamSink) hold(seq engine.Seq, r *batchRecord) {
	held := &heldRecord{input: r.input, copy: own(r.location), teller: r.teller}
	held.location = held.copy.location
	held.entry = k.openEntry(held.copy.logs, r.field, journal.Head{})
	if k.stream.held == nil {
		k.stream.held = map[engine.Seq]*heldRecord{}
	}
	k.stream.held[seq], r.undecided = held, false
}

func (k *streamSink) openEntry(logs plog.Logs, f field, head journal.Head) *journal.Entry {
	head.Field, head.InBody, head.Passed = f.key, f.inBody, k.stream.linesPass
	return k.p.openEntry(k.changes, k.stream.tenant, logs, head)
}

// Release sends on a held record. The batch's own ordinary records have left already, unless it
// was read back from the journal.
func (k *streamSink) Release(seq engine.Seq) {
	if r := k.batch.find(seq); r != nil {
		if !r.undecided {
			return
		}
		k.hold(seq, r)
	}
	held := k.stream.held[seq]
	delete(k.stream.held, seq)
	k.p.remember(k.stream.key, []lastlines.Line{held.line}, held.teller)
	k.lastReleased = held
	if held.gone || k.stream.linesPass {
		k.changes.tx.Remove(held.entry)
		return
	}
	k.changes.tx.End(held.entry, string(engine.Complete))
	k.send(parcel{ownRecord: held.copy, entry: held.entry, last: true})
}

func (k *streamSink) send(p parcel) {
	p.tenant = k.stream.tenant
	k.changes.parcels = append(k.changes.parcels, p)
}

// peek returns a record that the engine speaks of.
func (k *streamSink) peek(seq engine.Seq) *input {
	if r := k.batch.find(seq); r != nil {
		return &r.input
	}
	if held := k.stream.held[seq]; held != nil {
		return &held.input
	}
	return &k.lastTaken.input
}

// consume forgets a record whose text a dump has taken.
func (k *streamSink) consume(seq engine.Seq) {
	if r := k.batch.find(seq); r != nil {
		r.undecided = false
	} else if held := k.stream.held[seq]; held != nil {
		delete(k.stream.held, seq)
		k.changes.tx.Remove(held.entry)
		k.lastTaken = held
	}
}

func (k *streamSink) Open(first engine.Seq, recalled []engine.Record) (engine.DumpSink, engine.Progress) {
	s := k.stream
	d := &dumpSink{sink: k, reporter: reporter{p: k.p, tenant: s.tenant.key, linesPass: s.linesPass, before: k.markDump(first)}}
	// The dumps of one record share what they inherit.
	var blank plog.Logs
	if k.origin == nil || k.origin.seq != first {
		k.origin, blank = k.newOrigin(first)
	} else {
		blank = k.origin.logs
	}
	d.first = k.origin
	var progress engine.Progress
	if stored := k.resuming; stored != nil {
		k.resuming, k.resumed = nil, d
		progress = d.takeUp(stored)
	} else {
		d.id = k.p.newID()
		d.entry = k.openEntry(blank, d.first.field, journal.Head{ID: d.id, Recalled: storedLines(recalled)})
	}
	size := d.first.size
	for _, line := range d.before {
		size += len(line)
	}
	d.resize(size)
	return d, progress
}
