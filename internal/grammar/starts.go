package grammar

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/scan"
)

// A Form is a way in which a dump starts. It decides what may follow.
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
	FormMention         // any other line that speaks of a panic
	FormStack           // a goroutine header
	FormRace            // "WARNING: DATA RACE"
	FormRule            // the line of "=" above a race report
	FormProfile         // pprof at debug=1
)

// A Start is a line with which a dump may begin.
type Start struct {
	Form    Form
	Message string
	// Offset and End bound the start's own words in the line. End is 0 where they run on as free text.
	Offset, End int
	// Wrapped says that nothing but a platform's prefix stands before Offset.
	Wrapped bool
	// Sure says that the words are Go's alone, so that no stack is needed.
	Sure bool
	// Soft says that such lines are common in ordinary logs, so that one does not end an open dump.
	Soft bool
}

// Logged returns the start that a structured record stands for, by its message and its level.
func Logged(message string, fatalLevel, panicLevel bool) Start {
	s := Start{Form: FormMention, Message: message, Soft: true}
	if fatalLevel {
		s.Form = FormLogFatal
	} else if panicLevel {
		s.Form = FormRecovered
	}
	return s
}

// IsMention reports whether the start is no more than a word or a level in a logger's line.
func (s *Start) IsMention() bool {
	return s.Soft && (s.Form == FormMention || s.Form == FormRecovered || s.Form == FormLogFatal)
}

// A startRow describes one start. A new form of crash costs a row here, an anchor in package
// scan if its text holds none, and a fixture.
type startRow struct {
	text string
	form Form
	// read checks the rest of the line and completes the start. Nil accepts any, and the
	// message is then what follows text.
	read func(s *Start, line string) bool
	// sure reports whether a message needs no stack.
	sure func(message string) bool
}

// starts is tried in order at each anchor of a line, and the leftmost start wins.
var starts = []startRow{
	{text: "http: panic serving ", form: FormRecovered, read: afterAddress},
	{text: "http2: panic serving ", form: FormRecovered, read: afterAddress},
	{text: "Observed a panic", form: FormRecovered, read: observed},
	{text: "panic recovered:", form: FormRecovered, read: ginRecovery},
	{text: "[PANICKED] Test Panicked", form: FormRecovered},
	{text: "panic:", form: FormPanic, read: panicValue, sure: isRuntimePanic},
	{text: "fatal error: ", form: FormFatalError, sure: isRuntimeFatal},
	{text: "fatal: morestack on g0", form: FormPreamble, read: wholeText, sure: always},
	{text: "fatal: bad g in signal handler", form: FormPreamble, read: wholeText, sure: always},
	{text: "runtime: goroutine stack exceeds ", form: FormPreamble, read: wholeText, sure: isStackLimit},
	{text: "runtime: out of memory: cannot allocate ", form: FormPreamble, read: wholeText},
	{text: "runtime: VirtualAlloc of ", form: FormPreamble, read: wholeText},
	{text: "runtime: program exceeds ", form: FormPreamble, read: wholeText},
	{text: "runtime: failed to create new OS thread", form: FormPreamble, read: wholeText},
	{text: "runtime: marked free object in span", form: FormPreamble, read: wholeText},
	{text: "runtime/cgo: ", form: FormPreamble, read: wholeText},
	{text: "unexpected fault address 0x", form: FormPreamble, read: wholeText},
	{text: " received but handler not on signal stack", form: FormPreamble, read: signalOffStack},
	{text: "runtime: ", form: FormPreamble, read: otherPreamble},
	{text: systemHeader, form: FormStack, read: fixedText},
	{text: "Exception 0x", form: FormSignal, read: windowsException},
	{text: "WARNING: DATA RACE", form: FormRace, read: fixedText},
	{text: raceRule, form: FormRule, read: rule},
	{text: "goroutine profile: total ", form: FormProfile, read: endsInNumber},
	{text: "goroutineleak profile: total ", form: FormProfile, read: endsInNumber},
}

// shapedStarts begin at their anchor, and have no fixed text.
var shapedStarts = []startRow{
	{text: "SIG", form: FormSignal, read: signalName},
	{text: "Signal ", form: FormSignal, read: endsInNumber},
	{text: "F", form: FormLogFatal, read: klogFatal, sure: always},
	{text: headerWord, form: FormStack, read: bareHeader},
}

// runtimePanics and runtimeFatals are the messages that only Go prints. A message that ends in
// a space may go on in any way.
var (
	runtimePanics = []string{
		"runtime error: invalid memory address or nil pointer dereference",
		"runtime error: index out of range",
		"runtime error: slice bounds out of range",
		"runtime error: integer divide by zero",
		"runtime error: integer overflow",
		"runtime error: negative shift amount",
		"runtime error: floating point error",
		"runtime error: makeslice: ", "runtime error: growslice: ", "runtime error: unsafe.Slice: ", "runtime error: unsafe.String: ",
		"runtime error: hash of unhashable type ", "runtime error: comparing uncomparable type ",
		"runtime error: cannot convert slice ", "runtime error: cgo ", "runtime error: range function ",
		"assignment to entry in nil map",
		"send on closed channel", "close of closed channel", "close of nil channel",
		"interface conversion: ",
		"panic called with nil argument",
		"sync: negative WaitGroup counter",
		testTimeout,
	}
	runtimeFatals = []string{
		"concurrent map writes", "concurrent map read and map write", "concurrent map iteration and map write",
		"all goroutines are asleep - deadlock!", "no goroutines (main called runtime.Goexit) - deadlock!",
		"sync: unlock of unlocked mutex", "sync: Unlock of unlocked RWMutex", "sync: RUnlock of unlocked RWMutex",
		"go of nil func value",
		"runtime: out of memory", "runtime: cannot allocate memory",
		"unexpected signal during runtime execution",
	}
)

// anchorOffsets has, for each row of starts, where the first anchor stands in its text.
var anchorOffsets = func() []int {
	offsets := make([]int, len(starts))
	for i, row := range starts {
		offsets[i] = scan.Index(row.text)
	}
	return offsets
}()

// FindStart looks for a start anywhere in line.
func FindStart(line string) (Start, bool) {
	var weak Start
	for at := scan.Index(line); at >= 0; at = scan.Next(line, at+1) {
		if s, ok := startAt(line, at); ok {
			return s, true
		}
		form, offset := weakForm(line, at), at
		if isRuntimeError(line, at) {
			form, offset = FormMention, at-runtimeErrorAnchor
		}
		if form != FormNone && (weak.Form == FormNone || weak.Form == FormMention && form != FormMention) {
			weak = Start{Form: form, Offset: offset, Soft: true}
		}
	}
	if weak.Form == FormNone {
		return weak, false
	}
	weak.Message = LogMessage(line)
	return weak, true
}

func startAt(line string, anchor int) (Start, bool) {
	for i := range starts {
		if at := anchor - anchorOffsets[i]; at >= 0 && line[at] == starts[i].text[0] {
			if s, ok := starts[i].match(line, at); ok {
				return s, true
			}
		}
	}
	for i := range shapedStarts {
		if s, ok := shapedStarts[i].match(line, anchor); ok {
			return s, true
		}
	}
	return Start{}, false
}

func (row *startRow) match(line string, at int) (Start, bool) {
	if !strings.HasPrefix(line[at:], row.text) {
		return Start{}, false
	}
	s := Start{Form: row.form, Offset: at, Message: line[at+len(row.text):]}
	if row.read != nil && !row.read(&s, line) {
		return Start{}, false
	}
	s.Message, _ = trim(s.Message)
	s.Wrapped = s.Form != FormRecovered && isWrapper(line[:s.Offset], s.Form)
	s.Sure = s.Wrapped && row.sure != nil && row.sure(s.Message)
	if inText := !s.Wrapped && strings.TrimSpace(line[:s.Offset]) != ""; inText && s.Form != FormRecovered && s.Form != FormStack {
		s.Soft = true
	}
	return s, true
}

// weakForm grades the word "panic" or "fatal" at line[at:] in a line that is no start by the table.
func weakForm(line string, at int) Form {
	word := line[at:min(len(line), at+len("panic"))]
	isPanic := strings.EqualFold(word, "panic")
	if !isPanic && !strings.EqualFold(word, "fatal") {
		return FormNone
	}
	before, after := line[:at], line[at+len(word):]
	alone := (before == "" || before[at-1] <= ' ' || before[at-1] == '[') && after != "" && (after[0] <= ' ' || after[0] == ']')
	// zap's console format may have the level in lower case, between tabs or the spaces that replaced them.
	column := strings.HasPrefix(after, "\t") || strings.HasPrefix(after, "  ")
	switch level := alone && (isUpper(word[1]) || column) || strings.HasSuffix(before, "level="); {
	case level && isPanic:
		return FormRecovered
	case level:
		return FormLogFatal
	case isPanic && speaksOfPanic(line, at):
		return FormMention
	default:
		return FormNone
	}
}

func always(string) bool { return true }

func isRuntimePanic(message string) bool { return isKnownMessage(message, runtimePanics) }
func isRuntimeFatal(message string) bool { return isKnownMessage(message, runtimeFatals) }

func isKnownMessage(message string, known []string) bool {
	for _, text := range known {
		if rest, ok := strings.CutPrefix(message, text); ok {
			return strings.HasSuffix(text, " ") || endsPhrase(rest)
		}
	}
	return false
}

func isStackLimit(message string) bool {
	_, rest, ok := strings.Cut(message, "-byte limit")
	return ok && endsPhrase(rest)
}
