package crash

import "github.com/otel-gocrash/gocrash/internal/logline"

// An Origin says where and when a dump was logged. Any field may be zero.
type Origin struct {
	// Time is that of its first line, or else of the last line before it that has one.
	Time logline.Time
	// Service is who died, where a line names that and its log does not.
	Service string
	Release string
	Trace   Trace

	// Text is its first line, and Number that line's number in its driver.
	Text   string
	Number uint64
	// File and Line, from 1, are set for a log that was read from start to end.
	File string
	Line int
}

// A Trace is the trace context of the request that failed.
type Trace struct {
	ID   [16]byte
	Span [8]byte
}

// IsZero reports whether t is none.
func (t Trace) IsZero() bool { return t.ID == [16]byte{} }

// An End is a reason to close a dump.
type End string

// The reasons.
const (
	Complete End = "complete" // a line showed that it was over
	Idle     End = "idle"     // no more came
	Limited  End = "limit"    // it was too large or took too long
	Shutdown End = "shutdown" // its reader stopped
)
