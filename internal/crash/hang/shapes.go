package hang

import (
	"cmp"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// This file decides which findings a story shows. A dump is one instant, and a healthy program
// waits too, so a shape counts only with a sign that it has lasted.

// minBodies is how many open bodies are a leak, and not a slow reader's.
const minBodies = 3

// judge gives a story its findings, and reports whether it is worth telling.
func (gr *graph) judge(s *story) bool {
	start, root := s.start(), s.root()
	isOver := gr.Cause == schema.Deadlock || start.waiters[0].timedOut
	s.lasts = isOver || root.Wait >= stuckAfter || root.Leaked || s.presses()
	add := func(kind schema.FindingKind, shown bool) {
		if shown {
			s.kinds = append(s.kinds, kind)
		}
	}
	has := func(test func(link) bool) bool { return slices.ContainsFunc(s.links, test) }

	holder := s.blockedHolder()
	onlyLocks := s.loop >= 0 && !slices.ContainsFunc(s.cycle(), func(k link) bool { return k.on.kind != aLock })
	add(schema.LockCycle, onlyLocks && gr.isSureCycle(s))
	add(schema.BlockedHolder, holder != nil && gr.isStuckHolder(*holder))
	add(schema.AbandonedLock, s.exits != nil)
	s.lasts = s.lasts || len(s.kinds) > 0

	alarms := s.lasts && (isOver && !s.isAtWork() || len(s.kinds) > 0 || s.alarms())
	isDry := func(t *target) bool { return t != nil && t.kind == aPlace && (t.waitedLong() || isOver) }
	add(schema.WaitCycle, alarms && s.loop >= 0 && !onlyLocks)
	add(schema.Exhausted, isDry(s.end) || has(func(k link) bool { return isDry(k.on) || alarms && k.evidence == pastSend }))
	add(schema.BlockedWorker, alarms && s.loop < 0 && has(func(k link) bool { return k.on.kind != aLock && k.on.kind != aPlace }))
	add(schema.NoAnswer, alarms && s.loop < 0 && s.end.kind == outside && (isOver || root.Wait >= stuckAfter))
	add(schema.UnclosedBody, s.lasts && s.loop < 0 && s.end.kind == aBody && (s.end.count >= minBodies || len(s.links) > 0))
	s.lasts = s.lasts || len(s.kinds) > 0
	return len(s.kinds) > 0 || !gr.Failed && (isOver || s.isNotable() && !onlyLocks)
}

func (s *story) isAtWork() bool { return s.loop < 0 && (s.end.waits == "" || s.root().wait == onTimer) }

// presses reports whether somebody has long been in a wait in which no program idles, or which should have been short.
func (s *story) presses() bool {
	return slices.ContainsFunc(s.links, func(k link) bool {
		return k.on.waitedLong() && (k.on.ease == never && k.on.kind != aPlace || k.on.waiters[0].isUrgent() && k.on.ease != idle)
	})
}

// alarms reports whether a wait that has lasted cannot be the program's design.
func (s *story) alarms() bool {
	root := s.root()
	switch {
	case s.loop >= 0, root.ease == never:
		return true
	case s.isAtWork(): // a job may be long, but the reader of a channel should come back
		return slices.ContainsFunc(s.links, func(k link) bool { return k.on.waitedLong() && k.on.ease == never && k.on.kind != aPlace })
	case root.ease == idle && len(s.links) == 0:
		return root.hasClient && root.kind == outside && root.waits == readsNetwork
	case root.ease == idle:
		return s.presses() || s.start().waiters[0].stops()
	}
	// A long poll, or a child that is meant to last, runs in the background and among idle loops.
	return root.isRequest || root.isMain() || root.isUrgent() || s.presses() || slices.ContainsFunc(s.links, func(k link) bool {
		waiter := k.on.waiters[0]
		return waiter.isRequest || !k.amongIdle && (k.on.kind == itsWorkers || !waiter.rests() || waiter.isMain())
	})
}

// isNotable reports whether a story that is no finding still says more than "no pattern stands out".
func (s *story) isNotable() bool {
	root, holder := s.root(), s.blockedHolder()
	switch {
	case holder != nil:
		return holder.isStalled() && holder.strength >= likely
	case s.isAtWork():
		return s.start().waitedLong() && len(s.links) > 0
	case len(s.links) > 0:
		return s.lasts || root.kind != aLock
	case root.kind == aBody:
		return s.end.count >= contendedMin
	case s.lasts:
		return root.isRequest || root.stops() || root.ease == never || root.kind == outside && root.ease == doubtful || root.ease == doubtful && !root.rests() || root.isMain() && !root.rests() && root.wait != onSelect
	case root.wait == onCollector:
		return s.end.count >= contendedMin
	default:
		isBriefWrite := root.State == "syscall" && root.isIn(writes)
		return root.kind == aPlace || root.kind == outside && !isBriefWrite && (root.ease != idle || root.hasClient)
	}
}

func (gr *graph) isSureCycle(s *story) bool {
	weakest := slices.MinFunc(s.cycle(), func(a, b link) int { return cmp.Compare(a.strength, b.strength) })
	if weakest.strength == proven || slices.ContainsFunc(s.cycle(), func(k link) bool { return k.on.waitedLong() }) {
		return true
	}
	return !gr.hasUnseen() && (weakest.strength >= likely || !gr.isBusy(weakest.post))
}

// isStuckHolder tells a holder that is stuck from one that the dump may have caught in a short wait.
func (gr *graph) isStuckHolder(k link) bool {
	switch {
	case k.on.waitedLong() || k.Wait >= stuckAfter:
		return k.isBlocked() || k.isStalled() || k.strength > nearby
	case !k.isStalled(), k.strength < proven && gr.hasUnseen():
		return false
	default: // where other goroutines show how long they have waited, this wait has only begun
		return !gr.isBusy(k.post) && gr.dump.MaxWait < stuckAfter
	}
}

// exitsOf returns the ways in which a lock that nobody holds was left locked, if the dump can show that.
func (gr *graph) exitsOf(l *target) []Exit {
	showsAll := !gr.dump.Truncated && (gr.dump.Count > 1 || gr.Cause == schema.Deadlock)
	if !showsAll || !l.waitedLong() && (gr.hasUnseen() || gr.isChangingHands(l)) {
		return nil
	}
	exits := gr.Source.Exits(*l.name(), l.writer != nil)
	if len(exits) == 0 {
		return nil
	}
	// With no return to point at, all rests on the holder's absence. A signal's dump ends in registers unless it was cut.
	wasCut := gr.dump.Kind == parser.FatalSignal && len(gr.dump.Registers) == 0
	if exits[0].LeftAt.Line == 0 && (wasCut || !l.waitedLong() && gr.isBusy(l.waiters[0].post)) {
		return nil
	}
	return exits
}

var unlockCalls = symbol.SetOf([]string{"sync.(*Mutex).Unlock", "sync.(*RWMutex).Unlock", "sync.(*RWMutex).RUnlock"})

// isChangingHands reports whether a running goroutine is in code that uses a lock. The line of one
// that is just taking or leaving it does not show whether it has it.
func (gr *graph) isChangingHands(l *target) bool {
	users := usersOf(l)
	return slices.ContainsFunc(gr.actors, func(a *actor) bool {
		if a.isBlocked() {
			return false
		}
		for i, f := range a.Frames {
			_, inUser := users.lines[f.Function]
			if s, _ := tie(l, users, a, i, inUser); s > nearby || s == nearby && inUser || unlockCalls[f.Function] {
				return true
			}
		}
		return false
	})
}
