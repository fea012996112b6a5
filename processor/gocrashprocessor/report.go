package gocrashprocessor

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A reporter makes the records of one dump, or of one death without a stack.
type reporter struct {
	p         *crashProcessor
	id        string
	tenant    streamKey
	first     *origin
	linesPass bool // as with keep_original
	dropped   int  // bytes beyond max_text_size that have been counted

	// The trace that the summary found. It is not put into first, which the dumps of one record share.
	trace pcommon.TraceID
	span  pcommon.SpanID

	// Only the summary needs these.
	opening string   // the text of its first record
	before  []string // its process's last lines
}

// part returns a gocrash.text record.
func (r *reporter) part(kind parser.Kind, number int, text string) ownRecord {
	return r.newRecord(kind, number, func(lr plog.LogRecord) {
		lr.SetEventName(schema.EventText)
		lr.Attributes().PutInt(schema.Part, int64(number))
		r.setBody(lr, text)
	})
}

// summary returns the gocrash.dump record, and the records that say more about it.
func (r *reporter) summary(s engine.Summary, report *crash.Report) (dump ownRecord, details []ownRecord) {
	p, kind := r.p, s.Dump.Kind
	crash := mix(r.tenant+hashMap(r.first.resource.Resource().Attributes()), hashString(report.Fingerprint))
	repeat := p.repeats.add(crash, time.Now()) > p.config.Repeats.PerMinute
	r.dropped = s.Dropped
	mayDrop := repeat && p.config.Repeats.DropText && !kind.Fatal() && s.Progress.Parts == 1 && s.End != engine.Limited
	if mayDrop || r.linesPass {
		s.Text, s.Dropped = headline(s.Dump, p.config.MaxRecordSize), s.Dropped+len(s.Text)
	}
	p.telemetry.dump(kind, s.End)
	p.telemetry.droppedText(s.Dropped)

	dump = r.newRecord(kind, 1, func(lr plog.LogRecord) {
		lr.SetEventName(schema.EventDump)
		r.setBody(lr, s.Text)
		attrs := lr.Attributes()
		attrs.PutInt(schema.Part, 1)
		putProgress(lr, s)
		if r.first.otherBody != "" && !r.linesPass {
			attrs.PutStr(schema.Body, r.first.otherBody)
		}
		// Whatever goes wrong here, the text must leave.
		p.guard(func() {
			otlp.PutSummary(attrs, report)
			if !repeat {
				otlp.PutStacktrace(attrs, report)
			}
			lines := slices.Concat(r.before, []string{r.opening})
			otlp.PutRelease(attrs, record.FindRelease(r.first.resource.Resource(), r.first.record, p.config.ReleaseField, lines))
		})
	})
	p.guard(func() { record.AdoptTrace(dump.record, s.Dump, r.opening) })
	r.trace, r.span = dump.record.TraceID(), dump.record.SpanID()
	if !repeat {
		details = r.details(kind, report)
	}
	r.opening, r.before = "", nil
	return dump, details
}

// update returns the gocrash.update record of a dump that has gone on since its summary.
func (r *reporter) update(s engine.Summary, report *crash.Report) ownRecord {
	r.p.telemetry.droppedText(s.Dropped - r.dropped)
	r.dropped = s.Dropped
	return r.newRecord(s.Dump.Kind, s.Progress.Parts+1, func(lr plog.LogRecord) {
		r.p.guard(func() { otlp.PutUpdate(lr, report) })
		putProgress(lr, s)
	})
}

// details returns the gocrash.stack and gocrash.context records.
func (r *reporter) details(kind parser.Kind, report *crash.Report) (records []ownRecord) {
	config := r.p.config
	for _, stack := range report.Stacks {
		records = append(records, r.newRecord(kind, 1, func(lr plog.LogRecord) {
			lr.SetEventName(schema.EventStack)
			r.p.guard(func() { otlp.PutStack(lr, stack, config.MaxRecordSize) })
		}))
	}
	if lines := r.before[max(len(r.before)-config.ContextLines, 0):]; kind.Fatal() && len(lines) > 0 {
		records = append(records, r.newRecord(kind, 1, func(lr plog.LogRecord) {
			otlp.PutContext(lr, report.Bug.ID, lines, config.MaxRecordSize)
		}))
	}
	return records
}

func putProgress(lr plog.LogRecord, s engine.Summary) {
	attrs := lr.Attributes()
	attrs.PutInt(schema.PartCount, int64(s.Progress.Parts))
	attrs.PutStr(schema.End, string(s.End))
	if s.Dropped > 0 {
		attrs.PutInt(schema.DroppedText, int64(s.Dropped))
	}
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
	number, text := otlp.Severity(kind)
	out.record.SetSeverityNumber(number)
	out.record.SetSeverityText(text)
	out.record.Attributes().PutStr(schema.ID, r.id)
	fill(out.record)
	record.Inherit(out.record, r.first.record, part)
	if !r.trace.IsEmpty() {
		out.record.SetTraceID(r.trace)
		out.record.SetSpanID(r.span)
	}
	out.measure()
	return out
}
