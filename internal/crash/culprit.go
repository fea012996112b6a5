package crash

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// culpritOf returns the innermost frame that can be to blame. Where a dependency's Must or assertion
// failed for its caller, that is the frame which names the bug.
func culpritOf(frames []parser.Frame, modules symbol.Modules, raised bool) parser.Frame {
	place := modules.Place(frames, raised)
	above := frames[:max(slices.Index(frames, place), 0)]
	if slices.ContainsFunc(above, func(f parser.Frame) bool { return symbol.IsApplication(f) && !modules.Own(f) && symbol.IsHelper(f) }) {
		return place
	}
	return modules.Top(frames)
}

// failedStack returns the stack that is to blame, from the point of failure outwards.
func failedStack(d *parser.Dump, cause schema.CauseKind) parser.Stack {
	if cause == schema.Deadlock || cause == schema.Sigquit {
		return parser.Stack{}
	}
	stack := d.First.Stack
	switch d.Kind {
	case parser.Panic, parser.RecoveredPanic:
		stack.Frames = belowPanic(stack.Frames)
	case parser.LogFatal:
		if isInHandler(d) {
			stack.Frames = belowPanic(stack.Frames)
		}
	case parser.FatalError:
		// A thread that failed outside any goroutine is followed by goroutine 1, whatever that does.
		if len(d.System.Frames) > 0 && !ranOnFailedThread(d) {
			return parser.Stack{}
		}
	case parser.FatalSignal:
		if !raisedSignal(d) {
			return parser.Stack{}
		}
	case parser.DataRace:
		return racingStack(d.Accesses)
	default:
		return parser.Stack{}
	}
	stack.Frames = belowLogger(belowRelays(stack.Frames))
	return stack
}

// isInHandler reports whether a logger's Fatal was called while a panic was under way, which is then to blame.
func isInHandler(d *parser.Dump) bool { return slices.ContainsFunc(d.First.Frames, symbol.IsPanic) }

// belowPanic drops the lowest panic frame and the deferred calls that ran on top of it.
func belowPanic(frames []parser.Frame) []parser.Frame {
	for i, f := range slices.Backward(frames) {
		if symbol.IsPanic(f) {
			return frames[i+1:]
		}
	}
	// With base names only, a lower panic.go is more likely the program's own.
	return frames[slices.IndexFunc(frames, func(f parser.Frame) bool { return f.Function == "" && f.File == "panic.go" })+1:]
}

// belowRelays drops the libraries on top of a stack that only hand a failure on, if a caller is left.
func belowRelays(frames []parser.Frame) []parser.Frame {
	caller := slices.IndexFunc(frames, func(f parser.Frame) bool { return symbol.IsApplication(f) && !symbol.IsRelay(f) })
	if caller < 0 || !slices.ContainsFunc(frames[:caller], symbol.IsApplication) {
		return frames
	}
	return frames[caller:]
}

// belowLogger drops the inside of a logger that no table lists: the frames of its own package
// above its Fatal or Panic.
func belowLogger(frames []parser.Frame) []parser.Frame {
	inside := ""
	for i, f := range frames {
		pkg, name := symbol.Split(f.Function)
		switch {
		case pkg == inside && pkg != "main" && symbol.IsLoggerExit(pkg, name):
			return frames[i+1:]
		case !symbol.IsApplication(f):
		case inside == "":
			inside = pkg
		case pkg != inside:
			return frames
		}
	}
	return frames
}

// racingStack prefers the access that the detector caught, unless it lies wholly in the library.
func racingStack(accesses []parser.Access) parser.Stack {
	for _, a := range accesses {
		if slices.ContainsFunc(a.Frames, symbol.IsApplication) {
			return a.Stack
		}
	}
	return parser.Stack{}
}

// idleThread holds the functions in which a thread with no goroutine waits for work.
var idleThread = symbol.SetOf([]string{
	"runtime.findRunnable", "runtime.findrunnable", "runtime.schedule", "runtime.stopm",
	"runtime.stoplockedm", "runtime.sysmon", "runtime.templateThread", "runtime.notesleep",
})

// cgoCalls are the functions through which a goroutine enters C code.
var cgoCalls = symbol.SetOf([]string{"runtime.cgocall", "runtime.cgocall_errno", "runtime.asmcgocall"})

// raisedSignal reports whether the first goroutine brought the signal about. One that another
// process sends, such as a watchdog's SIGABRT, lands on any thread.
func raisedSignal(d *parser.Dump) bool {
	switch {
	case d.Signal.External:
		return true
	case !ranOnFailedThread(d):
		return false
	default:
		return d.Signal.Name != "SIGABRT" || callsOut(d.First.Frames)
	}
}

// ranOnFailedThread reports whether the first goroutine can be that of the thread which failed.
// One that waits in a plain system call runs no code that could, unless it faulted in the C library, as on macOS.
func ranOnFailedThread(d *parser.Dump) bool {
	faulted := d.Kind == parser.FatalError && d.Signal.Name != ""
	waitsInKernel := d.First.State == "syscall" && !callsOut(d.First.Frames) && !faulted
	return hang.OnThread(d.First.State) && !waitsInKernel && !symbol.Calls(d.System.Frames, idleThread)
}

// callsOut reports whether a goroutine is in C code, or signals its own process.
func callsOut(frames []parser.Frame) bool {
	return symbol.Calls(frames, cgoCalls) || symbol.Calls(frames, symbol.SignalSenders)
}
