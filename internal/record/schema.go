// Package record is the schema of gocrash's log records. The processor and the command write it,
// and the connector reads it. Users' queries depend on every name here: add, never rename.
package record

// Event names.
const (
	EventDump  = "gocrash.dump"
	EventText  = "gocrash.text"
	EventStack = "gocrash.stack"
)

// Attributes that tie a dump's records together.
const (
	ID          = "gocrash.id"
	Part        = "gocrash.part"
	PartCount   = "gocrash.part_count"
	End         = "gocrash.end"
	Body        = "gocrash.body"
	DroppedText = "gocrash.text.dropped_bytes"
)

// Attributes that sum a dump up.
const (
	Type        = "gocrash.type"
	Cause       = "gocrash.cause"
	Fatal       = "gocrash.fatal"
	Fingerprint = "gocrash.fingerprint"
	Findings    = "gocrash.findings"
	Diagnosis   = "gocrash.diagnosis"

	GoroutineCount   = "gocrash.goroutine.count"
	GoroutineStates  = "gocrash.goroutine.states"
	GoroutineMaxWait = "gocrash.goroutine.max_wait"

	ExceptionType       = "exception.type"
	ExceptionMessage    = "exception.message"
	ExceptionStacktrace = "exception.stacktrace"

	CodeFunction = "code.function.name"
	CodeFile     = "code.file.path"
	CodeLine     = "code.line.number"
)
