package gocrashprocessor

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

// A dumpSink stores one dump's text as it comes, and sends its records.
type dumpSink struct {
	reporter
	sink     *streamSink
	entry    *journal.Entry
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
	d.send(parcel{ownRecord: d.part(kind, after.Parts, text)}, after)
}

func (d *dumpSink) Report(report *crash.Report, text driver.Text) {
	if report.Update {
		d.send(parcel{ownRecord: d.update(report, text)}, text.Progress)
		return
	}
	if k := d.sink; text.Progress.Fatal && k.config.Exits {
		k.changes.places = append(k.changes.places, place{key: k.stream.key})
	}
	parcels := d.summary(report, text)
	for _, detail := range parcels[:len(parcels)-1] {
		d.sink.send(detail)
	}
	d.send(parcels[len(parcels)-1], text.Progress)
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
func (d *dumpSink) send(p parcel, after driver.Progress) {
	p.entry, p.mark = d.entry, new(journal.Mark(after))
	d.sink.send(p)
}
