package record

import (
	"cmp"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/release"
	"github.com/otel-gocrash/gocrash/parser"
)

// This file finds what a dump happened in: a release, and a trace.

// FindRelease returns the version that printed a dump, or "". lines are the process's last lines, and then
// the dump's text. field names the version in the program's own records, and may be empty.
func FindRelease(resource pcommon.Resource, first plog.LogRecord, field string, lines []string) string {
	attrs := resource.Attributes()
	tag := imageTag(attrs)
	if version := text(attrs, "service.version"); version != "" || tag != "" && tag != movingTag {
		return cmp.Or(version, tag)
	}
	return cmp.Or(
		text(first.Attributes(), field), release.Logged(field, lines),
		text(attrs, "k8s.pod.label.pod-template-hash"), release.TemplateHash(text(attrs, "k8s.pod.name")), tag)
}

// movingTag is the same for every release.
const movingTag = "latest"

func imageTag(resource pcommon.Map) string {
	var tag string
	if tags, ok := resource.Get("container.image.tags"); ok && tags.Type() == pcommon.ValueTypeSlice {
		for _, t := range tags.Slice().All() {
			if tag == "" || tag == movingTag {
				tag = t.Str()
			}
		}
	}
	image, _, _ := strings.Cut(text(resource, "container.image.name"), "@")
	_, inName, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
	return cmp.Or(tag, text(resource, "container.image.tag"), inName)
}

// text returns a field's value. A dot in its name may step into a map.
func text(fields pcommon.Map, name string) string {
	if value, ok := fields.Get(name); ok {
		return value.AsString()
	}
	outer, inner, _ := strings.Cut(name, ".")
	if value, ok := fields.Get(outer); ok && value.Type() == pcommon.ValueTypeMap {
		return text(value.Map(), inner)
	}
	return ""
}

// AdoptTrace gives a dump's first record a trace context, unless it has one: from its own fields, or else from
// the labels of the goroutine that failed. dumpText is the dump's text, or its start.
func AdoptTrace(first plog.LogRecord, d *parser.Dump, dumpText string) {
	if !first.TraceID().IsEmpty() {
		return
	}
	var own, labels []logline.Field
	for key, value := range first.Attributes().All() {
		own = append(own, logline.Field{Key: key, Value: value.Str()})
	}
	if line, _, _ := strings.Cut(dumpText, "\n"); !strings.HasSuffix(strings.TrimSpace(line), ":") { // no goroutine's header
		own = append(own, logline.Read(line).Fields...)
	}
	// The first goroutine of a hang has nothing to do with it.
	if d.Kind != parser.StackDump && d.Signal.Name != "SIGQUIT" && d.First.State == "running" && len(d.First.Details) > 0 {
		found := d.First.Details[0].Labels
		for _, key := range slices.Sorted(maps.Keys(found)) {
			labels = append(labels, logline.Field{Key: key, Value: found[key]})
		}
	}
	for _, fields := range [...][]logline.Field{own, labels} {
		if trace, span := traceIn(fields); !trace.IsEmpty() {
			first.SetTraceID(trace)
			first.SetSpanID(span)
			return
		}
	}
}

var keySeparators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

// traceIn knows trace_id, traceId, trace.id, otelTraceID and the like, and W3C's traceparent.
func traceIn(fields []logline.Field) (trace pcommon.TraceID, span pcommon.SpanID) {
	for _, f := range fields {
		switch key := strings.ToLower(keySeparators.Replace(f.Key)); {
		case strings.HasSuffix(key, "traceparent"):
			if parts := strings.Split(f.Value, "-"); len(parts) == 4 {
				setID(trace[:], parts[1])
				setID(span[:], parts[2])
			}
		case strings.Contains(key, "parent"):
		case strings.HasSuffix(key, "traceid"), strings.HasSuffix(key, "/trace"): // Google Cloud's: projects/P/traces/ID
			setID(trace[:], f.Value[strings.LastIndexByte(f.Value, '/')+1:])
		case strings.HasSuffix(key, "spanid"):
			setID(span[:], f.Value)
		}
	}
	return trace, span
}

// setID fills an id that is still empty from hex digits, if there are just enough.
func setID(id []byte, digits string) {
	if value, err := hex.DecodeString(digits); err == nil && len(value) == len(id) && slices.Max(id) == 0 {
		copy(id, value)
	}
}
