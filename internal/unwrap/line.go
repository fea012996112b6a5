// Package unwrap takes off a line what platforms put around it: colours, escapes, JSON and logfmt
// records, prefixes and suffixes.
//
// A [Decoder] undoes what can be seen in the line alone. A [Wrapper] is learned from a line whose
// Go text is known, and then finds the Go text in the lines that follow.
package unwrap

import (
	"slices"

	"github.com/otel-gocrash/gocrash/parser"
)

// A Line is one line of text, out of its record but perhaps still between a prefix and a suffix.
type Line struct {
	Text string
	// Offset is where, in the record, the line begins that Text was found in.
	Offset int
	Envelope
	// Lead is set where a structured record could start a dump.
	Lead *Lead
}

// An Envelope is what stood around a line inside its record. It is zero for a plain line.
type Envelope struct {
	Key    string  // of the field that held the line, after those of the fields around it
	Outer  string  // what stood before the structured record
	Fields []Field // the record's other fields
	// Logged says that the record is a logger's: it has a level, or the text is its error.
	Logged bool
}

const keyEnd = "\x00"

// Every line of a record is compared by its envelope, so only so much of it is kept.
const (
	maxEnvelopeFields = 32
	maxEnvelopeValue  = 256
)

// enclose returns the envelope of a field of a record that stands inside e.
func (e *Envelope) enclose(key, outer string, others []Field) Envelope {
	inner := Envelope{Key: e.Key + key + keyEnd, Outer: e.Outer + outer[:min(len(outer), maxAffix-len(e.Outer))], Logged: slices.Contains(detailKeys, key)}
	inner.Fields = slices.Clone(others[:min(len(others), maxEnvelopeFields)])
	for i := range inner.Fields {
		field := &inner.Fields[i]
		field.Value = field.Value[:min(len(field.Value), maxEnvelopeValue)]
		inner.Logged = inner.Logged || slices.Contains(levelKeys, field.Key)
	}
	return inner
}

// A Lead is what a structured record says about a stack.
type Lead struct {
	Kind    parser.Kind
	Message string
	// Whole says that the stack stands in the same record. Its lines come next, and Text is empty.
	Whole bool
}

// A Field is one key and value of a structured record.
type Field struct {
	Key, Value string
	escaped    bool
}

func (f Field) text() string {
	if f.escaped {
		return unescape(f.Value)
	}
	return f.Value
}
