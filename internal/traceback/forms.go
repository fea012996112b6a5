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
	FormRecord          // any other record of a logger that holds a stack
	FormStack           // a goroutine header
	FormFrames          // a frame with no header
	FormLeaks           // goleak's report
	FormLocks           // go-deadlock's report
	FormRace            // "WARNING: DATA RACE"
	FormRule            // the line of "=" above a race report
	FormProfile         // pprof at debug=1
)

// A proof is the least that shows a start to be a dump's. Each includes those before it.
type proof uint8

const (
	byPanicFrame   proof = iota // a stack that runs through a panic, or has a header and a frame
	byRuntimeFrame              // a frame as the runtime prints it, or a header
	byAnyFrame                  // a frame in any dialect
)

type policy struct {
	kind    Kind // StackDump leaves it to the stack
	next    phase
	proof   proof
	runtime bool // the runtime prints it, and the process dies
}

var forms = [...]policy{
	FormPanic:      {kind: Panic, next: inValue, proof: byRuntimeFrame, runtime: true},
	FormFatalError: {kind: FatalError, next: beforeStack, proof: byRuntimeFrame, runtime: true},
	FormPreamble:   {kind: FatalError, next: inPreamble, proof: byRuntimeFrame, runtime: true},
	FormSignal:     {kind: FatalSignal, next: beforeStack, proof: byRuntimeFrame, runtime: true},
	FormLogFatal:   {kind: LogFatal, next: beforeStack, proof: byAnyFrame},
	FormRecovered:  {kind: RecoveredPanic, next: inValue, proof: byAnyFrame},
	FormRecord:     {kind: StackDump, next: beforeStack, proof: byPanicFrame},
	FormStack:      {kind: StackDump, next: beforeStack, proof: byPanicFrame},
	FormFrames:     {kind: StackDump, next: beforeStack, proof: byPanicFrame},
	FormLeaks:      {kind: StackDump, next: beforeStack, proof: byRuntimeFrame},
	FormLocks:      {kind: StackDump, next: inLockReport, proof: byAnyFrame},
	FormRace:       {kind: DataRace, next: inRace, proof: byRuntimeFrame},
	FormRule:       {kind: DataRace, next: inRace},
	FormProfile:    {kind: StackDump, next: inProfile},
}
