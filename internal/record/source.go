package record

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

// SourceOf says who wrote a record, as far as its platform tells.
func SourceOf(resource pcommon.Resource, lr plog.LogRecord) runs.Source {
	first := func(value func(key string) string) func(...string) string {
		return func(keys ...string) string {
			for _, key := range keys {
				if found := value(key); found != "" {
					return strings.Clone(found)
				}
			}
			return ""
		}
	}
	ofResource := func(key string) string { return text(resource.Attributes(), key) }
	return runs.SourceOf(first(func(key string) string {
		value := ofResource(key)
		if value == "" && lr.Body().Type() == pcommon.ValueTypeMap {
			value = text(lr.Body().Map(), key)
		}
		if attribute := text(lr.Attributes(), key); value == "" && attribute != "" && !Logged(lr, key) {
			value = attribute
		}
		return value
	}), first(ofResource))
}

// text returns a field's value, with a line for each item of a list. A dot in its name may step into a map.
func text(fields pcommon.Map, name string) string {
	value, ok := fields.Get(name)
	if !ok {
		outer, inner, _ := strings.Cut(name, ".")
		if value, ok := fields.Get(outer); ok && value.Type() == pcommon.ValueTypeMap {
			return text(value.Map(), inner)
		}
		return ""
	}
	if value.Type() != pcommon.ValueTypeSlice {
		return value.AsString()
	}
	var items []string
	for _, item := range value.Slice().All() {
		items = append(items, item.AsString())
	}
	return strings.Join(items, "\n")
}

// Fields returns what a parser or an SDK has split off a record: a map body's keys, the attributes, and the
// severity as a level. It leaves out those for which skip holds.
func Fields(lr plog.LogRecord, skip func(inBody bool, key string) bool) (fields logline.Fields) {
	add := func(m pcommon.Map, inBody bool) {
		for key, value := range m.All() {
			if !skip(inBody, key) {
				fields = appendFlat(fields, key, value)
			}
		}
	}
	if lr.Body().Type() == pcommon.ValueTypeMap {
		add(lr.Body().Map(), true)
	}
	add(lr.Attributes(), false)
	// zap's bridge grades a panic as FATAL2, so the text is asked first.
	if level := lr.SeverityText(); level != "" {
		fields = append(fields, logline.Field{Key: "level", Value: level})
	} else if lr.SeverityNumber() >= plog.SeverityNumberFatal {
		fields = append(fields, logline.Field{Key: "level", Value: "fatal"})
	}
	return fields
}

// appendFlat adds a value, or each of a map's under a dotted key.
func appendFlat(fields logline.Fields, key string, value pcommon.Value) logline.Fields {
	if value.Type() != pcommon.ValueTypeMap {
		return append(fields, logline.Field{Key: key, Value: value.AsString()})
	}
	for inner, value := range value.Map().All() {
		fields = appendFlat(fields, key+"."+inner, value)
	}
	return fields
}

// NameVictim makes a notice's record that of the unit or program which died, and no longer systemd's or
// the kernel's, so that its death is counted under that name.
func NameVictim(resource pcommon.Resource, notice plog.LogRecord, name string) {
	notice.Attributes().PutStr(schema.SubjectUnit, name)
	if service := text(resource.Attributes(), "service.name"); service == "kernel" || service == "systemd" || service == "init.scope" {
		resource.Attributes().PutStr("service.name", name)
	}
}
