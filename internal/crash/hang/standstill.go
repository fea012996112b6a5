package hang

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// allBlocked finds a deadlock that the runtime missed, as it does in a process that listens for
// signals, has a timer or links C code. A dump does not show whether a receive or a select waits
// for a timer, so someone must be in a wait that is not how a program idles.
func (gr *graph) allBlocked() []Finding {
	all, stuck := gr.standstill, filter(gr.standstill, gr.cannotIdle)
	if len(stuck) == 0 || slices.ContainsFunc(all, (*post).mayWakeSoon) {
		return nil
	}
	f := Finding{Kind: schema.AllBlocked, Sentence: noneCanRun + ": " + whoWaits(all) + ".", Groups: groupsOf(worstFirst(all))}
	// Those that wait for a WaitGroup or a lock wait for the others.
	for _, p := range prefer(stuck, func(p *post) bool { return p.wait != onWaitGroup && p.wait != onMutex }) {
		f.Blamed = append(f.Blamed, p.Stack)
	}
	return []Finding{f}
}

const noneCanRun = "None of the program's goroutines can run"

// findStandstill returns the program's goroutines if each waits for another, or seems to.
func (gr *graph) findStandstill() []*post {
	fromOutside := gr.dump.Kind == parser.StackDump || gr.Cause == schema.Sigquit || gr.Cause == schema.Sigabrt && !gr.Failed
	if !fromOutside || gr.dump.Truncated {
		return nil
	}
	var all []*post
	for _, p := range gr.posts {
		switch {
		case p.servesRuntime(), gr.tookDump(p.Group) && !p.isMain():
		case !p.isBlocked(), p.wait == onIO, p.wait == onTimer:
			return nil
		default:
			all = append(all, p)
		}
	}
	if !slices.ContainsFunc(all, (*post).isMain) { // the dump is only a part
		return nil
	}
	return all
}

// serverPool is the size from which idle workers are taken for a server's, and not for those of a job that has ended.
const serverPool = 16

// cannotIdle reports whether p waits for something that another goroutine owes it.
func (gr *graph) cannotIdle(p *post) bool {
	noneHasTimer := func() bool {
		return !slices.ContainsFunc(gr.standstill, func(other *post) bool { return !other.reading.Known || other.reading.Waker != OnlyGoroutines })
	}
	switch p.wait {
	case onWaitGroup: // a daemon waits in this way for its loops, until it is stopped
		idlers := filter(gr.standstill, func(other *post) bool { return other.ease == idle })
		if len(idlers) == 0 {
			return true
		}
		oneChannel := len(idlers) == 1 && idlers[0].wait == onReceive && idlers[0].Goroutines != nil &&
			(idlers[0].Count > 1 && idlers[0].sharedAddress() != 0 || !p.rests() && !waitsAlone(idlers[0].Group))
		return (oneChannel || noneHasTimer()) && !slices.ContainsFunc(idlers, func(other *post) bool { return other.Count >= serverPool })
	case onCond:
		return p.isMain()
	case onReceive, onSelect:
		return p.kind == aPlace || p.isMain() && noneHasTimer()
	default:
		return p.ease == never
	}
}

// mayWakeSoon reports whether p may well wait for a timer. Without the source that is so for a
// select, except main's, which is where a program waits for the signal to stop.
func (p *post) mayWakeSoon() bool {
	switch {
	case p.wait != onSelect && p.wait != onReceive, p.MinWait >= stuckAfter, p.isMain():
		return false
	case p.reading.Known:
		return p.reading.Waker == Timer
	default:
		return p.wait == onSelect
	}
}
