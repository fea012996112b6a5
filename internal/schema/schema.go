// Package schema has the names in gocrash's log records, and the closed sets of their values.
// Users' queries depend on every name here: add, never rename.
package schema

// Namespace starts the name of every event and attribute that is gocrash's alone.
const Namespace = "gocrash."

// Event names.
const (
	EventDump    = "gocrash.dump"
	EventText    = "gocrash.text"
	EventStack   = "gocrash.stack"
	EventUpdate  = "gocrash.update"
	EventContext = "gocrash.context"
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
	BugID       = "gocrash.bug.id"
	BugTitle    = "gocrash.bug.title"
	Release     = "gocrash.release"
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
	SourceURL    = "gocrash.source.url"

	TestCase = "test.case.name"
)

// ContextBugID is the bug of a gocrash.context record. It is not BugID, by which queries count dumps.
const ContextBugID = "gocrash.context.bug_id"

// Attributes in which the file_log receiver names a record's file.
const (
	FileName = "log.file.name"
	FilePath = "log.file.path"
)

// Attributes of a gocrash.stack record.
const (
	StackCount    = "gocrash.stack.count"
	StackState    = "gocrash.stack.state"
	StackMinWait  = "gocrash.stack.min_wait"
	StackMaxWait  = "gocrash.stack.max_wait"
	StackFunction = "gocrash.stack.function"
	StackCreator  = "gocrash.stack.creator"
	StackLeaked   = "gocrash.stack.leaked"
	StackHolds    = "gocrash.stack.holds"
	StackAwaits   = "gocrash.stack.awaits"
)

// Fields in which journald names a unit: the one that systemd speaks of, and the one that wrote a line.
const (
	SubjectUnit     = "UNIT"
	SubjectUserUnit = "USER_UNIT"
	WriterUnit      = "_SYSTEMD_UNIT"
	WriterUserUnit  = "_SYSTEMD_USER_UNIT"
)
