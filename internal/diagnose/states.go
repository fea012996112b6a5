package diagnose

import (
	"slices"
	"strings"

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
	onRuntime     wait = "on the runtime"
)

// states holds every state that a Go release prints.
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
	"IO wait":                 onIO,
	"sleep":                   onTimer,

	"cleanup wait":              onRuntime,
	"coroutine":                 onRuntime,
	"debug call":                onRuntime,
	"dumping heap":              onRuntime,
	"finalizer wait":            onRuntime,
	"flushing proc caches":      onRuntime,
	"force gc (idle)":           onRuntime,
	"garbage collection":        onRuntime,
	"garbage collection scan":   onRuntime,
	"GC assist marking":         onRuntime,
	"GC assist wait":            onRuntime,
	"GC mark termination":       onRuntime,
	"GC scavenge wait":          onRuntime,
	"GC sweep wait":             onRuntime,
	"GC weak to strong wait":    onRuntime,
	"GC worker (active)":        onRuntime,
	"GC worker (idle)":          onRuntime,
	"GOMAXPROCS updater (idle)": onRuntime,
	"leaked":                    onRuntime,
	"page trace flush":          onRuntime,
	"panicwait":                 onRuntime,
	"stopping the world":        onRuntime,
	"synctest.Run":              onRuntime,
	"synctest.Wait":             onRuntime,
	"timer goroutine (idle)":    onRuntime,
	"trace goroutine status":    onRuntime,
	"trace proc status":         onRuntime,
	"trace reader (blocked)":    onRuntime,
	"wait for GC cycle":         onRuntime,
	"waiting":                   onRuntime,
	"waiting for cgo callback":  onRuntime,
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

// KnownState reports whether some Go release prints state. Only such a state is safe as a metric label.
func KnownState(state string) bool {
	_, ok := states[state]
	return ok
}

func waitOf(g *parser.Group) wait {
	w := states[g.State]
	if w != onSemaphore && g.State != "" {
		return w
	}
	for _, f := range g.Frames {
		for _, call := range waitCalls {
			if sameButFirst(f.Function, call.function) {
				return call.wait
			}
		}
		if !isStandard(f) {
			break
		}
	}
	// The runtime's own semaphores, such as the collector's, are not taken through package sync.
	if w == onSemaphore && len(g.Frames) > 0 && !slices.ContainsFunc(g.Frames, func(f parser.Frame) bool { return strings.Contains(f.Function, "_Semacquire") }) {
		return onRuntime
	}
	return w
}

// onThread reports whether a goroutine in this state can be the one that a thread was running.
// A stack without a header has no state.
func onThread(state string) bool {
	w := states[state]
	return state != "runnable" && (w == notWaiting || w == onRuntime && !strings.Contains(state, "wait"))
}
