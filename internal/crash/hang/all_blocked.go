package hang

import (
	"fmt"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// allBlocked finds a deadlock that the runtime missed, as it does in a process that listens for
// signals, has a timer or links C code. A dump does not show whether a receive or a select waits
// for a timer, so someone must be in a wait that is not how a program idles.
func (e *examination) allBlocked() []Finding {
	groups := e.standstill()
	if len(groups) == 0 {
		return nil
	}
	stuck := slices.DeleteFunc(slices.Clone(groups), func(g *parser.Group) bool { return !e.cannotIdle(g, groups) })
	if len(stuck) == 0 || slices.ContainsFunc(groups, e.mayWakeSoon) {
		return nil
	}
	p := Finding{Kind: schema.AllBlocked, Groups: bySuspicion(groups), Sentence: "None of the program's goroutines can run: " + e.whoWaits(groups) + "."}
	// Those that wait for a WaitGroup or a lock wait for the others.
	isVictim := func(g *parser.Group) bool { return waitOf(g) == onWaitGroup || waitOf(g) == onMutex }
	if blockers := slices.DeleteFunc(slices.Clone(stuck), isVictim); len(blockers) > 0 {
		stuck = blockers
	}
	for _, g := range stuck {
		p.Blamed = append(p.Blamed, g.Stack)
	}
	return []Finding{p}
}

// standstill returns the program's goroutines if each waits for another, or seems to.
func (e *examination) standstill() []*parser.Group {
	d := e.dump
	if !e.takenFromOutside() || d.Truncated {
		return nil
	}
	var groups []*parser.Group
	hasMain := false
	for i := range d.Groups {
		g := &d.Groups[i]
		switch w := waitOf(g); {
		case servesRuntime(g), e.tookDump(g) && !isMain(g):
		case !isBlocked(g), w == onIO, w == onTimer:
			return nil
		default:
			groups, hasMain = append(groups, g), hasMain || isMain(g)
		}
	}
	if !hasMain { // the dump is only a part
		return nil
	}
	return groups
}

// takenFromOutside reports whether the dump shows a process as it stood, with no goroutine that failed.
func (e *examination) takenFromOutside() bool {
	switch e.dump.Kind {
	case parser.StackDump:
		return true
	case parser.FatalSignal:
		return e.cause == schema.Sigquit || e.cause == schema.Sigabrt && !e.failed
	default:
		return false
	}
}

// suspicious is the least suspicion of a wait that is not how a program idles.
const suspicious = 2

func suspicion(g *parser.Group) int {
	switch w := waitOf(g); {
	case !inApplication(g):
		return 0
	case w == onSend, w == onNilChannel:
		return suspicious + 1
	case w == onMutex:
		return suspicious
	default:
		return 1
	}
}

// serverPool is the size from which idle workers are taken for a server's, and not for those of a job that has ended.
const serverPool = 16

// cannotIdle reports whether g waits for something that another goroutine owes it.
func (e *examination) cannotIdle(g *parser.Group, all []*parser.Group) bool {
	switch waitOf(g) {
	case onSend, onMutex, onNilChannel, onSemaphore:
		return true
	case onWaitGroup: // a server may wait for its pool in this way until it is stopped
		return !slices.ContainsFunc(all, func(other *parser.Group) bool {
			return other.Count >= serverPool && e.isPool(&crowd{count: other.Count, groups: []*parser.Group{other}})
		})
	case onCond:
		return isMain(g)
	case onReceive, onSelect:
		return isMain(g) && !slices.ContainsFunc(all, func(other *parser.Group) bool {
			reading := e.read(other)
			return !reading.Known || reading.Waker != OnlyGoroutines
		})
	default:
		return false
	}
}

// mayWakeSoon reports whether g may well wait for a timer. Without the source that is so for a
// select, except main's, which is where a program waits for the signal to stop.
func (e *examination) mayWakeSoon(g *parser.Group) bool {
	w := waitOf(g)
	if w != onSelect && w != onReceive || g.MinWait >= stuckAfter {
		return false
	}
	if reading := e.read(g); reading.Known {
		return reading.Waker == Timer && !isMain(g)
	}
	return w == onSelect && !isMain(g)
}

func bySuspicion(groups []*parser.Group) []*parser.Group {
	return slices.SortedStableFunc(slices.Values(groups), func(a, b *parser.Group) int { return suspicion(b) - suspicion(a) })
}

func (e *examination) whoWaits(groups []*parser.Group) string {
	var places []string
	counts := map[string]int{}
	for _, g := range bySuspicion(groups) {
		at := fmt.Sprintf("%s in %s", waitOf(g), symbol.Located(e.where(g)))
		if counts[at] == 0 {
			places = append(places, at)
		}
		counts[at] += g.Count
	}
	for i, at := range places {
		places[i] = english.Count(counts[at], "waits", "wait") + " " + at
	}
	return english.List(places, "; ")
}
