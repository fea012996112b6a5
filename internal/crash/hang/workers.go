package hang

import "github.com/otel-gocrash/gocrash/internal/schema"

// worker finds the goroutine that a WaitGroup waits for.
func (gr *graph) worker(f family) claim {
	if f.inUse != nil {
		return gr.pick(f, idling, tier{isWorker, insideLibrary, func(a *actor) bool { return a.isIn(f.inUse) }})
	}
	c := gr.pick(f, idling, f.workerTiers(f.outer)...)
	switch {
	case f.countsItself() && (c.actor == nil || f.stops && !f.ids.has(c.Parent) && f.starter().owner != ""):
		return f.itself()
	case c.actor != nil && f.rests() && (f.suspicion(c.actor) <= works && !c.starves() || c.amongIdle && c.ease != never):
		return claim{} // a daemon waits for its loops
	default:
		return c
	}
}

// workerTiers try the frames from the innermost outwards, because a function waits for what it has started itself.
// Its callers also start loops for the background, so there only a goroutine in trouble counts.
func (f family) workerTiers(last int) []tier {
	const maxFrames = 4
	var tiers []tier
	for i := f.inner; i <= min(last, f.inner+maxFrames); i++ {
		at := f.traits[i]
		isJob, isStop := i == f.inner || !at.loops, i == f.inner || isStoppingName(at.Declared)
		tiers = append(tiers, tier{isWorker, "the waiting function started it", func(a *actor) bool { return f.startedIn(i, a) && (isJob || f.isInTrouble(a)) }})
		if at.application && (f.kind == itsWorkers || f.stops) {
			tiers = append(tiers, tier{isWorker, "the waiting object started it", func(a *actor) bool { return f.runsFor(i, a) && (isStop || f.isInTrouble(a)) }})
		}
	}
	if f.kind != itsWorkers && !f.timedOut && (!f.isRequest || f.wait != onReceive) {
		return tiers
	}
	// WaitGroup.Go and errgroup hide the function that called them.
	return append(tiers, tier{isWorker, "the waiter started it", func(a *actor) bool {
		return f.ids.has(a.Parent) && !a.isRequest && (!a.creator.application || f.isInTrouble(a))
	}})
}

func (f family) isInTrouble(a *actor) bool {
	return f.suspicion(a) > works || f.timedOut && f.suspicion(a) > idling
}

// countsItself reports whether a waiter is one of its object's own goroutines, and has called the method that waits for those.
func (f family) countsItself() bool {
	at, entry := f.traits[f.inner], f.traits[f.entry()]
	isCalled := at.enclosing != entry.enclosing && at.enclosing != f.starter().enclosing && !at.Closure
	isCounted := f.starter().owner == at.owner || f.stops || f.creator.name == "sync.(*WaitGroup).Go"
	return isCalled && isCounted && f.runsFor(f.inner, f.actor) && !isStoppingName(entry.Declared)
}

func (f family) itself() claim {
	return claim{actor: f.actor, on: f.target, role: isWorker, alike: 1, strength: likely, evidence: "it is its object's own goroutine"}
}

// starves reports whether workers all wait for work from one channel. Loops that wait for their tickers each have their own.
func (c claim) starves() bool {
	return c.wait == onReceive && c.kind == aChannel && !c.amongIdle && c.Count > 1 && c.Count < serverPool && c.sharedAddress() != 0
}

// finisher finds the worker that should close a channel, or send its result. Any idle loop receives,
// so such a wait mostly leads only to a goroutine that is in trouble.
func (gr *graph) finisher(f family) claim {
	waitsForSignal := f.isMain() && len(gr.parentsOf("os/signal.loop")) > 1
	switch {
	case f.timedOut:
		return gr.pick(f, idling, f.workerTiers(f.outer)...)
	case f.rests() && (f.wait != onReceive || waitsForSignal):
		return claim{}
	case f.stops, gr.Cause == schema.Deadlock:
		return gr.pick(f, idling, f.workerTiers(f.inner)...)
	default:
		return gr.pick(f, waitsInTurn, f.workerTiers(f.inner)...)
	}
}

// placeHolder finds the goroutines that have most of a pool's places, or that make a shared call. They may be among its waiters.
func (gr *graph) placeHolder(f family) claim {
	tr := tier{holdsPlace, insideLibrary, func(a *actor) bool {
		return a.inner >= 0 && a.isIn(f.inUse) && (f.ids.has(a.Parent) || a.Parent == 0 || f.callsSame(a))
	}}
	keepers := gr.parentsOf(f.kept...)
	isKeeper := func(a *actor) bool { return a.ID != 0 && keepers[a.ID] > 0 }
	switch {
	case f.shared:
		tr.fits = func(a *actor) bool {
			return (a.inner >= 0 || a.kind == aBody) && (isKeeper(a) || a.target != f.target && a.isIn(f.inUse))
		}
	case f.kind == aLeader:
		tr.role = isLeader
	case f.inUse == nil:
		tr.evidence = "it is past the same call, or was started there"
		tr.fits = func(a *actor) bool {
			return a.inner >= 0 && (f.isPast(a) || a.target != f.target && f.startedIn(f.inner, a))
		}
	}
	c := f.mostSuspect(gr.actors, tr)
	if c.actor != nil && isKeeper(c.actor) {
		c.evidence = keptEvidence
	}
	return c
}
