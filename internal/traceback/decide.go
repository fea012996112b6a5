package traceback

import "strings"

// This file decides, from the evidence, a dump's type and whether two printings are one death.

// signs is a set of things that a dump's lines have shown.
type signs uint64

const (
	// Of the dump as a whole.
	confirmed signs = 1 << iota
	settled
	paused
	interrupted // by a line that speaks of a panic, since the dump's last

	// Of the start.
	ownLine      // only a platform's prefix stands before it
	behindWords  // a logger's or a program's words do
	nested       // it has a second value
	raisedAgain  // a value was marked as recovered
	announced    // the words before the stack speak of a panic
	faulted      // they hold a value with which only the runtime panics
	complaint    // they are a logger's record of an error
	secondThread // it is a second thread's, and so has joined the first one's dump
	afterFatal   // it is the signal with which a logger's Fatal exits
	markedQuote  // a stack stands in the value, with Go's tab before each line

	// Of the first stack.
	firstRuns
	throughPanic
	abovePanic // a handler's frames stand above the panic
	belowPanic // and a frame below it
	printerOnTop
	viaFatalLogger
	viaLastResort
	runtimeStack // the runtime's own stack, or its line about a signal, shows that it printed the start

	// Of the way in which stacks are printed.
	verbose // with "gp=", which only a dying runtime prints
	registers
	repeating // after "-----"
	libraryFrames
	rewritten // frames are numbered or on one line, as those libraries print them that may leave out the runtime's
	bareCalls // under a header
	positioned
	positionFirst
	addresses   // gin's "(0x4a1b2c)"
	sourceLines // which gin's source follows
)

func (c *Cursor) has(s signs) bool { return c.evidence&s == s }

func (c *Cursor) note(s signs, shown bool) {
	if shown {
		c.evidence |= s
	}
}

const stackPrinter = "runtime/debug.Stack"

// telltales are the functions that show why a stack was printed. Each matches anywhere in a
// name, because packages are often vendored.
var telltales = []struct {
	text string
	sign signs
}{
	{stackPrinter, printerOnTop},
	{"runtime/pprof.writeGoroutineStacks", printerOnTop},
	{"/klog.Fatal", viaFatalLogger},
	{"/klog.stacks", viaFatalLogger},
	{"/klog/v2.Fatal", viaFatalLogger},
	{"/klog/v2.stacks", viaFatalLogger},
	{"/glog.Fatal", viaFatalLogger},
	{"/glog.stacks", viaFatalLogger},
	{"/glog.ctxfatalf", viaFatalLogger},
	{"lambdaPanicResponse", viaLastResort}, // AWS Lambda reports a panic, and then exits
}

// witness notes what the next frame of the first stack shows.
func (c *Cursor) witness(function, file string) {
	c.note(belowPanic, c.has(throughPanic))
	// Where files have no directory, a program's own panic.go looks the same.
	if IsPanicFrame(function, file) || function == "" && file == "panic.go" && c.has(announced) {
		c.note(abovePanic, c.frames > 0 && !c.has(throughPanic))
		c.evidence |= throughPanic
	}
	for _, telltale := range telltales {
		if strings.Contains(function, telltale.text) && (telltale.sign != printerOnTop || c.frames == 0) {
			c.evidence |= telltale.sign
		}
	}
	if c.frames == 0 && c.phase == inStack && c.form == FormPanic && c.has(ownLine|printerOnTop) && !c.has(runtimeStack) {
		c.phase = inQuotedStack // if the runtime's stack follows
	}
}

// IsPanicFrame reports whether a frame is the runtime's panic. Where the function is missing, the file stands for it.
func IsPanicFrame(function, file string) bool {
	if function == "" {
		return strings.HasSuffix(file, "runtime/panic.go")
	}
	return function == "panic" || function == "runtime.gopanic" || function == "runtime.panic" || function == "gopanic"
}

// isProvedBy reports whether a frame confirms the start, if forms with that proof take such a frame.
func (c *Cursor) isProvedBy(least proof) bool {
	return forms[c.form].proof >= least || c.has(faulted|rewritten) || c.has(throughPanic) && (c.has(belowPanic) || c.has(announced) || c.form == FormPanic)
}

// isHandledError reports whether the lines so far are a logger's error with the stack of its caller.
func (c *Cursor) isHandledError() bool {
	return c.has(complaint) && c.stacks == 1 && (c.form == FormRecord || c.has(printerOnTop)) &&
		c.evidence&(announced|throughPanic|viaFatalLogger) == 0
}

// decide gives a token the dump's kind, and the words that were waiting for it.
func (c *Cursor) decide(t *Token) {
	c.kind = c.kindByEvidence()
	t.Kind = c.kind
	if c.hearsay != "" && c.kind != StackDump {
		t.say(NewMessage, c.hearsay)
		c.message, c.hearsay = clipped(c.hearsay), ""
	}
}

const testTimeout = "test timed out after "

func isTestTimeout(message string) bool { return strings.HasPrefix(message, testTimeout) }

func (c *Cursor) kindByEvidence() Kind {
	switch byForm := forms[c.form].kind; {
	case c.has(afterFatal):
		return LogFatal
	case byForm == Panic && isTestTimeout(c.message):
		return TestTimeout
	case byForm != StackDump && (byForm != Panic || !c.loggedByProgram()):
		return byForm
	case c.has(viaFatalLogger):
		return LogFatal
	case c.has(viaLastResort):
		return Panic
	case c.has(throughPanic), c.has(faulted | rewritten), byForm == Panic && c.has(libraryFrames):
		return RecoveredPanic
	default:
		return StackDump
	}
}

// loggedByProgram reports whether a "panic:" line came from a program's own handler. The runtime
// shows no stack printer, and shows frames above a panic only after listing a second one.
func (c *Cursor) loggedByProgram() bool {
	switch {
	case c.has(libraryFrames):
		return true
	case c.has(markedQuote), c.has(runtimeStack):
		return false
	case c.has(printerOnTop):
		return c.has(behindWords) || !c.has(raisedAgain)
	default:
		headerless := c.stacks == 0 && c.frames > 0
		return c.has(behindWords) && !c.has(nested) && !c.has(raisedAgain) && (headerless || c.has(abovePanic))
	}
}

const (
	// maxGap is how many foreign lines may part two stacks of one error, or two printings of one death.
	maxGap = 3
	// maxValueGap is how many may part two printings that have the same value. Deferred calls run between them, and may log.
	maxValueGap = 20
)

// Miss says that lines of the dump's process have come which the cursor has not been shown.
func (c *Cursor) Miss(lines int) { c.foreign = max(c.foreign, lines) }

// isPrintedAgainBy reports whether s prints the death of the current dump again.
func (c *Cursor) isPrintedAgainBy(s Start) bool {
	switch {
	case !c.has(confirmed) || c.foreign > maxValueGap:
		return false
	case c.kind == LogFatal:
		// glog ends the process with a signal.
		return s.Wrapped && s.Form == FormSignal && strings.HasPrefix(s.Message, "SIGABRT") && c.stacks > 0 && c.foreign <= maxGap && !c.has(afterFatal)
	case c.kind != RecoveredPanic || c.has(paused):
		return false
	case s.Form == FormRecovered && !s.Soft:
		// A server recovers the panic that a logger has written. Any later, it is another request's.
		return (c.loggedBeforePanic() && c.foreign <= maxGap || c.form != FormRecovered && c.foreign == 0) && s.Message != "" && strings.Contains(c.message, s.Message)
	default:
		return s.Form == FormPanic && s.Wrapped && c.wasLogged(s.Message)
	}
}

// wasLogged reports whether the dump is a logger's report of the panic for which the runtime prints this message.
func (c *Cursor) wasLogged(message string) bool {
	value, marked := CutRecovered(message)
	if c.loggedBeforePanic() {
		return c.tellsOf(value)
	}
	// A handler logged the panic and raised it again. Its words need not hold the value.
	return marked && (c.tellsOf(value) || forms[c.form].kind == StackDump && c.foreign <= maxGap)
}

// MayBeJoined reports whether another thread's panic may follow. Two that fail at once print one after
// the other, with no line between. The main goroutine is left out: its panics repeat in a crash loop.
func (c *Cursor) MayBeJoined() bool {
	return c.kind == Panic && c.has(confirmed) && c.stacks == 1 && c.firstID > 1 && c.foreign == 0 && c.evidence&(paused|secondThread) == 0
}

// Join reports whether the dump is that of a second thread which failed together with first's.
// Its tokens then add only their stacks, once they have been through [Token.Mute].
func (c *Cursor) Join(first *Cursor) bool {
	joins := first.MayBeJoined() && c.kind == Panic && c.firstID > 1 && c.firstID != first.firstID
	c.note(secondThread, joins)
	return joins
}

// Echoes reports whether the dump is a logger's record of a death that the runtime has printed
// already. That order occurs where standard output and standard error are read apart.
func (c *Cursor) Echoes(death *Cursor) bool {
	value, _ := CutRecovered(death.message)
	return !forms[c.form].runtime && c.kind != LogFatal && death.kind == Panic && !death.has(paused) &&
		(death.has(raisedAgain) || c.loggedBeforePanic()) && c.tellsOf(value)
}

// Repeats reports whether the dump may be the stack that a console logger prints below a record
// which has the same panic's stack in a field.
func (c *Cursor) Repeats(record *Cursor) bool {
	return c.form == FormFrames && c.kind == RecoveredPanic && record.kind == RecoveredPanic
}

// tellsOf reports whether the dump's message is a logger's report of a panic with this value.
func (c *Cursor) tellsOf(value string) bool {
	// The logged message may go on with an error, and the value with a suffix that is not known yet.
	logged, _, _ := strings.Cut(c.message, ": ")
	return value != "" && (strings.Contains(c.message, value) || strings.Contains(c.hearsay, value)) ||
		logged != "" && strings.HasPrefix(value, logged+" ")
}

// loggedBeforePanic reports whether the dump is zap's: it logs the message, and only then panics with it.
func (c *Cursor) loggedBeforePanic() bool {
	return c.form == FormRecovered && c.phase == inFrames && !c.has(throughPanic)
}

// enterAgain lets the second printing of a death replace the first. After a logger's Fatal, the
// signal is only its way to exit, so its type, message and first stack stay.
func (c *Cursor) enterAgain(s Start, t *Token) Verdict {
	wasFatal := c.kind == LogFatal
	*c = Cursor{evidence: confirmed}
	c.enter(s, NewMessage, t)
	if t.Replaces = AllStacks; wasFatal {
		c.evidence |= afterFatal
		t.Wording, t.Replaces = NoWords, AllButFirst
	}
	return Part
}
