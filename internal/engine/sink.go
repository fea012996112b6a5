package engine

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/parser"
)

// LookBack is how many records before a start may tell of its dump.
const LookBack = 16

// Seq is the caller's number for a record. It is unique within a stream.
type Seq uint64

// A Record is the text of one log record.
type Record struct {
	Seq  Seq
	Text string
	// Context holds the record's other fields, if Text is a field that holds a stack.
	Context []logline.Field
	// Channel names the process's output that the record came from, such as "stderr", or is empty.
	Channel string
	// Time is the record's own in nanoseconds since 1970, and never when it was observed. It is 0 if there is none.
	Time int64
}

// End says why a dump was reported.
type End string

// The values of gocrash.end.
const (
	Complete End = "complete"
	Idle     End = "idle"
	Limited  End = "limit"
	Shutdown End = "shutdown"
)

// A Limit is one of the bounds that the engine keeps.
type Limit string

// The limits, as telemetry names them.
const (
	LimitDuration   Limit = "dump_duration"
	LimitStacks     Limit = "distinct_stacks"
	LimitTentative  Limit = "tentative_lines"
	LimitRecordSize Limit = "record_size"
	LimitSources    Limit = "sources"
)

// Options are the settings that all streams share.
type Options struct {
	IdleTimeout time.Duration
	MaxDuration time.Duration
	// ResumeTimeout is how long a dump stays paused, and a start remembered. With 0, they end at once.
	ResumeTimeout time.Duration
	// PartSize is the most bytes in one part of a dump's text. With 0, no text is kept.
	PartSize int
	// MaxText is the most bytes of one dump's text to keep. With 0, all is kept.
	MaxText int
	Parser  parser.Limits

	noShortWay bool // lets a test compare followDump with the long way
}

// A Sink learns what became of a stream's records. A record is held until it is released or
// its text is given to a dump.
type Sink interface {
	// Release says that a record is ordinary.
	Release(Seq)
	// Open says that a dump begins with a record. It was also read from the recalled ones, which
	// pass. Progress is zero, unless the dump was partly sent before a restart.
	Open(first Seq, recalled []Record) (DumpSink, Progress)
	FalseStart()
	LimitReached(Limit)
}

// A DumpSink receives one dump.
type DumpSink interface {
	TextSink
	// Dump delivers the dump as it stands. If it goes on, further parts follow, and then it comes again.
	Dump(*parser.Dump, End, Text)
}

// A TextSink receives a dump's text.
type TextSink interface {
	// Text says that a record, or this much of it, belongs to the dump.
	Text(seq Seq, text string)
	// Part delivers a full part of the text, from the second on.
	Part(kind parser.Kind, text string, after Progress)
	// Close says that nothing follows.
	Close(End)
}

// Text is where a dump's text stands when the dump is delivered.
type Text struct {
	First    string // the first part, unless that has left
	Again    bool   // the dump has been delivered before
	Dropped  int    // bytes beyond Options.MaxText
	Progress Progress
}

// Progress says how much of a dump has been delivered.
type Progress struct {
	First      int  // the length of the first part, which leaves last
	Offset     int  // where in the text the last part ends
	Parts      int  // the number of the last part
	Summarised bool // the first part has left
	Reported   int  // how many bytes of text the dump had when it was last delivered
}
