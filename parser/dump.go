package parser

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// Kind says what made a program print a dump.
type Kind string

// The kinds of dump.
const (
	Panic               = Kind(traceback.Panic)          // a panic that nothing recovered
	FatalError          = Kind(traceback.FatalError)     // the runtime gave up: "fatal error: ..."
	FatalSignal         = Kind(traceback.FatalSignal)    // a fatal signal or a Windows exception
	TestTimeout         = Kind(traceback.TestTimeout)    // go test's -timeout expired
	LogFatal            = Kind(traceback.LogFatal)       // a logger's Fatal
	RecoveredPanic      = Kind(traceback.RecoveredPanic) // a panic that was caught and logged
	DataRace            = Kind(traceback.DataRace)       // a report of the race detector
	StackDump           = Kind(traceback.StackDump)      // stacks printed on request, or a dump whose start is lost
	Exit           Kind = "exit"                         // a death that printed no stack; a Parser never returns it
)

// Fatal reports whether a process that prints this kind of dump has died.
func (k Kind) Fatal() bool { return k == Exit || traceback.Kind(k).Fatal() }

// Limits bounds the memory that one dump may take. A zero field means its default.
type Limits struct {
	// Groups is the number of distinct stacks to keep: 10,000. Their frames may take 4 KiB a group
	// on average. Goroutines with further stacks are only counted.
	Groups int
	// Frames is the number of frames to keep of one stack: 256.
	Frames int
	// Goroutines is the number of goroutines to list in all [Group.Goroutines] together: 1,000,000.
	Goroutines int
}

// A Dump is what one crash printed. A dump that was cut off holds what was there.
type Dump struct {
	Kind Kind
	// Reason says in one sentence why the lines were read as this kind. It is for people, and its wording may change.
	Reason string
	// Message is the panic's value, the fatal error, the signal line or the log message.
	// Nested panics stand on lines of their own, oldest first, without "[recovered]" marks.
	Message string

	Signal    Signal          // zero if no signal is named
	Registers []Register      // of the first thread that printed them
	Tests     []string        // the tests that were running at a time-out
	TestTimes []time.Duration // how long each of them had run; -1 if that is unreadable
	Accesses  []Access        // of a race report: the current access, then the previous one

	// Package is the import path of the package that "go test" was testing, and Test the test that
	// failed, with its subtests. Each is empty if the dump does not show it.
	Package, Test string

	// System is the stack of a thread outside any goroutine: "runtime stack:" or goroutine 0.
	System Stack
	// First is the first other stack, as a group of one. It failed, except after SIGQUIT, a
	// deadlock or a time-out. A stack without a header has frames and a Count of 0.
	// First is zero for a race report and for a profile at debug=1.
	First Group
	// Groups folds goroutines with equal state, frames and creator, largest group first.
	Groups []Group

	// Count is the number of distinct goroutines. Goroutine 0, ancestors and repeats do not count.
	Count int
	// States counts goroutines by state. It is empty for a profile at debug=1, which has none.
	States map[string]int
	// MaxWait is the longest wait of any goroutine.
	MaxWait time.Duration
	// Truncated reports that [Limits] left frames or groups out. Count is exact all the same.
	Truncated bool
}

// A Group is a set of goroutines in the same state with the same stack.
type Group struct {
	Stack
	// State is the runtime's text without wait time, labels, "(scan)", "(leaked)" and "(durable)".
	State  string
	Leaked bool // the runtime's leak profile marked them

	Count            int
	MinWait, MaxWait time.Duration
	// Goroutines lists the members in the order printed, as far as [Limits] allows.
	Goroutines []Goroutine
	// Details has more on the first of them: up to 32, or 1,024 that wait for a lock, and fewer
	// once a dump's details take 2 MiB.
	Details []Detail
	// Labels counts the members that carry each pprof label, for the first 16 labels. It is nil without any.
	Labels map[Label]int
}

// A Label is a pprof label.
type Label struct{ Key, Value string }

// A Goroutine is what sets one member of a [Group] apart from the others.
type Goroutine struct {
	ID     uint64
	Wait   time.Duration // a lower bound in whole minutes; 0 proves nothing
	Locked bool          // to its thread
	Parent uint64        // the goroutine that started it; 0 if that is not printed, as before Go 1.21
	// Awaits is the address of the Mutex, RWMutex, WaitGroup, Cond or channel that it waits for,
	// or 0 if the dump does not show it for certain.
	Awaits uint64
}

// A Detail is the part of a goroutine that is too large to keep for all of them.
type Detail struct {
	Goroutine
	Labels map[string]string // its pprof labels; nil if none are printed
	// Args has the arguments of each of the group's frames as printed, such as "0xc000012345, {0x1?, 0x2}".
	// A word that ends in "?" may be stale.
	Args []string
}

// A Stack is a list of calls, innermost first.
type Stack struct {
	Frames  []Frame
	Elided  bool  // the runtime left frames out
	Creator Frame // the go statement; zero if none is printed
}

// A Frame is one call, spelled as printed. Function is empty in a stack of positions only,
// and File is empty where the position is lost.
type Frame struct {
	Function string
	File     string
	Line     int
	C        bool // not Go code
}

// A Signal is the signal or Windows exception behind a dump.
type Signal struct {
	Name     string // "SIGSEGV", or a number as printed: "0xc0000005"
	Code     int64
	PC       uint64
	Addr     uint64 // the faulting address, if HasAddr
	HasAddr  bool
	External bool // it arrived while C code ran
}

// A Register is a CPU register's value when a signal arrived.
type Register struct {
	Name  string
	Value uint64
}

// An Access is one side of a data race.
type Access struct {
	Stack     // Creator is the innermost frame of the goroutine's "created at" section
	Write     bool
	Addr      uint64
	Goroutine uint64 // in the race detector's own numbering; 0 for the main goroutine
}
