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

// states has a row for each wait, but for that on the runtime, which is in any other state that Go has.
var states = map[wait]struct {
	names []string
	calls []string // they tell apart what old releases all call "semacquire", and what a profile gives no state

	// These hold unless a library explains the wait.
	kind kind
	ease ease
}{
	notWaiting: {names: []string{"running", "runnable", "syscall", "copystack", "preempted", "idle", "dead", "???"}},
	onMutex: {
		names: []string{"sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.RWMutex.RLock"},
		calls: []string{"sync.(*Mutex).Lock", "sync.(*RWMutex).Lock", "sync.(*RWMutex).RLock"},
		kind:  aLock, ease: never,
	},
	onWaitGroup:   {names: []string{"sync.WaitGroup.Wait"}, calls: []string{"sync.(*WaitGroup).Wait"}, kind: itsWorkers, ease: doubtful},
	onCond:        {names: []string{"sync.Cond.Wait"}, calls: []string{"sync.(*Cond).Wait"}, kind: aChannel},
	onSemaphore:   {names: []string{"semacquire"}, ease: never},
	onSend:        {names: []string{"chan send", "chan send (synctest)"}, kind: aChannel, ease: never},
	onReceive:     {names: []string{"chan receive", "chan receive (synctest)"}, kind: aChannel},
	onNilChannel:  {names: []string{"chan send (nil chan)", "chan receive (nil chan)"}, ease: never},
	onSelect:      {names: []string{"select", "select (synctest)"}, kind: aChannel},
	onEmptySelect: {names: []string{"select (no cases)"}},
	onIO:          {names: []string{"IO wait"}, calls: []string{"internal/poll.runtime_pollWait"}},
	onTimer:       {names: []string{"sleep"}},
	onCollector:   {names: []string{"GC assist wait", "GC assist marking", "wait for GC cycle"}, kind: aPlace, ease: never},
}

func (w wait) meaning() meaning {
	return meaning{waits: string(w), kind: states[w].kind, ease: states[w].ease, shared: w == onCollector}
}

func waitIn(state string) wait {
	for w, row := range states {
		if slices.Contains(row.names, state) {
			return w
		}
	}
	if schema.KnownState(state) {
		return onRuntime
	}
	return notWaiting
}

func waitOf(g *parser.Group) wait {
	w := waitIn(g.State)
	if w != onSemaphore && g.State != "" {
		return w
	}
	for _, f := range g.Frames {
		for called, row := range states {
			if slices.ContainsFunc(row.calls, func(call string) bool { return symbol.SameButFirst(f.Function, call) }) {
				return called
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

func isSleep(f parser.Frame) bool { return f.Function == "time.Sleep" }

// briefSleep is a pause after which a goroutine is taken to go on.
const briefSleep = time.Second

// sleepsBriefly reads the duration of a sleep from a goroutine's arguments.
func sleepsBriefly(frames []parser.Frame, args []string) bool {
	i := slices.IndexFunc(frames, isSleep)
	if i < 0 || i >= len(args) {
		return false
	}
	pause := firstWord(args[i]).value
	return pause > 0 && pause < uint64(briefSleep)
}
