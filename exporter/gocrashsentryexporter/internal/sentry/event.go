// Package sentry is the part of Sentry's protocol that the exporter sends. Sentry's Go SDK lacks a
// thread's state and locks, and a frame's link.
package sentry

import "time"

// An Event is one occurrence of an issue.
type Event struct {
	ID          string            `json:"event_id"`
	Timestamp   time.Time         `json:"timestamp"`
	Platform    string            `json:"platform"`
	Level       Level             `json:"level"`
	SDK         SDK               `json:"sdk"`
	Fingerprint []string          `json:"fingerprint,omitempty"`
	Release     string            `json:"release,omitempty"`
	Environment string            `json:"environment,omitempty"`
	ServerName  string            `json:"server_name,omitempty"`
	Tags        map[string]string `json:"tags"`
	LogEntry    LogEntry          `json:"logentry,omitzero"`
	Contexts    Contexts          `json:"contexts"`

	Exception   List[Exception]  `json:"exception"`
	Threads     List[Thread]     `json:"threads,omitzero"`     // the most telling first
	Breadcrumbs List[Breadcrumb] `json:"breadcrumbs,omitzero"` // oldest first
}

// A Level says how grave an event is.
type Level string

// The levels.
const (
	Fatal   Level = "fatal"
	Error   Level = "error"
	Warning Level = "warning"
)

// An SDK names the sender.
type SDK struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// A LogEntry is the text that a tracker shows above the stack.
type LogEntry struct {
	Message   string `json:"message"`   // sentry-cli wants this one
	Formatted string `json:"formatted"` // and the trackers show this one
}

// Contexts are the tables that a tracker shows below the stack.
type Contexts struct {
	Trace Trace `json:"trace,omitzero"`
	Crash Crash `json:"gocrash"`
}

// A Trace ties an event to a request.
type Trace struct {
	TraceID string `json:"trace_id"`
	SpanID  string `json:"span_id"`
}

// A Crash is gocrash's own context.
type Crash struct {
	Title      string `json:"title,omitempty"`
	Diagnosis  string `json:"diagnosis,omitempty"`
	SourceURL  string `json:"source_url,omitempty"`
	Goroutines int64  `json:"goroutines,omitempty"`
	Trimmed    bool   `json:"trimmed,omitempty"` // parts were left out for the size limit
}

// A List is how the protocol wraps one.
type List[T Exception | Thread | Breadcrumb] struct {
	Values []T `json:"values"`
}

// IsZero leaves an empty list out.
func (l List[T]) IsZero() bool { return len(l.Values) == 0 }

// An Exception is what went wrong, and where.
type Exception struct {
	Type       string     `json:"type"`
	Value      string     `json:"value,omitempty"`
	Mechanism  Mechanism  `json:"mechanism"`
	ThreadID   int        `json:"thread_id,omitempty"`
	Stacktrace Stacktrace `json:"stacktrace,omitzero"`
}

// A Mechanism says how an exception was seen, and whether the process lived on.
type Mechanism struct {
	Type    string `json:"type"`
	Handled bool   `json:"handled"`
}

// A Thread is a goroutine, or a group of them.
type Thread struct {
	ID         int             `json:"id"`
	Name       string          `json:"name,omitempty"`
	State      string          `json:"state,omitempty"`
	Current    bool            `json:"current,omitempty"` // it is the exception's
	Crashed    bool            `json:"crashed,omitempty"`
	Stacktrace Stacktrace      `json:"stacktrace,omitzero"`
	HeldLocks  map[string]Lock `json:"held_locks,omitempty"`
}

// A Lock is one that a thread holds or waits for.
type Lock struct {
	Type      LockType `json:"type"`
	ClassName string   `json:"class_name"`
	ThreadID  int      `json:"thread_id,omitempty"` // the holder, for a thread that waits
}

// A LockType says which of the two it is.
type LockType string

// The lock types.
const (
	Locked  LockType = "locked"
	Blocked LockType = "blocked"
)

// A Stacktrace has the outermost frame first, which is the reverse of Go's order.
type Stacktrace struct {
	Frames []Frame `json:"frames"`
}

// A Frame is one call.
type Frame struct {
	Function   string `json:"function,omitempty"`
	Module     string `json:"module,omitempty"`
	Filename   string `json:"filename,omitempty"`
	AbsPath    string `json:"abs_path,omitempty"`
	Line       int    `json:"lineno,omitempty"`
	InApp      bool   `json:"in_app"`
	SourceLink string `json:"source_link,omitempty"`
}

// A Breadcrumb is something that happened before an event.
type Breadcrumb struct {
	Timestamp time.Time `json:"timestamp"`
	Category  string    `json:"category"`
	Message   string    `json:"message"`
}
