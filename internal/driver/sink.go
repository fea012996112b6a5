package driver

import (
	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Sink learns what became of the lines that a stream was given. A line is held until it is released,
// or its text is given to a dump.
type Sink interface {
	Release(runs.Seq)
	// Open says that a dump begins with a line. It was also read from the recalled ones, which pass.
	Open(first runs.Seq, recalled []runs.Line) (DumpSink, Opening)
}

// An Opening is what the caller knows of a dump's first record.
type Opening struct {
	Source runs.Source
	Fields logline.Fields // that a parser or an SDK has split off
	Sent   Progress       // before a restart of the caller
}

// A DumpSink receives one dump.
type DumpSink interface {
	// Text says that a record, or this much of it, belongs to the dump.
	Text(seq runs.Seq, text string)
	// Part delivers a full part of the text, from the second on.
	Part(kind parser.Kind, text string, after Progress)
	// Report delivers the dump as it stands. If it goes on, further parts follow, and then it comes again.
	Report(*crash.Report, Text)
	// Close says that nothing follows.
	Close(crash.End)
}

// Text is where a dump's text stands when the dump is delivered.
type Text struct {
	First    string // the first part, unless that has left
	Dropped  int    // bytes beyond StreamOptions.MaxText
	Progress Progress
}

// Progress says how much of a dump has been delivered.
type Progress struct {
	First      int  // the length of the first part, which leaves last
	Offset     int  // where in the text the last part ends
	Parts      int  // the number of the last part
	Summarised bool // the first part has left
	Reported   int  // how many bytes of text the dump had when it was last delivered
	Fatal      bool // its summary said so
}
