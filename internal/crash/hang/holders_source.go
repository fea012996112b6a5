package hang

import (
	"cmp"
	"slices"
)

// name returns the lock as the source names it, or nil if that covers none of its waiters.
func (l *target) name() (vague *LockName) {
	for _, a := range l.waiters {
		wants := a.reading.Wants
		if wants != nil && len(wants.Classes) > 0 {
			return wants
		}
		vague = cmp.Or(wants, vague)
	}
	return vague
}

// readHolder joins what the source says each goroutine holds with the lock that others wait for.
func (gr *graph) readHolder(l *target, wanted LockName) verdict {
	shared := l.writer != nil
	var claims []claim
	claimed := false
	for _, a := range gr.actors {
		var best claim
		for i := range a.reading.Holds {
			c := readClaim(l, wanted, a, &a.reading.Holds[i])
			claimed = claimed || c.strength > circular || c.strength != noClaim && a.lock() == nil && (c.strength > nearby || len(c.hold.Classes) == 0 || len(wanted.Classes) == 0)
			// A Locker that is set in several places may be either side of an RWMutex.
			if c.strength > best.strength && (c.hold.Shared == shared || len(c.hold.Classes) > 2) {
				best = c
			}
		}
		if best.strength != noClaim {
			claims = append(claims, best)
		}
	}
	// A doubtful cycle is a worse explanation than a return that is there to see.
	if !claimed && (len(claims) == 0 || slices.ContainsFunc(gr.source.Exits(wanted, shared), Exit.isReturn)) {
		return verdict{unclaimed: true}
	}
	return verdict{claim: gr.choose(l, claims), contested: true}
}

func readClaim(l *target, wanted LockName, a *actor, h *Hold) claim {
	c := claim{actor: a, on: l, frame: h.Frame, hold: h}
	at := a.addressOf(h.LockName)
	c.exact = l.address != 0 && at.value == l.address || slices.ContainsFunc(l.waiters, func(w *actor) bool { return namesSame(a, h.LockName, w) })
	addressesTell := l.address != 0 && at.sure
	switch {
	case addressesTell && at.value != l.address, !addressesTell && !h.MayBe(wanted):
		return claim{}
	case a.lock() == l && h.TakenAt == a.asksIn() && a.reading.Wants != nil && h.Path != a.reading.Wants.Path: // it waits in the first of two calls on one line
		return claim{}
	case c.exact && h.Certain:
		c.strength = proven
	case c.exact:
		c.strength = shown
	case len(h.Classes) == 0 || len(wanted.Classes) == 0, slices.ContainsFunc(l.waiters, func(w *actor) bool { return inOtherObject(a, h.LockName, w) }):
		c.strength = nearby
	case a.lock() != nil && a.lock().class == l.class:
		c.strength = circular
	default:
		c.strength = likely
	}
	return c
}

// addressOf works out where a lock lies from the arguments that lead to it.
func (a *actor) addressOf(n LockName) (at word) {
	for _, anchor := range n.Anchors {
		if w := a.anchored(anchor); anchor.Via == "" && w.isPointer() && !at.sure && (w.sure || at.value == 0) {
			at = word{value: w.value + anchor.Offset, sure: w.sure}
		}
	}
	return at
}

func (a *actor) anchored(anchor Anchor) word {
	for i, w := range wordsOf(a.arguments(anchor.Frame)) {
		if i == anchor.Arg {
			return w
		}
	}
	return word{}
}

// namesSame reports whether the lock that a holds is the one that waiter asks for, because both
// reach it by the same way.
func namesSame(a *actor, held LockName, waiter *actor) bool {
	wanted := waiter.reading.Wants
	samePath := wanted != nil && held.Path != "" && held.Path == wanted.Path && (held.Global || a == waiter)
	return samePath || startsFit(a, held, waiter, func(ours, theirs word) bool {
		return ours.isPointer() && ours.value == theirs.value && (ours.sure || ours.onHeap())
	})
}

// inOtherObject reports whether a reached its lock through another object than waiter does. Two objects
// can still point to one lock.
func inOtherObject(a *actor, held LockName, waiter *actor) bool {
	return startsFit(a, held, waiter, func(ours, theirs word) bool { return ours.sure && theirs.sure && ours.value != theirs.value })
}

// startsFit reports whether a and waiter reach their locks by the same way, from two arguments that fit.
func startsFit(a *actor, held LockName, waiter *actor, fit func(ours, theirs word) bool) bool {
	return waiter.reading.Wants != nil && slices.ContainsFunc(held.Anchors, func(x Anchor) bool {
		return slices.ContainsFunc(waiter.reading.Wants.Anchors, func(y Anchor) bool {
			return x.Via == y.Via && x.Offset == y.Offset && fit(a.anchored(x), waiter.anchored(y))
		})
	})
}
