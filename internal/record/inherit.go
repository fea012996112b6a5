// Package record reads what a log's own records say of a dump, and hands that on to the dump's records.
package record

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

// MaxAttributes is the most that a record's attributes take, inherited ones included, even as JSON.
const MaxAttributes = 32 << 10

// notInherited are about one line, or about the logger's call, and would be wrong for a dump.
var notInherited = []string{"log.record.original", "log.record.uid", schema.CodeFunction, schema.CodeFile, schema.CodeLine}

// Prune removes from a dump's first record the attributes that no record of the dump can inherit.
// Those in gocrash's own namespace would pass for its findings. A map body must still have its other keys.
func Prune(first plog.LogRecord) {
	keepSender(first)
	first.Attributes().RemoveIf(func(key string, value pcommon.Value) bool {
		if slices.Contains(notInherited, key) || strings.HasPrefix(key, schema.Namespace) {
			return true
		}
		tooLarge := entrySize(key, value) > MaxAttributes
		if tooLarge {
			first.SetDroppedAttributesCount(first.DroppedAttributesCount() + 1)
		}
		return tooLarge
	})
}

// Inherit completes a record of a dump from the dump's first record, once pruned and stamped. The record's own attributes
// and severity are set already, and part counts from 1. Attributes that do not fit are left out,
// the largest first, and counted as dropped.
func Inherit(to, first plog.LogRecord, part int) {
	later := pcommon.Timestamp(part - 1)
	to.SetTimestamp(first.Timestamp() + later)
	to.SetObservedTimestamp(first.ObservedTimestamp() + later)
	to.SetTraceID(first.TraceID())
	to.SetSpanID(first.SpanID())
	to.SetFlags(first.Flags())

	type attribute struct {
		key   string
		value pcommon.Value
		size  int
	}
	attrs, room := to.Attributes(), MaxAttributes-len("{}")
	for key, value := range attrs.All() {
		room -= entrySize(key, value)
	}
	var inherited []attribute
	total := 0
	for key, value := range first.Attributes().All() {
		_, own := attrs.Get(key)
		if own || contradicts(key, value, to.SeverityText()) {
			continue
		}
		inherited = append(inherited, attribute{key, value, entrySize(key, value)})
		total += inherited[len(inherited)-1].size
	}
	if total > room {
		slices.SortStableFunc(inherited, func(a, b attribute) int { return cmp.Compare(a.size, b.size) })
	}
	dropped := first.DroppedAttributesCount()
	for _, a := range inherited {
		room -= a.size
		if room < 0 {
			dropped++
			continue
		}
		a.value.CopyTo(attrs.PutEmpty(a.key))
	}
	to.SetDroppedAttributesCount(dropped)
}

// contradicts reports whether an attribute is a level that log stores would rank above the record's severity.
func contradicts(key string, value pcommon.Value, severity string) bool {
	return logline.IsLevelKey(key) && !strings.EqualFold(value.AsString(), severity)
}

// Stamp gives a dump's first record the times that it lacks, because trackers need a Timestamp.
func Stamp(first plog.LogRecord, now time.Time) {
	first.SetObservedTimestamp(cmp.Or(first.ObservedTimestamp(), pcommon.NewTimestampFromTime(now)))
	first.SetTimestamp(cmp.Or(first.Timestamp(), first.ObservedTimestamp()))
}

// entrySize is an upper bound of what an attribute takes in a JSON object.
func entrySize(key string, value pcommon.Value) int {
	return otlp.EscapedSize(key) + otlp.EscapedSize(value.AsString()) + len(`"": "", `)
}

// keepSender copies the field that names the sender out of a map body, which a dump's text replaces.
func keepSender(first plog.LogRecord) {
	if first.Body().Type() != pcommon.ValueTypeMap || received.SenderOf(first) != "" {
		return
	}
	if key, _ := received.SenderIn(first.Body().Map()); key != "" {
		value, _ := first.Body().Map().Get(key)
		value.CopyTo(first.Attributes().PutEmpty(key))
	}
}
