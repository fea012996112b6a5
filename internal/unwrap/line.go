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
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A Line is one line of text, out of its record but perhaps still between a prefix and a suffix.
type Line struct {
	Text string
	// Offset is where, in the record, the line begins that Text was found in.
	Offset int
	// Channel names the process's output that the record came from, if the caller knows it.
	Channel string
	// Lead is set where a logger's record starts a dump by its fields.
	Lead *Lead

	envelope envelope
}

// A Lead is the start that a logger's record stands for.
type Lead struct {
	traceback.Start
	// Whole says that the stack stands in the same record. Its lines come next, and Text is empty.
	Whole bool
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

// Logged reports whether the line is a field of a logger's record: that has a level, or the line is its error.
func (l *Line) Logged() bool {
	if len(l.envelope) == 0 {
		return false
	}
	inner := &l.envelope[len(l.envelope)-1]
	return logline.IsErrorKey(inner.key) || inner.fields.Level(inner.key) != logline.LevelNone
}

// Said reads text, a piece of the line, as a logger's words.
func (l *Line) Said(text string) logline.Said {
	if l.Lead != nil || !l.Logged() {
		return logline.ReadWords(clean(text), dumpWords)
	}
	inner := &l.envelope[len(l.envelope)-1]
	fields := append(slices.Clone(inner.fields), logline.Field{Key: inner.key, Value: text})
	if said := saidBy(fields, inner.outer, inner.key, ""); strings.Contains(said.Text, strings.TrimSpace(text)) {
		return said
	}
	return logline.ReadWords(clean(text), dumpWords)
}

// dumpWords keeps stacks and their labels out of a record's words.
var dumpWords = logline.Wording{
	Omits: func(text string) bool { return HoldsStack(text) || traceback.CutLabel(text) == "" },
	Tells: traceback.HoldsRuntimeError,
}

// saidBy is [logline.Fields.Said] for the field that holds a stack. head stood before the stack in it.
func saidBy(fields logline.Fields, outer, key, head string) logline.Said {
	return fields.Said(outer, key, traceback.CutLabel(head), dumpWords)
}
