// Package cause tells what kind of fault a dump shows.
package cause

import (
	"go/token"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Rule gives the cause of a message that holds its text.
type Rule struct {
	Text      string
	Cause     schema.CauseKind
	errorType string
	Deed      string // completes "FUNCTION ..."; empty where the message says it all
}

const runtimeError = "runtime.Error"

// In each table the first match wins.
var (
	panicCauses = []Rule{
		{"nil pointer dereference", schema.NilDereference, runtimeError, ""},
		{" called using nil *", schema.NilDereference, runtimeError, ""},
		{"runtime error: index out of range", schema.IndexOutOfRange, runtimeError, "used an index that is out of range"},
		{"slice bounds out of range", schema.SliceBounds, runtimeError, "sliced beyond the bounds"},
		{"index out of range", schema.IndexOutOfRange, "", "used an index that is out of range"},
		{"assignment to entry in nil map", schema.NilMapWrite, runtimeError, "wrote to a map that was never made"},
		{"interface conversion: ", schema.TypeAssertion, "*runtime.TypeAssertionError", "asserted a type that the value does not have"},
		{"integer divide by zero", schema.DivideByZero, runtimeError, "divided an integer by zero"},
		{"send on closed channel", schema.ChannelMisuse, runtimeError, "sent on a channel that was closed"},
		{"close of closed channel", schema.ChannelMisuse, runtimeError, "closed a channel that was closed already"},
		{"close of nil channel", schema.ChannelMisuse, runtimeError, "closed a channel that was never made"},
		{"sync: negative WaitGroup counter", schema.SyncMisuse, "", "took a WaitGroup's counter below zero"},
		{"sync: WaitGroup ", schema.SyncMisuse, "", "used a WaitGroup again while a Wait was in progress"},
		{"sync: unlock of unlocked", schema.SyncMisuse, "", "unlocked a mutex that was not locked"}, // a panic before Go 1.8
		{"hash of unhashable type", schema.UnhashableType, runtimeError, "used a map key of a type that cannot be hashed"},
		{"comparing uncomparable type", schema.UnhashableType, runtimeError, "compared values of a type that cannot be compared"},
		{"makeslice: ", schema.InvalidSize, runtimeError, "asked for a slice of a negative or impossible size"},
		{"growslice: ", schema.InvalidSize, runtimeError, "grew a slice to an impossible size"},
		{"makechan: ", schema.InvalidSize, runtimeError, "asked for a channel of a negative or impossible size"},
		{"panic called with nil argument", schema.NilPanic, "*runtime.PanicNilError", "called panic with nil"},
		{"deadlock: all goroutines in bubble", schema.Deadlock, "", ""},
		{"deadlock: main bubble goroutine", schema.Deadlock, "", ""},

		// TinyGo's words, where they differ.
		{"runtime error: slice out of range", schema.SliceBounds, runtimeError, "sliced beyond the bounds"},
		{"runtime error: type assert failed", schema.TypeAssertion, runtimeError, "asserted a type that the value does not have"},
		{"runtime error: divide by zero", schema.DivideByZero, runtimeError, "divided an integer by zero"},
		{"runtime error: comparing un-comparable type", schema.UnhashableType, runtimeError, "compared values of a type that cannot be compared"},
		{"runtime error: new channel is too big", schema.InvalidSize, runtimeError, "asked for a channel of a negative or impossible size"},
		{"runtime error: out of memory", schema.OutOfMemory, runtimeError, askedForMemory},
		{"runtime error: goroutine stack overflow", schema.StackOverflow, runtimeError, "outgrew the stack limit"},
		{"runtime error: deadlocked: ", schema.Deadlock, runtimeError, ""},

		{"runtime error: ", schema.RuntimeError, runtimeError, ""},
	}

	fatalCauses = []Rule{
		{"concurrent map ", schema.ConcurrentMapAccess, "", "used a map while another goroutine was writing to it"},
		{"- deadlock!", schema.Deadlock, "", ""},
		{"stack overflow", schema.StackOverflow, "", "outgrew the stack limit"},
		{"out of memory", schema.OutOfMemory, "", askedForMemory},
		{"cannot allocate memory", schema.OutOfMemory, "", askedForMemory},
		{"failed to reserve ", schema.OutOfMemory, "", askedForMemory},
		{"cannot map pages in arena", schema.OutOfMemory, "", askedForMemory},
		{"thread exhaustion", schema.ThreadExhaustion, "", ""},
		{"newosproc", schema.ThreadExhaustion, "", ""},
		{"unlock of unlocked ", schema.SyncMisuse, "", "unlocked a mutex that was not locked"},
		{"Unlock of unlocked ", schema.SyncMisuse, "", "unlocked a mutex that was not locked"},
		{"RUnlock of unlocked ", schema.SyncMisuse, "", "unlocked a mutex that was not locked"},
		{"sync: ", schema.SyncMisuse, "", ""},
		{"go of nil func value", schema.NilDereference, "", "started a goroutine on a nil function"},
		{"found pointer to free object", schema.MemoryCorruption, "", ""},
		{"found bad pointer in Go heap", schema.MemoryCorruption, "", ""},
		{"invalid pointer found on stack", schema.MemoryCorruption, "", ""},
		{"sweep increased allocation count", schema.MemoryCorruption, "", ""},
		{"unknown caller pc", schema.MemoryCorruption, "", ""},
		{"checkptr: ", schema.MemoryCorruption, "", "made an invalid unsafe pointer"},
		{"AddressSanitizer: SEGV", schema.MemoryFault, "", ""},
		{"AddressSanitizer: ", schema.MemoryCorruption, "", "made an invalid use of memory"},
		{"unexpected signal during runtime execution", schema.MemoryFault, "", ""},
	}

	// These match the signal's name, or the code of a Windows exception.
	signalCauses = []Rule{
		{"SIGQUIT", schema.Sigquit, "", ""},
		{"SIGABRT", schema.Sigabrt, "", ""},
		{"SIGSEGV", schema.MemoryFault, "", ""},
		{"SIGBUS", schema.MemoryFault, "", ""},
		{"SIGILL", schema.IllegalInstruction, "", ""},
		{"0xc0000005", schema.MemoryFault, "", ""},
		{"0xc0000006", schema.MemoryFault, "", ""},
		{"0xc000001d", schema.IllegalInstruction, "", ""},
		{"0xc0000094", schema.DivideByZero, "", ""},
		{"0xc00000fd", schema.StackOverflow, "", ""},
		{"0xc0000374", schema.MemoryCorruption, "", ""},
	}

	otherCause = Rule{Cause: schema.Other}
)

// The allocation that fails need not be the one that used the memory up.
const askedForMemory = "was allocating when memory ran out"

// Head returns the start of a message, to bound the work on a huge panic value. Go's own words come early.
func Head(message string) string { return message[:min(len(message), 1024)] }

// Of returns the rule that a dump falls under.
func Of(d *parser.Dump) Rule {
	switch d.Kind {
	case parser.Panic:
		// The oldest panic is the fault, and the one that the culprit raised.
		oldest, _, _ := strings.Cut(d.Message, "\n")
		if oldest == "nil" { // before Go 1.21
			return Rule{Cause: schema.NilPanic, Deed: "called panic with nil"}
		}
		return match(panicCauses, withoutAddress(oldest))
	case parser.RecoveredPanic:
		return match(panicCauses, d.Message)
	case parser.FatalError:
		return fatalCause(d)
	case parser.FatalSignal:
		if strings.Contains(d.Message, "pthread_create failed") { // how a program that is linked with C is refused a thread
			return Rule{Cause: schema.ThreadExhaustion}
		}
		return match(signalCauses, d.Signal.Name)
	case parser.TestTimeout:
		return Rule{Cause: schema.TestTimeout}
	case parser.DataRace:
		return Rule{Cause: schema.DataRace}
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

// fatalCause reads the lines from the last, because a panic's value can stand before the error.
func fatalCause(d *parser.Dump) Rule {
	bySignal := match(signalCauses, d.Signal.Name)
	for _, line := range slices.Backward(strings.Split(d.Message, "\n")) {
		switch rule := match(fatalCauses, line); {
		case line == "fault":
			return Rule{Cause: schema.MemoryFault}
		case rule.Cause == schema.MemoryFault && bySignal != otherCause: // before Go 1.21, any signal in C code was "unexpected"
			return bySignal
		case rule != otherCause:
			return rule
		}
	}
	return otherCause
}

func match(table []Rule, text string) Rule {
	text = Head(text)
	for _, rule := range table {
		if hasPhrase(text, rule.Text) {
			return rule
		}
	}
	return otherCause
}

// hasPhrase reports whether text has phrase, other than from inside a word: "fsync: " has no "sync: ".
func hasPhrase(text, phrase string) bool {
	for from := 0; ; from++ {
		next := strings.Index(text[from:], phrase)
		if next < 0 {
			return false
		}
		from += next
		afterEscape := from >= 2 && text[from-2] == '\\'
		if from == 0 || afterEscape || !ascii.IsLetter(text[from-1]) || !ascii.IsLetter(phrase[0]) {
			return true
		}
	}
}

// ErrorType names the type of a panic's value. Go prints an error or a string without its type.
func ErrorType(d *parser.Dump, rule Rule) string {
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
	if closed && token.IsIdentifier(pkg) && token.IsIdentifier(typ) && isBasicValue(inner) {
		return name
	}
	return ""
}

func isBasicValue(s string) bool {
	quoted := len(s) >= 2 && s[0] == '"' && s[len(s)-1] == '"'
	return quoted || s == "true" || s == "false" || s != "" && strings.Trim(s, "0123456789+-.ei") == ""
}
