package gocrashprocessor

import (
	"iter"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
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

// A keySet is a short list of keys. Most other keys differ from all of them in length.
type keySet struct {
	keys    []string
	lengths uint64
}

func newKeySet(keys []string) keySet {
	set := keySet{keys: keys}
	for _, key := range keys {
		set.lengths |= 1 << (len(key) % 64)
	}
	return set
}

func (s *keySet) index(key string) int {
	if s.lengths&(1<<(len(key)%64)) == 0 {
		return -1
	}
	return slices.Index(s.keys, key)
}

// A fieldReader finds a record's text and its stream.
type fieldReader struct {
	text, source keySet
	metadataKeys []string
}

func newFieldReader(config *Config) fieldReader {
	return fieldReader{text: newKeySet(config.TextFields), source: newKeySet(config.StreamAttributes), metadataKeys: config.MetadataKeys}
}

// glance is all that an ordinary record costs. It scans the record's texts, and if asked, hashes
// the fields that name its source.
func (r *fieldReader) glance(lr plog.LogRecord, sources *sourceHasher) (source streamKey, hint engine.Hint) {
	switch body := lr.Body(); body.Type() {
	case pcommon.ValueTypeStr:
		hint = engine.Glance(body.Str())
	case pcommon.ValueTypeMap:
		source, hint = r.glanceAtMap(body.Map(), sources)
	default:
		text, _ := textOf(body)
		hint = engine.Glance(text)
	}
	more, inAttribute := r.glanceAtMap(lr.Attributes(), sources)
	return source + more, max(hint, inAttribute)
}

func (r *fieldReader) glanceAtMap(m pcommon.Map, sources *sourceHasher) (source streamKey, hint engine.Hint) {
	for key, value := range m.All() {
		if hint != engine.MayStart && r.text.index(key) >= 0 {
			// A logger's stack has no word of its own: the record's level says what it is.
			text, _ := textOf(value)
			if hint = max(hint, engine.Glance(text)); strings.Contains(text, "\n\t") {
				hint = engine.MayStart
			}
		}
		if sources != nil {
			if i := r.source.index(key); i >= 0 {
				source += sources.hash(i, value)
			}
		}
	}
	return source, hint
}

// texts yields the fields of a record that may hold a dump's text, the likeliest first.
func (r *fieldReader) texts(lr plog.LogRecord) iter.Seq2[field, string] {
	return func(yield func(field, string) bool) {
		if text, ok := textOf(lr.Body()); ok && !yield(wholeBody, text) {
			return
		}
		for _, inBody := range [...]bool{true, false} {
			for _, key := range r.text.keys {
				f := field{inBody: inBody, key: key}
				if value, ok := f.in(lr); ok {
					if text, ok := textOf(value); ok && !yield(f, text) {
						return
					}
				}
			}
		}
	}
}

// pick chooses the field to read: one with a stack, one with a start, the one that the stream's
// last dump was in, or else the first. A record of gocrash's own has none.
func (r *fieldReader) pick(lr plog.LogRecord, last field) (chosen field, text string, ok bool) {
	hasTextField := false
	for key := range lr.Attributes().All() {
		if key == record.ID {
			return field{}, "", false
		}
		hasTextField = hasTextField || r.text.index(key) >= 0
	}
	if body := lr.Body(); body.Type() == pcommon.ValueTypeStr && !hasTextField {
		return wholeBody, body.Str(), true
	}
	best := -1
	for f, candidate := range r.texts(lr) {
		rank := 0
		switch {
		case unwrap.HoldsStack(candidate):
			rank = 4
		case engine.Glance(candidate) != engine.Ordinary:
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
func contextOf(lr plog.LogRecord, f field, text string) []unwrap.Field {
	if f == wholeBody || !unwrap.HoldsStack(text) {
		return nil
	}
	var fields []unwrap.Field
	add := func(m pcommon.Map, inBody bool) {
		for key, value := range m.All() {
			if (field{inBody: inBody, key: key}) != f && unwrap.IsContext(key) {
				fields = append(fields, unwrap.Field{Key: key, Value: value.AsString()})
			}
		}
	}
	if lr.Body().Type() == pcommon.ValueTypeMap {
		add(lr.Body().Map(), true)
	}
	add(lr.Attributes(), false)
	if body, _ := textOf(lr.Body()); body != "" {
		fields = append(fields, unwrap.Field{Key: "message", Value: body})
	}
	// zap's bridge grades a panic as FATAL2, so the text is asked first.
	if level := lr.SeverityText(); level != "" {
		fields = append(fields, unwrap.Field{Key: "level", Value: level})
	} else if lr.SeverityNumber() >= plog.SeverityNumberFatal {
		fields = append(fields, unwrap.Field{Key: "level", Value: "fatal"})
	}
	return fields
}
