package gocrashprocessor

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

// A dumpSink stores one dump's text as it comes, and sends its records.
type dumpSink struct {
	reporter
	sink     *streamSink
	entry    *journal.Entry
	dropped  int               // bytes beyond max_text_size that have been counted
	observed pcommon.Timestamp // of its last record
	channel  logline.Channel   // that it was last on
}

func (d *dumpSink) Text(seq runs.Seq, text string) {
	k := d.sink
	if k.replay != nil && k.replay.resumed == d { // the journal has the text
		k.consume(seq)
		return
	}
	channel, observed, inBody := k.glance(seq)
	if !inBody && seq != d.first.seq {
		in := k.peek(seq)
		if body := in.record.Body().AsString(); body != "" && body != d.first.otherBody {
			k.sendRest(in.location, in.field)
		}
	}
	k.consume(seq)
	k.changes.tx.Append(d.entry, text)
	if channel != d.channel && channel != logline.NoChannel {
		d.channel = channel
		k.changes.tx.Channel(d.entry, channel)
	}
	if observed != 0 && observed < d.observed {
		k.out.telemetry.outOfOrder()
	}
	d.observed = observed
}

func (d *dumpSink) Part(kind parser.Kind, text string, after driver.Progress) {
	d.send(after, d.newRecord(kind, after.Parts, func(lr plog.LogRecord) {
		otlp.PutText(lr, after.Parts)
		d.setBody(lr, text)
	}))
}

func (d *dumpSink) Report(report *crash.Report, text driver.Text) {
	counted := d.dropped
	d.dropped = text.Dropped
	if report.Update {
		d.out.telemetry.droppedText(text.Dropped - counted)
		d.send(text.Progress, d.newRecord(report.Dump.Kind, text.Progress.Parts+1, func(lr plog.LogRecord) {
			otlp.PutProgress(lr, report.End, text.Progress.Parts, text.Dropped)
			otlp.PutUpdate(lr, report)
		}))
		return
	}
	if k := d.sink; text.Progress.Fatal && k.config.Exits {
		k.changes.places = append(k.changes.places, place{key: k.stream.key})
	}
	parcels := d.summary(report, text)
	for _, detail := range parcels[:len(parcels)-1] {
		d.sink.send(detail)
	}
	d.send(text.Progress, parcels[len(parcels)-1].ownRecord)
}

func (d *dumpSink) Close(end crash.End) {
	k := d.sink
	k.stream.dumpsSize -= d.first.size
	if d.entry != nil {
		k.changes.tx.End(d.entry, string(end))
		k.send(parcel{entry: d.entry, last: true})
	}
}

// send sends one of the dump's records. Once it is delivered, the journal notes the progress.
func (d *dumpSink) send(after driver.Progress, r ownRecord) {
	d.sink.send(parcel{ownRecord: r, entry: d.entry, mark: new(journal.Mark(after))})
}
