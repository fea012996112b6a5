package parser

import (
	"maps"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A waitCall is a function in which a goroutine waits for the object that is its first argument.
type waitCall struct {
	// semaphore is how far into the object lies the word that the runtime's calls above it are
	// given. The call itself is often inlined, or its argument stale.
	semaphore uint64
	lock      bool
}

// waitCalls are named without "internal/", where Go 1.24 moved the mutex.
var waitCalls = map[string]waitCall{
	"sync.(*Mutex).lockSlow": {semaphore: 4, lock: true},
	"sync.(*Mutex).Lock":     {semaphore: 4, lock: true},
	"sync.(*RWMutex).Lock":   {semaphore: 8, lock: true},
	"sync.(*RWMutex).RLock":  {semaphore: 12, lock: true},
	"sync.(*WaitGroup).Wait": {semaphore: 8},
	"sync.(*Cond).Wait":      {semaphore: 16},
	"runtime.chansend":       {},
	"runtime.chanrecv":       {},
}

// An awaited says which arguments of a stack hold the address that its goroutines wait for.
type awaited struct {
	waitCall
	// The depths of the call and of the innermost one that is given the semaphore; 0 for none.
	callDepth, semaphoreDepth int
}

func awaitedAt(calls []*node) awaited {
	var a awaited
	for _, call := range calls {
		name := strings.TrimPrefix(call.frame.Function, "internal/")
		if known, ok := waitCalls[name]; ok {
			a.waitCall, a.callDepth = known, call.depth
			return a
		}
		switch {
		case name == "runtime.semacquire1", name == "sync.runtime_notifyListWait", strings.HasPrefix(name, "sync.runtime_Semacquire"):
			if a.semaphoreDepth == 0 {
				a.semaphoreDepth = call.depth
			}
		case !strings.HasPrefix(name, "runtime."):
			return awaited{}
		}
	}
	return awaited{}
}

// address returns what the goroutine with these arguments waits for, or 0.
func (a awaited) address(args []string) uint64 {
	if object := firstPointer(args, a.callDepth); object != 0 {
		return object
	}
	if semaphore := firstPointer(args, a.semaphoreDepth); semaphore != 0 {
		return semaphore - a.semaphore
	}
	return 0
}

// firstPointer returns the first argument of the call at a depth, if it is a sure address.
func firstPointer(args []string, depth int) uint64 {
	const firstPage = 4096
	if depth == 0 {
		return 0
	}
	word, rest, ok := traceback.CutHex(args[depth-1])
	if !ok || word < firstPage || strings.HasPrefix(rest, "?") {
		return 0
	}
	return word
}

// Bounds on Group.Details. A deadlock may be between any two of a lock's waiters, so they get more.
const (
	maxDetails     = 32
	maxLockDetails = 1024
	maxDetailed    = 2 << 20 // bytes in a dump
	maxArgs        = 320     // ten words with all their braces
)

// hasRoomForDetail saves half of the room for the first of each group: a lock's holder is often
// alone, and may be printed last.
func (g *groupTable) hasRoomForDetail(to *group) bool {
	switch n := len(to.Details); {
	case n == 0:
		return g.detailed < maxDetailed
	case to.awaited.lock:
		return n < maxLockDetails && g.detailed < maxDetailed/2
	default:
		return n < maxDetails && g.detailed < maxDetailed/2
	}
}

// countLabels shares the room for details.
func (g *groupTable) countLabels(to *group, labels string, members int) {
	const maxLabels, labelSize = 16, 64
	for key, value := range traceback.Labels(labels) {
		label := Label{Key: clip(key), Value: clip(value)}
		counted, known := to.Labels[label]
		if !known && (len(to.Labels) >= maxLabels || g.detailed >= maxDetailed) {
			continue
		}
		if !known {
			g.detailed += labelSize + len(label.Key) + len(label.Value)
		}
		if to.Labels == nil {
			to.Labels = map[Label]int{}
		}
		to.Labels[Label{Key: keep(key), Value: keep(value)}] = counted + members // a map keeps the key that it was given last
	}
}

// detailOf copies a goroutine's labels and arguments out of the caller's lines, and estimates their size.
func detailOf(member Goroutine, h *traceback.Header, calls []*node, args []string) (_ Detail, size int) {
	const detailSize, stringSize, labelFactor = 96, 16, 4
	detail := Detail{Goroutine: member, Args: make([]string, len(calls))}
	if h.Labels != "" {
		detail.Labels = maps.Collect(traceback.Labels(strings.Clone(h.Labels)))
	}
	for i, call := range calls {
		if text := args[call.depth-1]; len(text) <= maxArgs {
			detail.Args[i] = text
		}
	}
	// The arguments share one allocation. Join does not copy a single string.
	text := strings.Join(detail.Args, "")
	if len(calls) == 1 {
		text = strings.Clone(text)
	}
	size = detailSize + len(calls)*stringSize + len(text) + len(h.Labels)*labelFactor
	for i, arg := range detail.Args {
		detail.Args[i], text = text[:len(arg)], text[len(arg):]
	}
	return detail, size
}
