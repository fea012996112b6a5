package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// evidence is what a dump's lines have shown of its type.
type evidence struct {
	opening
	first  firstStack
	stacks int // goroutines
}

// An opening is a dump's start, or the words that stand for one.
type opening struct {
	form     Form
	standing standing
	level    logline.Level
	claim    claim
	message  string
	raised   bool // the panic was recovered and raised again, or has a second value
}

// A standing says what stands before a start on its line.
type standing uint8

const (
	indented    standing = iota
	ownLine              // at most a platform's prefix
	behindWords          // a logger's or a program's
)

// A claim is how much a dump's lines show without any frame.
type claim uint8

const (
	noClaim   claim = iota
	announced       // the words speak of a panic or a recovery
	reported        // they also hold a message that only the runtime makes
	certain         // a line is one that only Go or its tools print
	byRuntime       // and the runtime's own stack or signal shows that no handler printed it
)

// firstStack is what the stack that decides has shown.
type firstStack struct {
	id        uint64
	running   bool
	loose     bool // it is not in the runtime's layout
	calls     int
	positions int  // of later stacks too
	panicAt   int  // the number of the panic's frame, from 1
	atBottom  bool // its outermost frame has come
	printer   bool // debug.Stack or pprof is on top
	telltale  telltale
}

// A telltale is a function that shows what becomes of the process once a stack is printed.
type telltale uint8

const (
	fatalLogger telltale = iota + 1
	lambdaRuntime
	testRunner // it reports a race when the test has ended
)

// telltales match anywhere in a name, because packages are often vendored.
var telltales = []struct {
	text     string
	telltale telltale
}{
	{"/klog.Fatal", fatalLogger},
	{"/klog.stacks", fatalLogger},
	{"/klog/v2.Fatal", fatalLogger},
	{"/klog/v2.stacks", fatalLogger},
	{"/glog.Fatal", fatalLogger},
	{"/glog.stacks", fatalLogger},
	{"/glog.ctxfatalf", fatalLogger},
	{"lambdaPanicResponse", lambdaRuntime},
	{"testing.tRunner", testRunner},
}

const stackPrinter = "runtime/debug.Stack"

// noteCall takes the text of the next frame, or of several.
func (s *firstStack) noteCall(text string, isPanic bool) {
	s.calls++
	if s.calls == 1 {
		s.printer = text == stackPrinter || text == "runtime/pprof.writeGoroutineStacks"
	}
	if isPanic && s.panicAt == 0 {
		s.panicAt = s.positions + 1
	}
	for _, row := range telltales {
		if s.telltale == 0 && strings.Contains(text, row.text) {
			s.telltale = row.telltale
		}
	}
}

// A Decision is a dump's type, with the reason for it. Its Kind is empty for lines that are no dump.
type Decision struct {
	Kind   Kind
	Reason string
}

type rule struct {
	Decision
	holds func(evidence) bool
}

// rules is tried in order.
var rules = []rule{
	{Decision{"", "A logger printed a handled error with its caller's stack."}, evidence.isHandledError},
	{Decision{"", "No stack shows that the words are a dump's."}, evidence.isUnproved},
	{Decision{TestTimeout, "The runtime printed the panic of a test's time-out."}, evidence.isTestTimeout},
	{Decision{Panic, "The runtime printed a panic that nothing recovered."}, evidence.isRuntimesPanic},
	{Decision{FatalError, "The runtime printed a fatal error."}, evidence.isRuntimesFatal},
	{Decision{FatalError, "The address sanitizer ended a program that has Go frames."}, startsAs(FormSanitizer)},
	{Decision{FatalSignal, "The runtime printed a fatal signal."}, startsAs(FormSignal)},
	{Decision{DataRace, "The race detector printed a report."}, startsAs(FormRace)},
	{Decision{LogFatal, "A logger wrote a record at the level fatal."}, evidence.isLoggedAsFatal},
	{Decision{RecoveredPanic, "A library or a logger reported a panic, with a stack or with a message that only Go's runtime makes."}, startsAs(FormRecovered)},
	{Decision{LogFatal, "The stack runs through a logger's Fatal."}, runsThrough(fatalLogger)},
	{Decision{Panic, "AWS Lambda reported a panic, after which it exits."}, runsThrough(lambdaRuntime)},
	{Decision{RecoveredPanic, "A program printed a stack that runs through the runtime's panic."}, evidence.runsThroughPanic},
	{Decision{RecoveredPanic, "The stack lacks the panic's frame, but the words above it speak of a panic or a recovery."}, evidence.isAnnounced},
	{Decision{StackDump, "Nothing before or in the stacks shows a failure."}, func(evidence) bool { return true }},
}

func classify(e evidence) *Decision {
	for i := range rules {
		if rules[i].holds(e) {
			return &rules[i].Decision
		}
	}
	return &Decision{}
}

func startsAs(form Form) func(evidence) bool {
	return func(e evidence) bool { return e.form == form }
}

func runsThrough(by telltale) func(evidence) bool {
	return func(e evidence) bool { return e.first.telltale == by }
}

func (e evidence) isHandledError() bool {
	callersOwn := e.stacks == 1 && (e.first.running || e.form == FormRecord)
	return e.level == logline.LevelError && forms[e.form].neutral && callersOwn && e.claim == noClaim && !e.runsThroughPanic() && e.first.telltale != fatalLogger
}

func (e evidence) isUnproved() bool {
	claims := e.claim == announced || e.form == FormPanic
	switch stack := e.first; {
	case e.claim >= reported:
		return false
	case stack.positions == 0:
		return forms[e.form].neutral || e.standing == behindWords || e.stacks == 0 || stack.calls == 0
	case e.stacks > 0, !stack.loose, !forms[e.form].neutral && e.form != FormPanic:
		return false
	default:
		goesOnBelowPanic := e.runsThroughPanic() && stack.positions > stack.panicAt
		return stack.positions < 2 && (!claims || runtimeMessageIn(e.message) == "") || !claims && !goesOnBelowPanic
	}
}

func (e evidence) isLoggedAsFatal() bool {
	return e.form == FormLogFatal || e.level == logline.LevelFatal
}

func (e evidence) isOnlyWords() bool { return e.claim == reported && !e.hasStack() }

func (e evidence) hasStack() bool { return e.stacks > 0 || e.first.positions > 0 }

func (e evidence) runsThroughPanic() bool { return e.first.panicAt > 0 }

func (e evidence) isAnnounced() bool {
	if e.form == FormPanic {
		return e.first.loose || e.standing == behindWords
	}
	return (e.claim == announced || e.claim == reported) && e.stacks <= 1
}

const testTimeout = "test timed out after "

func (e evidence) isTestTimeout() bool {
	return e.form == FormPanic && strings.HasPrefix(e.message, testTimeout)
}

// isRuntimesFatal tells the runtime's "fatal error:" from that of a program which prints its own stack.
func (e evidence) isRuntimesFatal() bool {
	return e.form == FormPreamble || e.form == FormFatalError && (!e.first.printer || e.claim == byRuntime)
}

// isRuntimesPanic tells the runtime's "panic:" from a handler's. The runtime shows no stack printer,
// and shows frames above a panic only if there was a second one. It does not list that if the value is the same.
func (e evidence) isRuntimesPanic() bool {
	switch {
	case e.form != FormPanic, e.first.loose && e.stacks == 0 && e.first.positions > 1:
		return false
	case e.claim == byRuntime:
		return true
	case e.first.printer:
		return e.standing != behindWords && e.raised
	default:
		looksLogged := e.stacks == 0 && e.first.calls > 0 || e.first.panicAt > 1
		return e.standing != behindWords || e.raised || !looksLogged
	}
}
