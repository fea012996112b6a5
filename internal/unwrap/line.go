// Package unwrap takes off a line what platforms put around it: colours, escapes, JSON and logfmt
// records, prefixes and suffixes.
//
// A [Decoder] undoes what can be seen in the record alone; its table is encodings. A [Wrapper] is
// learned from a line whose Go text is known, and then says how other lines [Fit] it.
package unwrap

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A Line is one line of text, out of its record but perhaps still between a prefix and a suffix.
type Line struct {
	Text string
	// Offset is where, in the record, the line begins that Text was found in.
	Offset int
	// Channel is that of the record, if the caller knows it.
	Channel logline.Channel
	// Record is the record in whose field the line stood alone, or "".
	Record string
	// Lead is set where the line stands for a logger's record as a whole.
	Lead *Lead

	envelope envelope
}

// A Lead is a logger's record that has a deadly level, or several lines of code in a field.
type Lead struct {
	Outer  string // what stood before the record
	Fields logline.Fields
	// Key and Text are that field's, whose lines come next. The receiver may take some off the beginning of Text.
	Key, Text string
}

// An envelope lists the records that stood around a line, the outermost first. Lines share it.
type envelope []layer

// A layer is one JSON or logfmt record.
type layer struct {
	key    string         // of the field that held the line
	outer  string         // what stood before the record
	fields logline.Fields // its other fields
}

// Every line of a record is compared by its envelope, so only so much of it is kept.
const (
	maxLayerFields = 32
	maxLayerValue  = 256
)

// enclose returns the envelope of a field of a record that stands inside e.
func (e envelope) enclose(key, outer string, others []logline.Field) envelope {
	inner := layer{key: key, outer: outer[:min(len(outer), maxAffix)], fields: slices.Clone(others[:min(len(others), maxLayerFields)])}
	for i := range inner.fields {
		field := &inner.fields[i]
		field.Value = field.Value[:min(len(field.Value), maxLayerValue)]
	}
	return append(slices.Clip(e), inner)
}

// Field returns another field of the record in whose field the line stood.
func (l *Line) Field(key string) string {
	if len(l.envelope) == 0 {
		return ""
	}
	return l.envelope[len(l.envelope)-1].fields.Get(key)
}

// Logged reports whether the line is a field of a logger's record: that has a level, or the line is its error.
func (l *Line) Logged() bool {
	if len(l.envelope) == 0 {
		return false
	}
	inner := &l.envelope[len(l.envelope)-1]
	return logline.IsErrorKey(inner.key) || inner.fields.Level(inner.key) != logline.LevelNone || slices.ContainsFunc(l.envelope, layer.followsHeader)
}

// followsHeader reports whether the record is the end of a line of klog's.
func (l layer) followsHeader() bool {
	return l.outer != "" && logline.KlogHeaderLength(logline.Unwrap(l.outer).Text) > 0
}

// Said reads text, a piece of the line, as a logger's words.
func (l *Line) Said(text string, wording logline.Wording) logline.Said {
	if l.Logged() {
		inner := &l.envelope[len(l.envelope)-1]
		fields := append(slices.Clone(inner.fields), logline.Field{Key: inner.key, Value: text})
		if said := fields.Said(inner.outer, inner.key, "", wording); strings.Contains(said.Text, strings.TrimSpace(text)) {
			return said
		}
	}
	return logline.ReadWords(clean(text), wording)
}
