package diagnose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otel-gocrash/gocrash/parser"
)

// A Cause is a kind of fault. The set is closed, so a cause is safe as a metric label.
type Cause string

// The causes.
const (
	NilDereference      Cause = "nil_dereference"
	IndexOutOfRange     Cause = "index_out_of_range"
	SliceBounds         Cause = "slice_bounds_out_of_range"
	NilMapWrite         Cause = "nil_map_write"
	TypeAssertion       Cause = "type_assertion"
	DivideByZero        Cause = "divide_by_zero"
	ChannelMisuse       Cause = "channel_misuse"
	SyncMisuse          Cause = "sync_misuse"
	UnhashableType      Cause = "unhashable_type"
	InvalidSize         Cause = "invalid_size"
	NilPanic            Cause = "nil_panic"
	RuntimeError        Cause = "runtime_error"
	ConcurrentMapAccess Cause = "concurrent_map_access"
	Deadlock            Cause = "deadlock"
	StackOverflow       Cause = "stack_overflow"
	OutOfMemory         Cause = "out_of_memory"
	OOMKill             Cause = "oom_kill"
	ThreadExhaustion    Cause = "thread_exhaustion"
	MemoryCorruption    Cause = "memory_corruption"
	MemoryFault         Cause = "memory_fault"
	IllegalInstruction  Cause = "illegal_instruction"
	Sigquit             Cause = "sigquit"
	Sigabrt             Cause = "sigabrt"
	TestTimeout         Cause = "test_timeout"
	DataRace            Cause = "data_race"
	Other               Cause = "other"
)

// Causes returns every cause.
func Causes() []Cause {
	var all []Cause
	for _, table := range [][]causeRule{panicCauses, fatalCauses, signalCauses, {timeoutCause, raceCause, oomKillCause, otherCause}} {
		for _, rule := range table {
			if !slices.Contains(all, rule.cause) {
				all = append(all, rule.cause)
			}
		}
	}
	return all
}

// A causeRule gives the cause of a message that holds its text.
type causeRule struct {
	text      string
	cause     Cause
	errorType string
	deed      string // completes "FUNCTION ..."; empty where the message says it all
}

const runtimeError = "runtime.Error"

// In each table the first match wins.
var (
	panicCauses = []causeRule{
		{"nil pointer dereference", NilDereference, runtimeError, ""},
		{" called using nil *", NilDereference, runtimeError, ""},
		{"runtime error: index out of range", IndexOutOfRange, runtimeError, "used an index that is out of range"},
		{"slice bounds out of range", SliceBounds, runtimeError, "sliced beyond the bounds"},
		{"index out of range", IndexOutOfRange, "", "used an index that is out of range"},
		{"assignment to entry in nil map", NilMapWrite, runtimeError, "wrote to a map that was never made"},
		{"interface conversion: ", TypeAssertion, "*runtime.TypeAssertionError", "asserted a type that the value does not have"},
		{"integer divide by zero", DivideByZero, runtimeError, "divided an integer by zero"},
		{"send on closed channel", ChannelMisuse, runtimeError, "sent on a channel that was closed"},
		{"close of closed channel", ChannelMisuse, runtimeError, "closed a channel that was closed already"},
		{"close of nil channel", ChannelMisuse, runtimeError, "closed a channel that was never made"},
		{"sync: negative WaitGroup counter", SyncMisuse, "", "took a WaitGroup's counter below zero"},
		{"sync: WaitGroup ", SyncMisuse, "", "used a WaitGroup again while a Wait was in progress"},
		{"sync: unlock of unlocked", SyncMisuse, "", "unlocked a mutex that was not locked"}, // a panic before Go 1.8
		{"hash of unhashable type", UnhashableType, runtimeError, "used a map key of a type that cannot be hashed"},
		{"comparing uncomparable type", UnhashableType, runtimeError, "compared values of a type that cannot be compared"},
		{"makeslice: ", InvalidSize, runtimeError, "asked for a slice of a negative or impossible size"},
		{"growslice: ", InvalidSize, runtimeError, "grew a slice to an impossible size"},
		{"makechan: ", InvalidSize, runtimeError, "asked for a channel of a negative or impossible size"},
		{"panic called with nil argument", NilPanic, "*runtime.PanicNilError", "called panic with nil"},
		{"deadlock: all goroutines in bubble", Deadlock, "", ""},
		{"deadlock: main bubble goroutine", Deadlock, "", ""},

		// TinyGo's words, where they differ.
		{"runtime error: slice out of range", SliceBounds, runtimeError, "sliced beyond the bounds"},
		{"runtime error: type assert failed", TypeAssertion, runtimeError, "asserted a type that the value does not have"},
		{"runtime error: divide by zero", DivideByZero, runtimeError, "divided an integer by zero"},
		{"runtime error: comparing un-comparable type", UnhashableType, runtimeError, "compared values of a type that cannot be compared"},
		{"runtime error: new channel is too big", InvalidSize, runtimeError, "asked for a channel of a negative or impossible size"},
		{"runtime error: out of memory", OutOfMemory, runtimeError, askedForMemory},
		{"runtime error: goroutine stack overflow", StackOverflow, runtimeError, "outgrew the stack limit"},
		{"runtime error: deadlocked: ", Deadlock, runtimeError, ""},

		{"runtime error: ", RuntimeError, runtimeError, ""},
	}

	fatalCauses = []causeRule{
		{"concurrent map ", ConcurrentMapAccess, "", "used a map while another goroutine was writing to it"},
		{"- deadlock!", Deadlock, "", ""},
		{"stack overflow", StackOverflow, "", "outgrew the stack limit"},
		{"out of memory", OutOfMemory, "", askedForMemory},
		{"cannot allocate memory", OutOfMemory, "", askedForMemory},
		{"failed to reserve ", OutOfMemory, "", askedForMemory},
		{"cannot map pages in arena", OutOfMemory, "", askedForMemory},
		{"thread exhaustion", ThreadExhaustion, "", ""},
		{"newosproc", ThreadExhaustion, "", ""},
		{"unlock of unlocked ", SyncMisuse, "", "unlocked a mutex that was not locked"},
		{"Unlock of unlocked ", SyncMisuse, "", "unlocked a mutex that was not locked"},
		{"RUnlock of unlocked ", SyncMisuse, "", "unlocked a mutex that was not locked"},
		{"sync: ", SyncMisuse, "", ""},
		{"go of nil func value", NilDereference, "", "started a goroutine on a nil function"},
		{"found pointer to free object", MemoryCorruption, "", ""},
		{"found bad pointer in Go heap", MemoryCorruption, "", ""},
		{"invalid pointer found on stack", MemoryCorruption, "", ""},
		{"sweep increased allocation count", MemoryCorruption, "", ""},
		{"unknown caller pc", MemoryCorruption, "", ""},
		{"checkptr: ", MemoryCorruption, "", "made an invalid unsafe pointer"},
		{"unexpected signal during runtime execution", MemoryFault, "", ""},
	}

	// These match the signal's name, or the code of a Windows exception.
	signalCauses = []causeRule{
		{"SIGQUIT", Sigquit, "", ""},
		{"SIGABRT", Sigabrt, "", ""},
		{"SIGSEGV", MemoryFault, "", ""},
		{"SIGBUS", MemoryFault, "", ""},
		{"SIGILL", IllegalInstruction, "", ""},
		{"0xc0000005", MemoryFault, "", ""},
		{"0xc0000006", MemoryFault, "", ""},
		{"0xc000001d", IllegalInstruction, "", ""},
		{"0xc0000094", DivideByZero, "", ""},
		{"0xc00000fd", StackOverflow, "", ""},
		{"0xc0000374", MemoryCorruption, "", ""},
	}

	timeoutCause = causeRule{cause: TestTimeout}
	raceCause    = causeRule{cause: DataRace}
	oomKillCause = causeRule{cause: OOMKill} // of an exit: the kernel's word, which no dump holds
	otherCause   = causeRule{cause: Other}
)

// The allocation that fails need not be the one that used the memory up.
const askedForMemory = "was allocating when memory ran out"

// maxMessageScan bounds the work on a huge panic value. Go's own words come early.
const maxMessageScan = 1024

func causeOf(d *parser.Dump) causeRule {
	switch d.Kind {
	case parser.Panic:
		// The oldest panic is the fault, and the one that the culprit raised.
		oldest, _, _ := strings.Cut(d.Message, "\n")
		if oldest == "nil" { // before Go 1.21
			return causeRule{cause: NilPanic, deed: "called panic with nil"}
		}
		return match(panicCauses, withoutAddress(oldest))
	case parser.RecoveredPanic:
		return match(panicCauses, d.Message)
	case parser.FatalError:
		return fatalCause(d)
	case parser.FatalSignal:
		if ranOutOfThreads(d.Message) {
			return causeRule{cause: ThreadExhaustion}
		}
		return match(signalCauses, d.Signal.Name)
	case parser.TestTimeout:
		return timeoutCause
	case parser.DataRace:
		return raceCause
	default:
		return otherCause
	}
}

// withoutAddress turns TinyGo's "runtime error at 0xa3f1: TEXT" into "runtime error: TEXT".
func withoutAddress(message string) string {
	if rest, ok := strings.CutPrefix(message, "runtime error at 0x"); ok {
		return "runtime error" + strings.TrimLeft(rest, "0123456789abcdef")
	}
	return message
}

// ranOutOfThreads knows the line with which a program that is linked with C aborts. A sandbox that
// forbids the call gives the same line, and there no limit was reached.
func ranOutOfThreads(message string) bool {
	_, reason, failed := strings.Cut(message, "pthread_create failed")
	return failed && !strings.HasPrefix(reason, ": Operation not permitted")
}

// fatalCause reads the lines from the last, because a panic's value can stand before the error.
func fatalCause(d *parser.Dump) causeRule {
	for rest := d.Message; rest != ""; {
		start := strings.LastIndexByte(rest, '\n') + 1
		line := rest[start:]
		if line == "fault" {
			return causeRule{cause: MemoryFault}
		}
		if rule := match(fatalCauses, line); rule.cause == MemoryFault && d.Signal.Name != "" {
			// Before Go 1.21, any signal in C code was "unexpected".
			if bySignal := match(signalCauses, d.Signal.Name); bySignal.cause != Other {
				return bySignal
			}
			return rule
		} else if rule.cause != Other {
			return rule
		}
		rest = rest[:max(start-1, 0)]
	}
	return otherCause
}

func match(table []causeRule, text string) causeRule {
	text = text[:min(len(text), maxMessageScan)]
	for _, rule := range table {
		if hasPhrase(text, rule.text) {
			return rule
		}
	}
	return otherCause
}

// hasPhrase reports whether text has phrase, other than from inside a word: "fsync: " has no "sync: ".
func hasPhrase(text, phrase string) bool {
	isLetter := func(c byte) bool { return unicode.IsLetter(rune(c)) && c < utf8.RuneSelf }
	for from := 0; ; from++ {
		next := strings.Index(text[from:], phrase)
		if next < 0 {
			return false
		}
		from += next
		afterEscape := from >= 2 && text[from-2] == '\\'
		if from == 0 || afterEscape || !isLetter(text[from-1]) || !isLetter(phrase[0]) {
			return true
		}
	}
}

// errorType names the type of a panic's value. Go prints an error or a string without its type.
func errorType(d *parser.Dump, rule causeRule) string {
	if rule.errorType != "" || d.Kind != parser.Panic {
		return rule.errorType
	}
	value, _, _ := strings.Cut(d.Message, "\n")

	// (main.box[int]) 0xc000012345, and in Go 1.12 (main.T) (0x4a1b20,0xc000012345)
	if rest, ok := strings.CutPrefix(value, "("); ok {
		for _, separator := range []string{") 0x", ") (0x"} {
			if name, address, ok := strings.Cut(rest, separator); ok && strings.Trim(address, "0123456789abcdefx,)") == "" {
				return name
			}
		}
		return ""
	}

	// main.code(7), main.reason("text")
	name, inner, _ := strings.Cut(value, "(")
	pkg, typ, _ := strings.Cut(name, ".")
	inner, closed := strings.CutSuffix(inner, ")")
	if closed && isIdentifier(pkg) && isIdentifier(typ) && isBasicValue(inner) {
		return name
	}
	return ""
}

func isBasicValue(s string) bool {
	quoted := len(s) >= 2 && s[0] == '"' && s[len(s)-1] == '"'
	return quoted || s == "true" || s == "false" || s != "" && strings.Trim(s, "0123456789+-.ei") == ""
}
