package gocrashprocessor

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// An input is a record that the driver has been given.
type input struct {
	location
	field   field // where its text stands
	channel logline.Channel
}

// A heldRecord waits behind a tentative start.
type heldRecord struct {
	input // in copy
	copy  ownRecord
	entry *journal.Entry
	gone  bool // it has been sent ahead of a batch
}

// A streamSink carries out the driver's decisions about one stream's records.
type streamSink struct {
	*reader
	stream  *stream
	batch   *batch
	changes *changes

	origin       *origin // of the last dump that opened
	lastReleased *heldRecord
	lastTaken    *heldRecord // a further dump may begin in it

	replay *replay // while the journal is read back
}

func (k *streamSink) hold(seq runs.Seq, r *batchRecord) {
	in := k.peek(seq)
	held := &heldRecord{input: in, copy: own(in.location)}
	held.location = held.copy.location
	held.entry = k.openEntry(held.copy.logs, in.field, journal.Head{})
	if k.stream.held == nil {
		k.stream.held = map[runs.Seq]*heldRecord{}
	}
	k.stream.held[seq], r.undecided = held, false
}

func (k *streamSink) openEntry(logs plog.Logs, f field, head journal.Head) *journal.Entry {
	head.Field, head.InBody, head.Passed = f.key, f.inBody, k.stream.linesPass
	return k.out.store.openEntry(k.changes, k.stream.tenant, logs, head)
}

// Release sends on a held record. The batch's own ordinary records have left already, unless it
// was read back from the journal.
func (k *streamSink) Release(seq runs.Seq) {
	if r := k.batch.find(seq); r != nil {
		if !r.undecided {
			return
		}
		k.hold(seq, r)
	}
	held := k.stream.held[seq]
	delete(k.stream.held, seq)
	k.lastReleased = held
	if held.gone || k.stream.linesPass {
		k.changes.tx.Remove(held.entry)
		return
	}
	k.changes.tx.End(held.entry, string(crash.Complete))
	k.send(parcel{ownRecord: held.copy, entry: held.entry, last: true, passedIn: k.stream.key})
}

func (k *streamSink) send(p parcel) {
	p.tenant = k.stream.tenant
	k.changes.parcels = append(k.changes.parcels, p)
}

// peek returns a record that the driver speaks of.
func (k *streamSink) peek(seq runs.Seq) input {
	if k.batch.find(seq) != nil {
		return k.batch.input(int(seq - k.batch.firstSeq))
	}
	if held := k.stream.held[seq]; held != nil {
		return held.input
	}
	return k.lastTaken.input
}

// glance returns as much of a record as each of a dump's lines needs. That of a plain span need not be looked up.
func (k *streamSink) glance(seq runs.Seq) (channel logline.Channel, observed pcommon.Timestamp, inBody bool) {
	if r := k.batch.find(seq); r != nil && k.batch.spans[r.span].plain {
		return k.batch.lines[seq-k.batch.firstSeq].Channel, r.observed, true
	}
	in := k.peek(seq)
	return in.channel, in.record.ObservedTimestamp(), in.field.inBody
}

// consume forgets a record whose text a dump has taken.
func (k *streamSink) consume(seq runs.Seq) {
	if r := k.batch.find(seq); r != nil {
		r.undecided = false
	} else if held := k.stream.held[seq]; held != nil {
		delete(k.stream.held, seq)
		k.changes.tx.Remove(held.entry)
		k.lastTaken = held
	}
}

func (k *streamSink) Open(first runs.Seq, recalled []runs.Line) (driver.DumpSink, driver.Opening) {
	s, in := k.stream, k.peek(first)
	if s.source == nil {
		s.source = new(sourceOf(s.tenant, in.location))
	}
	opening := driver.Opening{Source: *s.source, Fields: k.splitOff(in.record)}
	// The dumps of one record share what they inherit.
	var blank plog.Logs
	if k.origin == nil || k.origin.seq != first {
		k.origin, blank = k.newOrigin(first, in.location, in.field)
	} else {
		blank = k.origin.logs
	}
	d := &dumpSink{sink: k, channel: in.channel, reporter: reporter{out: k.out, tenant: s.tenant.key, first: k.origin, linesPass: s.linesPass}}
	if k.replay != nil && k.replay.awaitsDump() {
		stored := k.replay.stored
		k.replay.resumed, d.id, d.entry, opening.Sent = d, stored.Head.ID, stored.Entry, driver.Progress(stored.Mark)
	} else {
		d.id = k.out.newID()
		d.entry = k.openEntry(blank, d.first.field, journal.Head{ID: d.id, Recalled: storedLines(recalled)})
	}
	s.dumpsSize += d.first.size
	return d, opening
}
