package parser

import (
	"github.com/otel-gocrash/gocrash/internal/dump"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// Kind says what made a program print a dump. Its method Fatal reports whether the process has died.
type Kind = traceback.Kind

// The kinds of dump.
const (
	Panic          = traceback.Panic          // a panic that nothing recovered
	FatalError     = traceback.FatalError     // the runtime gave up: "fatal error: ..."
	FatalSignal    = traceback.FatalSignal    // a fatal signal or a Windows exception
	TestTimeout    = traceback.TestTimeout    // go test's -timeout expired
	LogFatal       = traceback.LogFatal       // a logger's Fatal
	RecoveredPanic = traceback.RecoveredPanic // a panic that was caught and logged
	DataRace       = traceback.DataRace       // a report of the race detector
	StackDump      = traceback.StackDump      // stacks printed on request, or a dump whose start is lost
	Exit           = traceback.Exit           // a death that printed no stack; a Parser never returns it
)

// A Dump is what one crash printed: its Kind and Message, the First stack, all goroutines in Groups,
// and their Count and States. A dump that was cut off holds what was there. See [dump.Dump] for all fields.
type Dump = dump.Dump

// A Group is a set of goroutines in the same State with the same [Stack]. See [dump.Group] for all fields.
type Group = dump.Group

// A Label is the Key and Value of a pprof label.
type Label = dump.Label

// A Goroutine is what sets one member of a [Group] apart from the others: its ID, its Wait, whether
// it is Locked to its thread, its Parent, and the address that it Awaits.
type Goroutine = dump.Goroutine

// A Detail is the part of a [Goroutine] that is too large to keep for all of them: its pprof Labels,
// and the Args of each frame.
type Detail = dump.Detail

// A Stack has Frames, innermost first, and the Creator that started it. Elided says that the runtime left frames out.
type Stack = dump.Stack

// A Frame is one call, spelled as printed: its Function, File and Line, and whether it is in C.
// Function is empty in a stack of positions only, and File is empty where the position is lost.
type Frame = dump.Frame

// A Signal is the signal or Windows exception behind a dump. See [dump.Signal] for its fields.
type Signal = dump.Signal

// A Register is the Name and Value of a CPU register when a signal arrived.
type Register = dump.Register

// An Access is one side of a data race: a [Stack], whether it is a Write, its Addr and its Goroutine.
type Access = dump.Access

// Limits bounds the memory that one dump may take: the Groups to keep (10,000), the Frames of one
// stack (256), and the Goroutines to list (1,000,000). A zero field means its default.
type Limits = dump.Limits
