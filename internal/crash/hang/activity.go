package hang

import (
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// where returns a group's innermost application frame, or else the function that it started in.
func (e *examination) where(g *parser.Group) parser.Frame {
	if top := e.modules.Top(g.Frames); top != (parser.Frame{}) {
		return top
	}
	if i := entryOf(g); i >= 0 {
		return g.Frames[i]
	}
	return parser.Frame{Function: "an unknown function"}
}

// entryOf returns the index of the function that a goroutine started in, or -1.
func entryOf(g *parser.Group) int {
	for i, f := range slices.Backward(g.Frames) {
		if f.Function != "runtime.goexit" && !symbol.IsWrapper(f) {
			return i
		}
	}
	return -1
}

func inApplication(g *parser.Group) bool {
	return slices.ContainsFunc(g.Frames, symbol.IsApplication)
}

func isMain(g *parser.Group) bool {
	return len(g.Goroutines) > 0 && g.Goroutines[0].ID == 1
}

// runtimeStarters start the goroutines that every process has, whatever it does.
var runtimeStarters = []string{"runtime.", "os/signal.", "unique."}

// servesRuntime reports whether g is one of the runtime's own workers, with no work of the program's in hand.
func servesRuntime(g *parser.Group) bool {
	starter := g.Creator.Function
	if i := entryOf(g); starter == "" && i >= 0 {
		starter = g.Frames[i].Function
	}
	ours := slices.ContainsFunc(runtimeStarters, func(pkg string) bool { return strings.HasPrefix(starter, pkg) })
	return ours && starter != "runtime.main" && !inApplication(g)
}

// stackWriters are the functions with which a goroutine prints the others.
var stackWriters = symbol.SetOf([]string{
	"runtime.Stack", "runtime/pprof.writeGoroutineStacks", "runtime/pprof.writeRuntimeProfile", "testing.(*M).startAlarm.func1",
})

// tookDump reports whether g runs only because it asked for the dump. Go hides the frame of runtime.Stack,
// but prints its caller first.
func (e *examination) tookDump(g *parser.Group) bool {
	first := &e.dump.First
	if e.dump.Kind != parser.FatalSignal && g.State == "running" && first.State == "running" && slices.Equal(g.Frames, first.Frames) {
		return true
	}
	return symbol.Calls(g.Frames, stackWriters) || symbol.Calls(g.Frames, symbol.SignalSenders)
}

// isBlocked reports whether g waits for something other than the runtime.
func isBlocked(g *parser.Group) bool {
	w := waitOf(g)
	return w != notWaiting && w != onRuntime
}

const stuckAfter = time.Minute

// waitedLong reports whether the dump shows that a wait is no passing one.
func waitedLong(g *parser.Group) bool {
	return g.MaxWait >= stuckAfter || g.Leaked
}

// isBusy reports whether a goroutine is at work in a package in which g waits, and so may be about to end that wait.
func (e *examination) isBusy(g *parser.Group) bool {
	packages := map[string]bool{}
	for _, f := range g.Frames {
		if !isLockInternal(f) {
			packages[symbol.OriginOf(f).Package] = true
		}
		if symbol.IsApplication(f) {
			break
		}
	}
	for i := range e.dump.Groups {
		other := &e.dump.Groups[i]
		frames := other.Frames
		if len(frames) == 0 { // it runs on another thread, and only its creator is printed
			frames = []parser.Frame{other.Creator}
		}
		if e.isAtWork(other) && slices.ContainsFunc(frames, func(f parser.Frame) bool { return f.Function != "" && packages[symbol.OriginOf(f).Package] }) {
			return true
		}
	}
	return false
}

// isAtWork leaves out the goroutine that had the dump taken, which may be main with nothing else to do.
func (e *examination) isAtWork(g *parser.Group) bool {
	return !isBlocked(g) && g.State != "syscall" && !symbol.Calls(g.Frames, sleepCalls) && !e.tookDump(g) && e.where(g).Function != "main.main"
}

var sleepCalls = symbol.SetOf([]string{"time.Sleep"})

// briefSleep is a pause after which a goroutine is taken to go on.
const briefSleep = time.Second

// sleepsBriefly reads the duration of a sleep from a goroutine's arguments.
func sleepsBriefly(frames []parser.Frame, args []string) bool {
	i := slices.IndexFunc(frames, func(f parser.Frame) bool { return sleepCalls[f.Function] })
	if i < 0 || i >= len(args) {
		return false
	}
	pause := splitArguments(args[i])[0].value
	return pause > 0 && pause < uint64(briefSleep)
}
