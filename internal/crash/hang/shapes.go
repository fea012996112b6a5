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

// shapes say when a story shows each finding that is not about a lock's holder.
var shapes = []struct {
	kind  schema.FindingKind
	shown func(*story) bool
}{
	{schema.WaitCycle, func(s *story) bool { return s.alarms && s.cycle != nil && !s.isLockCycle() }},
	{schema.Exhausted, func(s *story) bool {
		return s.isDry(s.end) || s.has(func(k claim) bool { return s.isDry(k.on) || s.alarms && k.role == holdsPlace })
	}},
	{schema.BlockedWorker, func(s *story) bool {
		return s.alarms && s.cycle == nil && s.has(func(k claim) bool { return k.role != holdsLock && k.role != holdsPlace })
	}},
	{schema.NoAnswer, func(s *story) bool { return s.alarms && s.endsIn(outside) && (s.isOver || s.root().Wait >= stuckAfter) }},
	{schema.UnclosedBody, func(s *story) bool {
		return s.lasts && s.endsIn(aBody) && (s.end.count >= minBodies || len(s.links) > 0)
	}},
}

// judge gives a story its findings, and reports whether it is worth telling.
func (s *story) judge() bool {
	holder := s.blockedHolder()
	if s.isLockCycle() && s.isSureCycle() {
		s.kinds = append(s.kinds, schema.LockCycle)
	}
	if holder != nil && s.isStuckHolder(*holder) {
		s.kinds = append(s.kinds, schema.BlockedHolder)
	}
	if s.exits != nil {
		s.kinds = append(s.kinds, schema.AbandonedLock)
	}
	s.isOver = s.Cause == schema.Deadlock || s.start().waiters[0].timedOut
	isSure := len(s.kinds) > 0 || s.isOver && !s.isAtWork()
	s.lasts = isSure || s.isOver || s.root().Wait >= stuckAfter || s.root().cannotMove || s.presses()
	s.alarms = isSure || s.lasts && s.cannotBeMeant()
	for _, shape := range shapes {
		if shape.shown(s) {
			s.kinds, s.lasts = append(s.kinds, shape.kind), true
		}
	}
	return len(s.kinds) > 0 || !s.Failed && (s.isOver || s.isNotable())
}

func (s *story) has(test func(claim) bool) bool { return slices.ContainsFunc(s.links, test) }

func (s *story) endsIn(k kind) bool { return s.end != nil && s.end.kind == k }

func (s *story) isLockCycle() bool {
	return s.cycle != nil && !slices.ContainsFunc(s.cycle, func(k claim) bool { return k.role != holdsLock })
}

// isAtWork reports whether the root runs, sleeps, or helps a collection along.
func (s *story) isAtWork() bool {
	if s.end == nil {
		return false
	}
	w := s.root().wait
	return s.end.waits == "" || w == onTimer || w == onCollector && len(s.links) > 0 && !s.end.waitedLong()
}

// isDry reports whether t is a pool that has long had no place. A job's limit is meant to hold it back while its workers work.
func (s *story) isDry(t *target) bool {
	return t != nil && t.kind == aPlace && (t.waitedLong() || s.isOver) && (!s.isAtWork() || t.waiters[0].isRequest || t.shared)
}

// presses reports whether somebody has long been in a wait in which no program idles, or which should have been short.
func (s *story) presses() bool {
	return s.has(func(k claim) bool {
		return k.on.waitedLong() && (k.on.ease == never && k.on.kind != aPlace || k.on.waiters[0].isUrgent() && k.on.ease != idle)
	})
}

// cannotBeMeant reports whether a wait that has lasted cannot be the program's design.
func (s *story) cannotBeMeant() bool {
	root := s.root()
	switch {
	case s.cycle != nil, root.ease == never:
		return true
	case s.isAtWork(): // a job may be long, but the reader of a channel should come back
		return s.has(func(k claim) bool { return k.on.waitedLong() && k.on.ease == never && k.role != holdsPlace })
	case root.ease == idle && len(s.links) == 0:
		return root.hasClient && root.waits == readsNetwork
	case root.ease == idle:
		return s.presses() || s.start().waiters[0].stops
	default:
		return root.isRequest || root.isMain() || root.isUrgent() || s.presses() || s.has(claim.expectsEnd)
	}
}

// expectsEnd is false for a long poll, or a child that is meant to last, which run in the background and among idle loops.
func (k claim) expectsEnd() bool {
	waiter := k.on.waiters[0]
	return waiter.isRequest || !k.amongIdle && (k.on.kind == itsWorkers || !waiter.rests() || waiter.isMain())
}

// isNotable reports whether a story that is no finding still says more than "no pattern stands out".
func (s *story) isNotable() bool {
	root, holder := s.root(), s.blockedHolder()
	switch {
	case s.isLockCycle():
		return false
	case holder != nil:
		return holder.isStalled() && holder.strength >= likely
	case s.cycle != nil:
		return true
	case s.isAtWork():
		return s.start().waitedLong() && len(s.links) > 0
	case len(s.links) > 0:
		return s.lasts || root.kind != aLock && (root.ease != idle || root.kind == outside || s.start().waiters[0].isMain())
	case root.kind == aBody:
		return s.end.count >= contendedMin
	case s.lasts, root.isMain() && root.kind != aLock && !root.rests():
		return root.shouldNotLast()
	case root.wait == onCollector:
		return s.end.count >= contendedMin && s.end.count*pileupShare >= s.dump.Count
	default:
		return root.isInOpenCall()
	}
}

func (p *post) shouldNotLast() bool {
	isInJob := !p.rests() && (p.ease == doubtful || p.isMain() && p.wait != onSelect)
	return isInJob || p.isRequest || p.stops || p.ease == never || p.ease == doubtful && p.kind == outside
}

// isInOpenCall reports whether p waits for a pool or a peer. A write to a file is over too soon to count.
func (p *post) isInOpenCall() bool {
	isBriefWrite := p.State == "syscall" && p.isIn(writes)
	return p.kind == aPlace || p.kind == outside && !isBriefWrite && (p.ease != idle || p.hasClient)
}

func (s *story) isSureCycle() bool {
	weakest := slices.MinFunc(s.cycle, func(a, b claim) int { return cmp.Compare(a.strength, b.strength) })
	if weakest.strength == proven || slices.ContainsFunc(s.cycle, func(k claim) bool { return k.on.waitedLong() }) {
		return true
	}
	return !s.hasUnseen() && (weakest.strength >= likely || !s.isBusy(weakest.post))
}

// isStuckHolder tells a holder that is stuck from one that the dump may have caught in a short wait.
func (gr *graph) isStuckHolder(k claim) bool {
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
	exits := gr.source.Exits(*l.name(), l.writer != nil)
	if len(exits) == 0 {
		return nil
	}
	// With no return to point at, all rests on the holder's absence. A signal's dump ends in registers unless it was cut.
	wasCut := gr.dump.Kind == parser.FatalSignal && len(gr.dump.Registers) == 0
	if !exits[0].isReturn() && (wasCut || !l.waitedLong() && gr.isBusy(l.waiters[0].post)) {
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
		for i, like := range users.compare(nil, a.post) {
			if s, _ := tie(l, like, a, i); s > nearby || s == nearby && like.inUser || unlockCalls[a.Frames[i].Function] {
				return true
			}
		}
		return false
	})
}
