package gocrashprocessor

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// A field is a place in a record that holds text: the body, a key of a map body, or an attribute.
type field struct {
	inBody bool
	key    string
}

var wholeBody = field{inBody: true}

func (f field) in(lr plog.LogRecord) (pcommon.Value, bool) {
	switch {
	case !f.inBody:
		return lr.Attributes().Get(f.key)
	case f.key == "":
		return lr.Body(), true
	case lr.Body().Type() == pcommon.ValueTypeMap:
		return lr.Body().Map().Get(f.key)
	default:
		return pcommon.Value{}, false
	}
}

func (f field) text(lr plog.LogRecord) (string, bool) {
	value, ok := f.in(lr)
	if !ok {
		return "", false
	}
	return textOf(value)
}

// set replaces the field's text, and keeps its type.
func (f field) set(lr plog.LogRecord, text string) {
	value, ok := f.in(lr)
	switch {
	case !ok:
		lr.Body().SetStr(text)
	case value.Type() == pcommon.ValueTypeBytes:
		value.SetEmptyBytes().FromRaw([]byte(text))
	default:
		value.SetStr(text)
	}
}

func (f field) remove(lr plog.LogRecord) {
	switch body := lr.Body(); {
	case !f.inBody:
		lr.Attributes().Remove(f.key)
	case body.Type() == pcommon.ValueTypeMap && body.Map().Len() > 1:
		body.Map().Remove(f.key)
	default:
		body.SetStr("")
	}
}

func textOf(value pcommon.Value) (string, bool) {
	switch value.Type() {
	case pcommon.ValueTypeStr:
		return value.Str(), true
	case pcommon.ValueTypeBytes:
		return string(value.Bytes().AsRaw()), true
	default:
		return "", false
	}
}

// textFields returns the fields that may hold a dump's text, the likeliest first.
func textFields(keys []string) []field {
	fields := []field{wholeBody}
	for _, inBody := range []bool{true, false} {
		for _, key := range keys {
			fields = append(fields, field{inBody: inBody, key: key})
		}
	}
	return fields
}

// pick chooses the field to read: one with a stack, one with a start, the one that the stream's
// last dump was in, or else the first. A record of gocrash's own has none.
func (r *reader) pick(lr plog.LogRecord, last field) (chosen field, text string, ok bool) {
	if record.IsOurs(lr) {
		return field{}, "", false
	}
	hasTextField := false
	for key := range lr.Attributes().All() {
		hasTextField = hasTextField || r.roles.isText(key)
	}
	if body := lr.Body(); body.Type() == pcommon.ValueTypeStr && !hasTextField {
		return wholeBody, body.Str(), true
	}
	best := -1
	for _, f := range r.textFields {
		candidate, isText := f.text(lr)
		rank := 0
		switch {
		case !isText:
			continue
		case unwrap.HoldsStack(candidate):
			rank = 4
		case driver.Prefilter(candidate) != 0:
			rank = 3
		case f == last:
			rank = 2
		case candidate != "":
			rank = 1
		}
		if rank > best {
			chosen, text, best = f, candidate, rank
		}
	}
	return chosen, text, best >= 0
}

// contextOf returns what a record's other fields say about a stack that stands in the field f.
func contextOf(lr plog.LogRecord, f field, text string) logline.Fields {
	if f == wholeBody || !unwrap.HoldsStack(text) {
		return nil
	}
	fields := record.Fields(lr, func(inBody bool, key string) bool { return field{inBody, key} == f })
	if body, _ := textOf(lr.Body()); body != "" {
		fields = append(fields, logline.Field{Key: "message", Value: body})
	}
	return fields
}

// splitOff returns a record's fields, but for those that hold text.
func (r *reader) splitOff(lr plog.LogRecord) logline.Fields {
	return record.Fields(lr, func(_ bool, key string) bool { return r.roles.isText(key) })
}
