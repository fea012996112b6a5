package hang

import (
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A wait is what a goroutine waits for, in words that complete "waits ...". Unlike a state, it
// is the same in every release.
type wait string

const (
	notWaiting    wait = ""
	onMutex       wait = "for a mutex"
	onWaitGroup   wait = "for a WaitGroup"
	onCond        wait = "on a condition variable"
	onSemaphore   wait = "on a semaphore"
	onSend        wait = "to send on a channel"
	onReceive     wait = "to receive from a channel"
	onNilChannel  wait = "on a nil channel"
	onSelect      wait = "in a select"
	onEmptySelect wait = "in an empty select"
	onIO          wait = "for I/O"
	onTimer       wait = "for a sleep to end"
	onCollector   wait = "for the garbage collector"
	onRuntime     wait = "on the runtime"
)

// states leaves out those in which a goroutine waits on the runtime.
var states = map[string]wait{
	"running":   notWaiting,
	"runnable":  notWaiting,
	"syscall":   notWaiting,
	"copystack": notWaiting,
	"preempted": notWaiting,
	"idle":      notWaiting,
	"dead":      notWaiting,
	"???":       notWaiting,

	"sync.Mutex.Lock":         onMutex,
	"sync.RWMutex.Lock":       onMutex,
	"sync.RWMutex.RLock":      onMutex,
	"sync.WaitGroup.Wait":     onWaitGroup,
	"sync.Cond.Wait":          onCond,
	"semacquire":              onSemaphore,
	"chan send":               onSend,
	"chan send (synctest)":    onSend,
	"chan receive":            onReceive,
	"chan receive (synctest)": onReceive,
	"chan send (nil chan)":    onNilChannel,
	"chan receive (nil chan)": onNilChannel,
	"select":                  onSelect,
	"select (synctest)":       onSelect,
	"select (no cases)":       onEmptySelect,
	"GC assist wait":          onCollector,
	"GC assist marking":       onCollector,
	"wait for GC cycle":       onCollector,
	"IO wait":                 onIO,
	"sleep":                   onTimer,
}

// waitCalls tell apart what old releases all call "semacquire", and what a profile gives no state.
var waitCalls = []struct {
	function string
	wait     wait
}{
	{"sync.(*Cond).Wait", onCond},
	{"sync.(*WaitGroup).Wait", onWaitGroup},
	{"sync.(*Mutex).Lock", onMutex},
	{"sync.(*RWMutex).Lock", onMutex},
	{"sync.(*RWMutex).RLock", onMutex},
	{"internal/poll.runtime_pollWait", onIO},
}

func waitIn(state string) wait {
	w, listed := states[state]
	if !listed && schema.KnownState(state) {
		return onRuntime
	}
	return w
}

func waitOf(g *parser.Group) wait {
	w := waitIn(g.State)
	if w != onSemaphore && g.State != "" {
		return w
	}
	for _, f := range g.Frames {
		for _, call := range waitCalls {
			if symbol.SameButFirst(f.Function, call.function) {
				return call.wait
			}
		}
		if !symbol.IsStandard(f) {
			break
		}
	}
	// The runtime's own semaphores, such as the collector's, are not taken through package sync.
	if w == onSemaphore && len(g.Frames) > 0 && !slices.ContainsFunc(g.Frames, func(f parser.Frame) bool { return strings.Contains(f.Function, "_Semacquire") }) {
		return onCollector
	}
	return w
}

// OnThread reports whether a goroutine in this state can be the one that a thread was running.
// A stack without a header has no state.
func OnThread(state string) bool {
	w := waitIn(state)
	return state != "runnable" && (w == notWaiting || (w == onRuntime || w == onCollector) && !strings.Contains(state, "wait"))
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
	pause := firstWord(args[i]).value
	return pause > 0 && pause < uint64(briefSleep)
}
