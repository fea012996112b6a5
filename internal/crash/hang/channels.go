package hang

import "slices"

// sender finds the goroutine that should send on a channel, close it, or signal a Cond.
func (gr *graph) sender(f family) claim {
	worker := gr.finisher(f)
	if worker.actor != nil && f.suspicion(worker.actor) >= waitsInTurn {
		return worker
	}
	isOwnLoop := f.inner == f.entry() || f.traits[f.inner].loops || f.wait == onSelect && f.runsFor(f.inner, f.actor)
	server := gr.pick(f, waitsInTurn,
		tier{isServer, loopOfObject, func(a *actor) bool { return (!isOwnLoop || f.isUrgent()) && f.runsFor(f.inner, a) }},
		tier{isServer, "it is in the same object", func(a *actor) bool { return f.isUrgent() && f.suspicion(a) == heldUp && f.inObject(f.inner, a) >= 0 }})
	switch {
	case server.actor != nil:
		return server
	case f.stops && f.countsItself() && (worker.actor == nil || f.traits[f.entry()].loops):
		return f.itself()
	default:
		return worker
	}
}

// reader finds the goroutine that should receive what others send.
func (gr *graph) reader(f family) claim {
	c := gr.pick(f, idling,
		tier{holdsPlace, "it is past the same send, as in a semaphore", f.holdsPlace},
		tier{isReader, loopOfObject, func(a *actor) bool { return f.hasLoop(a) && f.isAway(a) }},
		tier{isReader, "it was given the channel", f.gaveChannel})
	if c.actor != nil {
		return c
	}
	// The loop may be among the senders on its own channel.
	c = f.mostSuspect(f.target.waiters, tier{isReader, loopOfObject, func(a *actor) bool { return f.hasLoop(a) && a.inner != a.outer }})
	if c.actor != nil && c.alike < f.target.count {
		return c
	}
	return gr.possibleReader(f)
}

// holdsPlace reports whether a has sent on the family's channel, and is not just waiting for its reply.
func (f family) holdsPlace(a *actor) bool {
	return f.isPast(a) && (a.kind != aChannel && a.kind != itsWorkers || a.place.Function != f.place.Function)
}

// hasLoop leaves out the goroutines that an object starts for each client, and that crowd at its lock.
func (f family) hasLoop(a *actor) bool {
	return f.runsFor(f.inner, a) && !a.stops && (a.kind != aLock || a.Count == 1 || a.traits[a.entry()].loops)
}

// isAway reports whether a does anything but idle in its loop, where it would have received what was sent.
func (f family) isAway(a *actor) bool {
	if f.suspicion(a) > works || a.kind == outside || a.waits == "" {
		return true
	}
	at := a.traits[a.inner]
	isDeeper := a.inner != a.entry() && at.enclosing != a.traits[a.outer].enclosing && !at.loops
	return isDeeper && (a.wait != onSelect || at.owner != f.traits[f.inner].owner)
}

func (f family) gaveChannel(a *actor) bool {
	if f.target.address == 0 || a.kind == itsWorkers || a.place.Function == f.place.Function || !f.isAway(a) {
		return false
	}
	for i := range a.traits {
		if a.traits[i].application && a.wasGiven(i, 0, func(w word) bool { return w.value == f.target.address }) {
			return true
		}
	}
	return false
}

// possibleReader goes by weaker signs, and so takes only a goroutine that is in trouble itself.
func (gr *graph) possibleReader(f family) claim {
	isHeldUp := func(a *actor) bool { return !a.isRequest && f.suspicion(a) == heldUp }
	isSibling := func(a *actor) bool { return f.parents.has(a.Parent) && a.starter().enclosing == f.starter().enclosing }
	isAsOld := func(a *actor) bool { return f.target.waitedLong() && a.Wait >= f.target.maxWait }
	c := gr.pick(f, waitsInTurn,
		tier{isReader, "it is in the same object", func(a *actor) bool { return isHeldUp(a) && f.inObject(f.inner, a) >= 0 }},
		tier{isReader, "the sender started it", func(a *actor) bool {
			return a.kind != itsWorkers && (f.startedIn(f.inner, a) || f.startedIn(f.outer, a))
		}},
		tier{isReader, "one function started both", func(a *actor) bool { return isHeldUp(a) && isSibling(a) && !f.callsSame(a) }},
		tier{isReader, "it started the sender", func(a *actor) bool { return a.ID != 0 && f.parents.has(a.ID) && f.suspicion(a) >= waitsForLock }},
		tier{isReader, "it is in the same file, and has waited as long", func(a *actor) bool {
			return isHeldUp(a) && isAsOld(a) && a.Frames[a.outer].File == f.place.File && !f.callsSame(a)
		}})
	if c.actor != nil && gr.waitsForLockOf(c.actor, f.target) { // such signs are too weak to close a cycle
		return claim{}
	}
	return c
}

func (gr *graph) waitsForLockOf(a *actor, t *target) bool {
	return a.lock() != nil && slices.Contains(t.waiters, gr.holderOf(a.target).actor)
}

// pipeReader finds the goroutine that should read an io.Pipe, which is mostly its writer's parent or child.
func (gr *graph) pipeReader(f family) claim {
	return gr.pick(f, waitsForLock, tier{isReader, "one of them started the other", func(a *actor) bool {
		return a.ID != 0 && (f.parents.has(a.ID) || f.ids.has(a.Parent)) && !a.isIn(pipeWrites)
	}})
}
