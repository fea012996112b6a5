package otlp

import (
	"fmt"
	"math/rand/v2"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// The most that one record's body takes, and the most gocrash.stack records of a dump, unless a user says otherwise.
const (
	DefaultMaxBody   = 64 << 10
	DefaultMaxStacks = 10
)

// NewID returns an id that ties a dump's records together.
func NewID() string { return fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()) }

// PutCommon writes what every record of a dump has.
func PutCommon(lr plog.LogRecord, id string, kind parser.Kind) {
	number, text := plog.SeverityNumberError, "ERROR"
	switch {
	case kind.Fatal():
		number, text = plog.SeverityNumberFatal, "FATAL"
	case kind == parser.StackDump:
		number, text = plog.SeverityNumberWarn, "WARN"
	}
	lr.SetSeverityNumber(number)
	lr.SetSeverityText(text)
	lr.Attributes().PutStr(schema.ID, id)
}

// PutText makes lr the record of a later part of a dump's text, which is its body.
func PutText(lr plog.LogRecord, part int) {
	lr.SetEventName(schema.EventText)
	lr.Attributes().PutInt(schema.Part, int64(part))
}

// PutDump makes lr a dump's own record, whose body is the first part of the text. It leaves out the stack trace.
func PutDump(lr plog.LogRecord, r *crash.Report, parts, droppedBytes int) {
	const usualAttributes = 24
	lr.SetEventName(schema.EventDump)
	lr.Attributes().EnsureCapacity(usualAttributes)
	lr.Attributes().PutInt(schema.Part, 1)
	PutProgress(lr, r.End, parts, droppedBytes)
	PutSummary(lr.Attributes(), r)
}

// PutProgress says how much of a dump's text has left, and why no more has.
func PutProgress(lr plog.LogRecord, end crash.End, parts, droppedBytes int) {
	attrs := lr.Attributes()
	attrs.PutInt(schema.PartCount, int64(parts))
	attrs.PutStr(schema.End, string(end))
	if droppedBytes > 0 {
		attrs.PutInt(schema.DroppedText, int64(droppedBytes))
	}
}
