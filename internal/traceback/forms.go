package traceback

// A Form is a way in which a dump starts. Its row in forms says what may follow.
type Form uint8

// The forms.
const (
	FormNone       Form = iota
	FormPanic           // "panic: VALUE"
	FormFatalError      // "fatal error: TEXT"
	FormPreamble        // the runtime explains itself before a fatal error
	FormSignal          // "SIGQUIT: quit"
	FormLogFatal        // a logger's Fatal
	FormRecovered       // a library reports a panic that it caught
	FormRecord          // any other record of a logger
	FormStack           // a stack with no start before it
	FormLeaks           // goleak's report
	FormLocks           // go-deadlock's report
	FormSanitizer       // the report of go build -asan
	FormRace            // "WARNING: DATA RACE"
	FormRule            // the line of "=" above a race report
	FormProfile         // pprof at debug=1
)

type policy struct {
	next    phase
	runtime bool // the runtime prints it, and the process dies
	neutral bool // it does not say that anything failed, so the stack must
}

var forms = [...]policy{
	FormPanic:      {next: inValue, runtime: true},
	FormFatalError: {next: beforeStack, runtime: true},
	FormPreamble:   {next: inPreamble, runtime: true},
	FormSignal:     {next: beforeStack, runtime: true},
	FormLogFatal:   {next: beforeStack},
	FormRecovered:  {next: inValue},
	FormRecord:     {next: beforeStack, neutral: true},
	FormStack:      {next: beforeStack, neutral: true},
	FormLeaks:      {next: beforeStack},
	FormLocks:      {next: inReport},
	FormSanitizer:  {next: inReport},
	FormRace:       {next: inRace},
	FormRule:       {next: inRace},
	FormProfile:    {next: inProfile},
}
