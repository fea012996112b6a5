package gocrashprocessor

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/parser"
)

// A dumpSink stores one dump's text as it comes, and sends its records.
type dumpSink struct {
	reporter
	sink     *streamSink
	entry    *journal.Entry
	observed pcommon.Timestamp // of its last record
	channel  string            // of that record
	fatal    bool              // as its summary said
	hasText  bool
	size     int // as last added to its stream's
}

func (d *dumpSink) Text(seq engine.Seq, text string) {
	k := d.sink
	in := k.peek(seq)
	at, f, channel := in.location, in.field, in.line.Channel
	k.consume(seq)
	if !d.hasText {
		d.hasText, d.opening, d.channel = true, text, channel
	}
	if k.resumed == d {
		return
	}
	k.changes.tx.Append(d.entry, text)
	if channel != d.channel {
		d.channel = channel
		k.changes.tx.Channel(d.entry, channel)
	}
	if !f.inBody && seq != d.first.seq {
		if body := at.record.Body().AsString(); body != "" && body != d.first.otherBody {
			k.sendRest(at, f)
		}
	}
	observed := at.record.ObservedTimestamp()
	if observed != 0 && observed < d.observed {
		k.p.telemetry.outOfOrder()
	}
	d.observed = observed
}

func (d *dumpSink) Part(kind parser.Kind, text string, after engine.Progress) {
	d.send(d.part(kind, after.Parts, text), after)
}

func (d *dumpSink) Summary(s engine.Summary) {
	if d.fatal = s.Dump.Kind.Fatal(); d.fatal {
		d.explainExit(s.Dump.Message)
	}
	dump, details := d.summary(s, d.examine(s.Dump))
	// The details leave first, so that the dump's own record is the one that completes it.
	for _, detail := range details {
		d.sink.send(parcel{ownRecord: detail})
	}
	d.send(dump, s.Progress)
	d.resize(d.first.size)
}

// explainExit keeps the end of the dump's process from counting as another death.
func (d *dumpSink) explainExit(message string) {
	if d.p.exits != nil {
		d.p.guard(func() { d.p.exits.Dumped(d.first.source, uint64(d.first.seq), d.opening, message, time.Now()) })
	}
}

func (d *dumpSink) Update(s engine.Summary) {
	d.send(d.update(s, d.examine(s.Dump)), s.Progress)
}

// examine returns an empty report if the diagnosis panics, because the text must leave all the same.
func (d *dumpSink) examine(dump *parser.Dump) (report *crash.Report) {
	report = &crash.Report{Dump: dump}
	d.p.guard(func() { report = crash.Examine(dump, d.p.diagnoseOptions()) })
	return report
}

func (d *dumpSink) Close(end engine.End) {
	k := d.sink
	d.resize(0)
	if d.entry != nil {
		k.changes.tx.End(d.entry, string(end))
		k.send(parcel{entry: d.entry, last: true})
	}
}

// send sends one of the dump's records. Once it is delivered, the journal notes the progress.
func (d *dumpSink) send(r ownRecord, after engine.Progress) {
	mark := journal.Mark{
		First: after.First, Offset: after.Offset, Parts: after.Parts, Summarised: after.Summarised, Reported: after.Reported, Fatal: d.fatal,
	}
	d.sink.send(parcel{ownRecord: r, entry: d.entry, mark: &mark})
}

// takeUp makes the sink that of a stored dump, and returns how much of it has been delivered.
func (d *dumpSink) takeUp(stored *journal.Stored) engine.Progress {
	m := stored.Mark
	d.id, d.entry, d.fatal = stored.Head.ID, stored.Entry, m.Fatal
	return engine.Progress{First: m.First, Offset: m.Offset, Parts: m.Parts, Summarised: m.Summarised, Reported: m.Reported}
}

func (d *dumpSink) resize(size int) {
	d.sink.stream.dumpsSize += size - d.size
	d.size = size
}
