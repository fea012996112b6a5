package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// A Start is a line with which a dump may begin.
type Start struct {
	Form    Form
	Message string
	// Offset and End bound the start's own words in the line. End is 0 where they run on as free text.
	Offset, End int
	// Soft says that such lines are common in ordinary logs, so that one does not end an open dump.
	Soft bool

	standing standing
	claim    claim
	byLevel  bool          // it is no more than a logger's record
	level    logline.Level // of that record
}

// Wrapped reports whether nothing but a platform's prefix stands before Offset.
func (s *Start) Wrapped() bool { return s.standing == ownLine }

// Logged returns the start that a logger's record stands for, by its level.
func Logged(said logline.Said) Start {
	s := Start{Form: FormRecord, Message: said.Text, Soft: true, standing: behindWords, byLevel: true, level: said.Level}
	switch said.Level {
	case logline.LevelFatal:
		s.Form = FormLogFatal
	case logline.LevelPanic:
		s.Form = FormRecovered
	default:
	}
	return s
}

// Reported is Logged for a line of which [ReportsPanic] is true.
func Reported(said logline.Said) Start {
	s := Logged(said)
	s.claim = reported
	return s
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
	{text: "http: panic serving ", form: FormRecovered, read: afterPeer},
	{text: "http2: panic serving ", form: FormRecovered, read: afterPeer},
	{text: "Observed a panic", form: FormRecovered, read: observed},
	{text: "panic recovered:", form: FormRecovered, read: ginRecovery},
	{text: "[PANICKED] Test Panicked", form: FormRecovered},
	{text: "exception recovered: ", form: FormRecovered},
	{text: panicHeader, form: FormRecovered, read: wordsBefore},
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
	{text: "found unexpected goroutines:", form: FormLeaks, read: fixedText},
	{text: "POTENTIAL DEADLOCK:", form: FormLocks, read: wholeText},
	{text: "==ERROR: AddressSanitizer: ", form: FormSanitizer, read: sanitizer},
	{text: "WARNING: DATA RACE", form: FormRace, read: fixedText},
	{text: raceRule, form: FormRule, read: ruleLine},
	{text: "goroutine profile: total ", form: FormProfile, read: endsInNumber},
	{text: "goroutineleak profile: total ", form: FormProfile, read: endsInNumber},
	// These have no fixed text to hold an anchor, and begin at the one that their shape has.
	{text: "SIG", form: FormSignal, read: signalName},
	{text: "Signal ", form: FormSignal, read: endsInNumber},
	{text: "F", form: FormLogFatal, read: klogFatal, sure: always},
	{text: headerWord, form: FormStack, read: bareHeader},
}

// runtimePanics and runtimeFatals are the messages that only Go prints. A message that ends in
// a space or in "0x" may go on in any way.
var (
	runtimePanics = []string{
		"runtime error: invalid memory address or nil pointer dereference",
		"runtime error: index out of range",
		"runtime error: slice bounds out of range",
		"runtime error: integer divide by zero",
		"runtime error: integer overflow",
		"runtime error: negative shift amount",
		"runtime error: floating point error",
		"runtime error at 0x", // TinyGo's
		"runtime error: makeslice: ", "runtime error: growslice: ", "runtime error: unsafe.Slice: ", "runtime error: unsafe.String: ",
		"runtime error: hash of unhashable type ", "runtime error: comparing uncomparable type ",
		"runtime error: cannot convert slice ", "runtime error: cgo ", "runtime error: range function ",
		"assignment to entry in nil map",
		"send on closed channel", "close of closed channel", "close of nil channel",
		"interface conversion: ",
		"makechan: size out of range", "hash of unhashable type: ",
		"panic called with nil argument", "runtime error: panic called with nil argument", // the second since Go 1.27
		"sync: negative WaitGroup counter",
		testTimeout,
	}
	runtimeFatals = []string{
		"concurrent map writes", "concurrent map read and map write", "concurrent map iteration and map write",
		"concurrent map clone and map write", "small map with no empty slot (concurrent map writes?)",
		"all goroutines are asleep - deadlock!", "no goroutines (main called runtime.Goexit) - deadlock!",
		"sync: unlock of unlocked mutex", "sync: Unlock of unlocked RWMutex", "sync: RUnlock of unlocked RWMutex",
		"sync: WaitGroup.Add called from multiple synctest bubbles", "sync: WaitGroup.Add called from inside and outside synctest bubble",
		"go of nil func value",
		"runtime: out of memory", "runtime: cannot allocate memory",
		"unexpected signal during runtime execution",
	}
)

// anchorOffsets has, for each row of starts, where the first anchor stands in its text.
var anchorOffsets = findAnchors()

func findAnchors() []int {
	offsets := make([]int, len(starts))
	for i, row := range starts {
		offsets[i] = max(0, scan.Index(row.text))
	}
	return offsets
}

// FindStart looks for a start anywhere in line. A logger's level is one only if the tables have none.
func FindStart(line string) (Start, bool) {
	var said logline.Said
	offset := 0
	for at := range scan.All(line) {
		if s, ok := startAt(line, at); ok {
			return s, true
		}
		if said.Level == logline.LevelNone {
			said.Level, offset = deadlyLevel(line, at), at
		}
	}
	if said.Level == logline.LevelNone {
		return Start{}, false
	}
	said.Text = logline.ReadHeader(line).Text
	s := Logged(said)
	s.Offset = offset
	return s, true
}

func startAt(line string, anchor int) (Start, bool) {
	for i := range starts {
		if at := anchor - anchorOffsets[i]; at >= 0 && line[at] == starts[i].text[0] {
			if s, ok := starts[i].match(line, at); ok {
				return s, true
			}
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
	switch before := line[:s.Offset]; {
	case s.Form == FormRecovered:
	case logline.IsPrefix(before, s.Form == FormLogFatal):
		s.standing = ownLine
	case strings.TrimSpace(before) != "" && s.Form != FormStack && s.Form != FormLeaks:
		s.standing, s.Soft = behindWords, true
	}
	if s.Wrapped() && row.sure != nil && row.sure(s.Message) {
		s.claim = certain
	}
	return s, true
}

func always(string) bool { return true }

func isRuntimePanic(message string) bool { return isKnownMessage(message, runtimePanics) }
func isRuntimeFatal(message string) bool { return isKnownMessage(message, runtimeFatals) }

func isKnownMessage(message string, known []string) bool {
	for _, text := range known {
		if rest, ok := strings.CutPrefix(message, text); ok {
			return strings.HasSuffix(text, " ") || strings.HasSuffix(text, "0x") || endsPhrase(rest)
		}
	}
	return false
}

func isStackLimit(message string) bool {
	_, rest, ok := strings.Cut(message, "-byte limit")
	return ok && endsPhrase(rest)
}
