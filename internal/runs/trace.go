package runs

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/parser"
)

// traceOf looks in the fields of a dump's first record, and then in the labels of the goroutine that failed.
func traceOf(fields logline.Fields, d *parser.Dump) crash.Trace {
	trace := traceIn(fields)
	// The first goroutine of a hang has nothing to do with it.
	hasFailed := d.Kind != parser.StackDump && d.Signal.Name != "SIGQUIT" && d.First.State == "running"
	if !trace.IsZero() || !hasFailed || len(d.First.Details) == 0 {
		return trace
	}
	labels := d.First.Details[0].Labels
	fields = nil
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		fields = append(fields, logline.Field{Key: key, Value: labels[key]})
	}
	return traceIn(fields)
}

var keySeparators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

// traceIn knows trace_id, traceId, trace.id, otelTraceID and the like, and W3C's traceparent.
func traceIn(fields logline.Fields) (trace crash.Trace) {
	for _, f := range fields {
		key := strings.ToLower(keySeparators.Replace(f.Key))
		switch {
		case strings.HasSuffix(key, "traceparent"):
			if parts := strings.Split(f.Value, "-"); len(parts) == 4 {
				setID(trace.ID[:], parts[1])
				setID(trace.Span[:], parts[2])
			}
		case strings.Contains(key, "parent"):
		case strings.HasSuffix(key, "traceid"), strings.HasSuffix(key, "/trace"): // Google Cloud's: projects/P/traces/ID
			setID(trace.ID[:], f.Value[strings.LastIndexByte(f.Value, '/')+1:])
		case strings.HasSuffix(key, "spanid"):
			setID(trace.Span[:], f.Value)
		}
	}
	if trace.IsZero() {
		return crash.Trace{}
	}
	return trace
}

// setID fills an id that is still empty from hex digits, if there are just enough.
func setID(id []byte, digits string) {
	if value, err := hex.DecodeString(digits); err == nil && len(value) == len(id) && slices.Max(id) == 0 {
		copy(id, value)
	}
}
