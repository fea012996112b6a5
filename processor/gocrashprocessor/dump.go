package gocrashprocessor

import (
	"fmt"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/parser"
)

// A dumpSink turns one dump into records.
type dumpSink struct {
	sink     *streamSink
	id       string
	entry    *journal.Entry
	first    *origin
	observed pcommon.Timestamp // of its last record
}

func (d *dumpSink) Text(seq engine.Seq, text string) {
	k := d.sink
	at, f := k.peek(seq)
	k.consume(seq)
	if k.resumed == d {
		return
	}
	k.changes.tx.Append(d.entry, text)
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
	mark := journal.Mark(after)
	d.emit(kind, after.Parts, &mark, func(lr plog.LogRecord) {
		lr.SetEventName(record.EventText)
		lr.Attributes().PutInt(record.Part, int64(after.Parts))
		d.setBody(lr, text)
	})
}

func (d *dumpSink) Summary(s engine.Summary) {
	p, dump := d.sink.p, s.Dump
	// Whatever goes wrong in the diagnosis, the text must leave.
	var report diagnose.Report
	p.guard(func() { report = diagnose.Examine(dump, p.diagnoseOptions()) })
	repeat := p.repeats.add(mix(d.sink.stream.tenant.key+hashMap(d.first.resource.Resource().Attributes()), hashString(report.Fingerprint)), time.Now()) > p.config.Repeats.PerMinute
	if repeat {
		report.Stacks = nil
	}
	text, dropped := s.Text, s.Dropped
	if drop := repeat && p.config.Repeats.DropText && !dump.Kind.Fatal() && s.Progress.Parts == 1 && s.End != engine.Limited; drop || d.sink.stream.linesPass {
		text, dropped = headline(dump, p.config.MaxRecordSize), dropped+len(text)
	}
	p.telemetry.dump(dump.Kind, s.End, dropped)

	// The stacks leave first, so that the dump's own record is the one that completes it.
	for _, stack := range report.Stacks {
		d.emit(dump.Kind, 1, nil, func(lr plog.LogRecord) {
			lr.SetEventName(record.EventStack)
			p.guard(func() { record.PutStack(lr, stack, p.config.MaxRecordSize) })
		})
	}
	mark := journal.Mark(s.Progress)
	d.emit(dump.Kind, 1, &mark, func(lr plog.LogRecord) {
		lr.SetEventName(record.EventDump)
		d.setBody(lr, text)
		attrs := lr.Attributes()
		attrs.PutInt(record.Part, 1)
		attrs.PutInt(record.PartCount, int64(s.Progress.Parts))
		attrs.PutStr(record.End, string(s.End))
		if dropped > 0 {
			attrs.PutInt(record.DroppedText, int64(dropped))
		}
		if d.first.otherBody != "" && !d.sink.stream.linesPass {
			attrs.PutStr(record.Body, d.first.otherBody)
		}
		p.guard(func() {
			if record.PutSummary(attrs, dump, report); !repeat {
				record.PutStacktrace(attrs, dump)
			}
		})
	})
}

// headline is the body of a dump record that carries no text.
func headline(dump *parser.Dump, maxSize int) string {
	return fmt.Sprintf("%s: %.*s", dump.Kind, min(200, maxSize/utf8.UTFMax-len(dump.Kind)), dump.Message)
}

func (d *dumpSink) Close(end engine.End) {
	k := d.sink
	k.stream.templates -= d.first.size
	if d.entry != nil {
		k.changes.tx.End(d.entry, string(end))
		k.send(parcel{entry: d.entry, last: true})
	}
}

func (d *dumpSink) setBody(lr plog.LogRecord, text string) {
	if d.first.asBytes && !utf8.ValidString(text) {
		lr.Body().SetEmptyBytes().FromRaw([]byte(text))
	} else {
		lr.Body().SetStr(text)
	}
}

// emit sends one record of the dump. mark is what has been delivered once it is.
func (d *dumpSink) emit(kind parser.Kind, part int, mark *journal.Mark, fill func(plog.LogRecord)) {
	out := own(location{resource: d.first.resource, scope: d.first.scope, record: plog.NewLogRecord()})
	number, text := record.Severity(kind)
	out.record.SetSeverityNumber(number)
	out.record.SetSeverityText(text)
	out.record.Attributes().PutStr(record.ID, d.id)
	fill(out.record)
	record.Inherit(out.record, d.first.record, part)
	out.measure()
	d.sink.send(parcel{ownRecord: out, entry: d.entry, mark: mark})
}
