// Package unwrap takes off a line what platforms put around it: colours, escapes, JSON and logfmt
// records, prefixes and suffixes.
//
// A [Decoder] undoes what can be seen in the line alone. A [Wrapper] is learned from a line whose
// Go text is known, and then finds the Go text in the lines that follow.
package unwrap

import "github.com/otel-gocrash/gocrash/parser"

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
	Key    string  // of the field that held the line
	Outer  string  // what stood before the structured record
	Fields []Field // the record's other fields
	// Logged says that the record is a logger's: it has a level, or the text is its error.
	Logged bool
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
