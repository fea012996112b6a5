package gocrashprocessor

import (
	"fmt"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
	"github.com/otel-gocrash/gocrash/parser"
)

// A reporter makes the records of one dump, or of one death without a stack.
type reporter struct {
	out       *emitter
	id        string
	tenant    streamKey
	first     *origin
	linesPass bool // as with keep_original
	// trace is the report's. It is not put into first, which the dumps of one record share.
	trace crash.Trace
}

// summary returns the records that say more about a dump, and last its gocrash.dump, which completes it.
func (r *reporter) summary(report *crash.Report, text driver.Text) (parcels []parcel) {
	config, kind := r.out.config, report.Dump.Kind
	same := mix(r.tenant+hashMap(r.first.resource.Resource().Attributes()), hashString(report.Fingerprint))
	repeat := r.out.repeats.add(same, time.Now()) > config.Repeats.PerMinute

	r.trace = report.Origin.Trace
	mayDrop := repeat && config.Repeats.DropText && !kind.Fatal() && text.Progress.Parts == 1 && report.End != crash.Limited
	if mayDrop || r.linesPass {
		text.First, text.Dropped = headline(report.Dump, config.MaxRecordSize), text.Dropped+len(text.First)
	}
	r.out.telemetry.dump(kind, report.End)
	r.out.telemetry.droppedText(text.Dropped)

	if !repeat {
		parcels = r.details(report)
	}
	return append(parcels, parcel{ownRecord: r.newRecord(kind, 1, func(lr plog.LogRecord) {
		r.setBody(lr, text.First)
		attrs := lr.Attributes()
		if r.first.otherBody != "" && !r.linesPass {
			attrs.PutStr(schema.Body, r.first.otherBody)
		}
		resource := r.first.resource.Resource().Attributes()
		report.Link(config.Repositories, links.BuildOf(func(name string) string { return received.Text(resource, name) }, report.Origin.Release))
		otlp.PutDump(lr, report, text.Progress.Parts, text.Dropped)
		if !repeat {
			otlp.PutStacktrace(attrs, report)
		}
	})})
}

// details returns the gocrash.stack and gocrash.context records.
func (r *reporter) details(report *crash.Report) (parcels []parcel) {
	kind, maxBody := report.Dump.Kind, r.out.config.MaxRecordSize
	add := func(fill func(plog.LogRecord)) {
		parcels = append(parcels, parcel{ownRecord: r.newRecord(kind, 1, fill), withNext: true})
	}
	for _, stack := range report.Stacks {
		add(func(lr plog.LogRecord) { otlp.PutStack(lr, stack, maxBody) })
	}
	if kind.Fatal() && len(report.LastLines) > 0 {
		add(func(lr plog.LogRecord) { otlp.PutContext(lr, report.Bug.ID, report.LastLines, maxBody) })
	}
	return parcels
}

// headline is the body of a dump record that carries no text.
func headline(dump *parser.Dump, maxSize int) string {
	return fmt.Sprintf("%s: %.*s", dump.Kind, min(200, maxSize/utf8.UTFMax-len(dump.Kind)), dump.Message)
}

func (r *reporter) setBody(lr plog.LogRecord, text string) {
	if r.first.asBytes && !utf8.ValidString(text) {
		lr.Body().SetEmptyBytes().FromRaw([]byte(text))
	} else {
		lr.Body().SetStr(text)
	}
}

// newRecord returns a record with what fill puts in, and with what all of the dump's records share.
func (r *reporter) newRecord(kind parser.Kind, part int, fill func(plog.LogRecord)) ownRecord {
	out := own(location{resource: r.first.resource, scope: r.first.scope, record: plog.NewLogRecord()})
	otlp.PutCommon(out.record, r.id, kind)
	r.out.telemetry.guard(func() { fill(out.record) }) // whatever goes wrong there, the text must leave
	record.Inherit(out.record, r.first.record, part)
	if out.record.TraceID().IsEmpty() && !r.trace.IsZero() {
		out.record.SetTraceID(r.trace.ID)
		out.record.SetSpanID(r.trace.Span)
	}
	out.measure()
	return out
}
