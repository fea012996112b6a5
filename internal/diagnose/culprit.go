package diagnose

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// failedStack returns the stack that is to blame, from the point of failure outwards.
func failedStack(d *parser.Dump, cause Cause) parser.Stack {
	if cause == Deadlock || cause == Sigquit {
		return parser.Stack{}
	}
	stack := d.First.Stack
	switch d.Kind {
	case parser.Panic, parser.RecoveredPanic:
		stack.Frames = belowPanic(stack.Frames)
	case parser.LogFatal:
	case parser.FatalError:
		// A thread that failed outside any goroutine is followed by goroutine 1, whatever that does.
		if len(d.System.Frames) > 0 && !onThread(d.First.State) {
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

// belowPanic drops the lowest panic frame and the deferred calls that ran on top of it.
func belowPanic(frames []parser.Frame) []parser.Frame {
	for i, f := range slices.Backward(frames) {
		if isPanic(f) {
			return frames[i+1:]
		}
	}
	// With base names only, a lower panic.go is more likely the program's own.
	return frames[slices.IndexFunc(frames, func(f parser.Frame) bool { return f.Function == "" && f.File == "panic.go" })+1:]
}

// belowRelays drops the libraries on top of a stack that only hand a failure on, if a caller is left.
func belowRelays(frames []parser.Frame) []parser.Frame {
	caller := slices.IndexFunc(frames, func(f parser.Frame) bool { return isApplication(f) && !isRelay(f) })
	if caller < 0 || !slices.ContainsFunc(frames[:caller], isApplication) {
		return frames
	}
	return frames[caller:]
}

// belowLogger drops the inside of a logger that no table lists: the frames of its own package
// above its Fatal or Panic.
func belowLogger(frames []parser.Frame) []parser.Frame {
	inside := ""
	for i, f := range frames {
		pkg, name := splitFunction(f.Function)
		switch {
		case pkg == inside && pkg != "main" && isLoggerExit(pkg, name):
			return frames[i+1:]
		case !isApplication(f):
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
		if slices.ContainsFunc(a.Frames, isApplication) {
			return a.Stack
		}
	}
	return parser.Stack{}
}

// idleThread holds the functions in which a thread with no goroutine waits for work.
var idleThread = setOf([]string{
	"runtime.findRunnable", "runtime.findrunnable", "runtime.schedule", "runtime.stopm",
	"runtime.stoplockedm", "runtime.sysmon", "runtime.templateThread", "runtime.notesleep",
})

// cgoCalls are the functions through which a goroutine enters C code.
var cgoCalls = setOf([]string{"runtime.cgocall", "runtime.cgocall_errno", "runtime.asmcgocall"})

// signalSenders are the functions with which a goroutine signals its own process.
var signalSenders = setOf([]string{
	"syscall.Kill", "syscall.Tgkill", "golang.org/x/sys/unix.Kill", "golang.org/x/sys/unix.Tgkill",
})

// raisedSignal reports whether the first goroutine brought the signal about. One that another
// process sends, such as a watchdog's SIGABRT, lands on any thread.
func raisedSignal(d *parser.Dump) bool {
	switch {
	case d.Signal.External:
		return true
	case !onThread(d.First.State) || calls(d.System.Frames, idleThread):
		return false
	case calls(d.First.Frames, cgoCalls) || calls(d.First.Frames, signalSenders):
		return true
	default:
		return d.Signal.Name != "SIGABRT" && d.First.State != "syscall"
	}
}

func calls(frames []parser.Frame, functions map[string]bool) bool {
	return slices.ContainsFunc(frames, func(f parser.Frame) bool { return functions[f.Function] })
}

// modules are the import path prefixes of the user's own code.
type modules []string

// top returns the innermost frame of the user's own code, or else of any application code.
func (m modules) top(frames []parser.Frame) parser.Frame {
	var first parser.Frame
	for _, f := range frames {
		if !isApplication(f) {
			continue
		}
		if len(m) == 0 || m.own(f) {
			return f
		}
		if first == (parser.Frame{}) {
			first = f
		}
	}
	return first
}

func (m modules) own(f parser.Frame) bool {
	pkg, _ := splitFunction(f.Function)
	if pkg == "main" {
		return true
	}
	pkg = strings.ReplaceAll(strings.TrimSuffix(pkg, "_test"), "%2e", ".")
	return slices.ContainsFunc(m, func(prefix string) bool {
		prefix = strings.TrimSuffix(strings.TrimSuffix(prefix, "..."), "/")
		return prefix != "" && (within(pkg, prefix) || mayBeShort(pkg) && fileInPackage(f.File, prefix))
	})
}
