package hang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// This file finds who is waited for, where that is no lock's holder. All of it is inference.

// A tier is one reason to think that an actor is waited for.
type tier struct {
	evidence string
	fits     func(*actor) bool
}

// pick returns the most suspect actor of the first tier that has one.
func (gr *graph) pick(t *target, least suspicion, tiers ...tier) claim {
	for _, tr := range tiers {
		var fitting []*actor
		for _, a := range gr.actors {
			if a.target != t && a.inner >= 0 && a.suspicion(t) >= least && tr.fits(a) {
				fitting = append(fitting, a)
			}
		}
		if len(fitting) > 0 {
			return mostSuspect(t, fitting, tr.evidence)
		}
	}
	return claim{}
}

func mostSuspect(t *target, actors []*actor, evidence string) claim {
	c := claim{evidence: evidence, strength: likely}
	worst := slices.MaxFunc(actors, func(a, b *actor) int { return cmp.Compare(a.suspicion(t), b.suspicion(t)) })
	c.actor, c.alike = commonest(slices.DeleteFunc(slices.Clone(actors), func(a *actor) bool { return a.suspicion(t) < worst.suspicion(t) }),
		func(a *actor) *target { return a.target })
	c.amongIdle = slices.ContainsFunc(actors, func(a *actor) bool { return a.target != c.target && a.suspicion(t) <= listens })
	return c
}

// A suspicion ranks the goroutines that could keep another waiting. The one that is different comes first.
type suspicion uint8

const (
	idling      suspicion = iota
	listens               // for a peer that need not speak
	works                 // it runs or sleeps
	waitsInTurn           // for its own workers, or for a reader
	waitsForLock
	isHeldUp // by something outside, or a pool
)

func (a *actor) suspicion(t *target) suspicion {
	switch {
	case a.waits == "", a.wait == onTimer:
		return works
	case t.maxWait >= stuckAfter && a.Wait < stuckAfter && a.ease != idle: // it has moved since
		return works
	case a.ease == idle && a.kind == outside:
		return listens
	case a.ease == idle && a.inner >= 0 && a.wait == onReceive && a.isCallingOut():
		return waitsInTurn
	case a.ease == idle:
		return idling
	case a.kind == aLock:
		return waitsForLock
	case a.kind == aChannel, a.kind == itsWorkers, a.kind == aLeader:
		return waitsInTurn
	default:
		return isHeldUp
	}
}

// isCallingOut reports whether a waits in another object's method, which is not where its own work comes from.
func (a *actor) isCallingOut() bool {
	at, entry := a.traits[a.inner], a.traits[a.entry()]
	return at.owner != "" && entry.owner != "" && at.owner != entry.owner && !at.loops && !a.rests()
}

// A family is the waiters of a target, as far as it matters to who started whom.
type family struct {
	*actor       // the commonest of them
	ids, parents map[uint64]bool
}

func familyOf(t *target) family {
	f := family{ids: map[uint64]bool{}, parents: map[uint64]bool{}}
	f.actor, _ = t.commonestWaiter()
	for _, p := range postsOf(t.waiters) {
		for _, member := range p.Goroutines {
			f.ids[member.ID], f.parents[member.Parent] = true, true
		}
	}
	return f
}

func postsOf(actors []*actor) []*post {
	posts := make([]*post, len(actors))
	for i, a := range actors {
		posts[i] = a.post
	}
	return distinct(posts)
}

// startedIn reports whether frame i of the family started a. A closure that only waits, to close a
// channel then, stands for the function around it. Before Go 1.21 the function alone must do.
func (f family) startedIn(i int, a *actor) bool {
	isKin := a.Parent == 0 || f.ids[a.Parent] || i == f.outer && f.traits[i].Closure && f.parents[a.Parent]
	return isKin && f.traits[i].application && a.starter().enclosing == f.traits[i].enclosing
}

// inObject returns a's outermost frame in the object whose method frame i of the family is, or -1.
func (f family) inObject(i int, a *actor) int {
	ours := f.receiver(i)
	at := -1
	for j := range a.traits {
		if a.traits[j].owner == "" || a.traits[j].owner != f.traits[i].owner {
			continue
		}
		if theirs := a.receiver(j); ours.sure && theirs.sure && ours.value != theirs.value {
			return -1
		}
		at = j
	}
	return at
}

// runsFor reports whether a is a goroutine that the object of the family's frame i has for itself.
func (f family) runsFor(i int, a *actor) bool {
	at := f.inObject(i, a)
	if at < 0 || a.isRequest {
		return false
	}
	owner, starter := f.traits[i].owner, a.starter()
	isConstructor := strings.EqualFold(starter.Declared, "new"+owner[strings.LastIndexByte(owner, '.')+1:])
	// Anyone can start a goroutine in a method. One that waits as the object's callers do is just such a caller.
	isCaller := a.kind == aLock || a.wait == onSend && f.wait == onSend
	isStarted := starter.application && starterName.MatchString(starter.Declared)
	return a.traits[at].loops || starter.owner == owner || isConstructor || at == a.entry() && (isStarted || !isCaller)
}

// worker finds the goroutine that a WaitGroup waits for.
func (gr *graph) worker(t *target) claim {
	f := familyOf(t)
	if f.inner < 0 {
		return claim{}
	}
	c := gr.pick(t, idling, f.workerTiers(t, f.outer)...)
	switch {
	case f.countsItself() && (c.actor == nil || f.stops() && !f.ids[c.Parent] && f.starter().owner != ""):
		return f.itself()
	case c.actor != nil && f.rests() && (c.suspicion(t) <= works && !c.starves() || c.amongIdle && c.ease != never):
		return claim{} // a daemon waits for its loops
	default:
		return c
	}
}

// workerTiers try the frames from the innermost outwards, because a function waits for what it has started itself.
// Its callers also start loops for the background, so there only a goroutine in trouble counts.
func (f family) workerTiers(t *target, last int) []tier {
	const maxFrames = 4
	inTrouble := func(a *actor) bool { return a.suspicion(t) > works || f.timedOut && a.suspicion(t) > idling }
	isChild := func(a *actor) bool { return (f.kind == itsWorkers || f.timedOut) && f.ids[a.Parent] && !a.isRequest }
	var tiers []tier
	for i := f.inner; i <= min(last, f.inner+maxFrames); i++ {
		isNear := func(a *actor) bool {
			return i == f.inner || f.traits[i].name != "main.main" && !f.traits[i].loops || inTrouble(a)
		}
		tiers = append(tiers,
			tier{"the waiting function started it", func(a *actor) bool { return f.startedIn(i, a) && isNear(a) }},
			tier{"the waiting object started it", func(a *actor) bool {
				return f.traits[i].application && (f.kind == itsWorkers || f.stops()) && f.runsFor(i, a) && isNear(a)
			}})
		if i == f.inner { // WaitGroup.Go and errgroup hide the function that called them
			tiers = append(tiers, tier{"the waiter started it", func(a *actor) bool { return isChild(a) && !a.creator.application && !a.traits[a.outer].Closure }})
		}
	}
	return append(tiers, tier{"the waiter started it", func(a *actor) bool { return isChild(a) && (inTrouble(a) || !a.creator.application) }})
}

// countsItself reports whether a waiter is one of its object's own goroutines, and has called the method that waits for those.
func (f family) countsItself() bool {
	at, entry := f.traits[f.inner], f.traits[f.entry()]
	isCalled := at.enclosing != entry.enclosing && at.enclosing != f.starter().enclosing && !at.Closure
	return isCalled && at.owner != "" && f.runsFor(f.inner, f.actor) && !stoppingName.MatchString(entry.Declared) &&
		(f.starter().owner == at.owner || f.stops())
}

func (f family) itself() claim {
	return claim{actor: f.actor, alike: 1, strength: likely, evidence: "it is its object's own goroutine", asWorker: true}
}

// starves reports whether workers all wait for work from one channel. Loops that wait for their tickers each have their own.
func (c claim) starves() bool {
	return c.wait == onReceive && c.kind == aChannel && !c.amongIdle && c.Count > 1 && c.Count < serverPool && c.sharedAddress() != 0
}

// otherEnd finds the goroutine that should receive from a channel, send on it, or signal a Cond.
func (gr *graph) otherEnd(t *target) claim {
	f := familyOf(t)
	switch {
	case f.inner < 0:
		return claim{}
	case f.wait == onSend:
		return gr.reader(t, f)
	case f.isMain() && f.rests() && len(gr.parentsOf("os/signal.loop")) > 1: // it waits for a signal
		return claim{}
	}
	// Any idle loop receives, so such a wait is only followed to a goroutine that is in trouble.
	least, last := waitsInTurn, f.inner
	if f.timedOut || f.stops() || gr.Cause == schema.Deadlock {
		least = idling
	}
	if f.timedOut {
		last = f.outer
	}
	var worker claim
	if !f.rests() || f.wait == onReceive {
		worker = gr.pick(t, least, f.workerTiers(t, last)...)
		worker.asWorker = true
	}
	isCaller := f.isUrgent() || f.inner != f.entry() && !f.traits[f.inner].loops && (f.wait != onSelect || !f.runsFor(f.inner, f.actor))
	loop := gr.pick(t, waitsInTurn, tier{loopOfObject, func(a *actor) bool { return isCaller && f.runsFor(f.inner, a) }})
	switch {
	case worker.actor != nil && worker.suspicion(t) >= waitsInTurn:
		return worker
	case loop.actor != nil:
		return loop
	case f.stops() && f.countsItself() && (worker.actor == nil || f.traits[f.entry()].loops):
		return f.itself()
	default:
		return worker
	}
}

// reader finds the goroutine that should receive what others send. One that idles in its loop
// would have received it, so that is no reader of this channel.
func (gr *graph) reader(t *target, f family) claim {
	isAway := func(a *actor) bool {
		isDeeper := a.inner != a.entry() && a.traits[a.inner].enclosing != a.traits[a.outer].enclosing && !a.traits[a.inner].loops
		return a.suspicion(t) > works || a.kind == outside || a.waits == "" || isDeeper && (a.wait != onSelect || f.inObject(f.inner, a) != a.inner && a.traits[a.inner].owner != f.traits[f.inner].owner)
	}
	isLoop := func(a *actor) bool { return a.inner >= 0 && f.runsFor(f.inner, a) && !a.stops() }
	c := gr.pick(t, idling,
		tier{pastSend, func(a *actor) bool {
			return f.isPast(a) && (a.kind != aChannel && a.kind != itsWorkers || a.place.Function != f.place.Function)
		}},
		tier{loopOfObject, func(a *actor) bool {
			return isLoop(a) && isAway(a) && (a.kind != aLock || a.Count == 1 || a.traits[a.entry()].loops)
		}},
		tier{"it was given the channel", func(a *actor) bool {
			return a.wasGiven(t.address) && isAway(a) && a.kind != itsWorkers && a.place.Function != f.place.Function
		}})
	if c.actor != nil {
		return c
	}
	// The loop may be among the senders on its own channel.
	loops := slices.DeleteFunc(slices.Clone(t.waiters), func(a *actor) bool { return !isLoop(a) || a.inner == a.outer })
	if len(loops) > 0 && len(loops) < len(t.waiters) {
		return mostSuspect(t, loops, loopOfObject)
	}

	isHeldUpToo := func(a *actor) bool { return !a.isRequest && a.suspicion(t) == isHeldUp }
	c = gr.pick(t, waitsInTurn,
		tier{"it is in the same object", func(a *actor) bool { return isHeldUpToo(a) && f.inObject(f.inner, a) >= 0 }},
		tier{"the sender started it", func(a *actor) bool {
			return a.kind != itsWorkers && (f.startedIn(f.inner, a) || f.startedIn(f.outer, a))
		}},
		tier{"one function started both", func(a *actor) bool {
			return isHeldUpToo(a) && f.parents[a.Parent] && a.starter().enclosing == f.starter().enclosing && a.traits[a.entry()].name != f.traits[f.entry()].name
		}},
		tier{"it started the sender", func(a *actor) bool { return a.ID != 0 && f.parents[a.ID] && a.suspicion(t) >= waitsForLock }},
		tier{"it is in the same file, and has waited as long", func(a *actor) bool {
			return isHeldUpToo(a) && a.Frames[a.outer].File == f.place.File && t.waitedLong() && a.Wait >= t.maxWait && !a.isIn([]string{f.traits[f.inner].name})
		}})
	// Such evidence is too weak to close a cycle with the sender's own lock.
	if c.actor != nil && c.kind == aLock {
		if holder := gr.holderOf(c.target); holder.actor != nil && holder.target == t {
			return claim{}
		}
	}
	return c
}

// isPast reports whether a is further down the function in which the family waits.
func (f family) isPast(a *actor) bool {
	return slices.ContainsFunc(a.Frames, func(frame parser.Frame) bool {
		return frame.Function == f.place.Function && frame.Line > f.place.Line
	})
}

func (a *actor) wasGiven(address uint64) bool {
	for i := range a.traits {
		if address != 0 && a.traits[i].application && slices.ContainsFunc(a.arguments(i), func(w word) bool { return w.value == address }) {
			return true
		}
	}
	return false
}

// placeHolder finds the goroutines that have most of a pool's places. They may be among its waiters.
func (gr *graph) placeHolder(t *target) claim {
	f, keepers := familyOf(t), gr.parentsOf(t.kept...)
	var holders []*actor
	evidence := "it is inside the library's call"
	for _, a := range gr.actors {
		switch {
		case a.inner < 0 && a.kind != aBody:
		case a.ID != 0 && keepers[a.ID] > 0:
			holders, evidence = append(holders, a), keptEvidence
		case t.shared && a.target != t && a.isIn(t.inUse):
			holders = append(holders, a)
		case t.shared, f.inner < 0:
		case t.inUse != nil:
			if a.isIn(t.inUse) && (f.ids[a.Parent] || a.Parent == 0 || a.isIn([]string{f.traits[f.inner].name})) {
				holders = append(holders, a)
			}
		case a.target != t && (f.isPast(a) || f.startedIn(f.inner, a)), a.target == t && a.isIn([]string{f.traits[f.inner].name}) && f.isPast(a):
			holders, evidence = append(holders, a), "it is past the same call, or was started there"
		}
	}
	if len(holders) == 0 {
		return claim{}
	}
	return mostSuspect(t, holders, evidence)
}

// The evidence that changes a sentence.
const (
	keptEvidence = "it has a transaction or rows open"
	pastSend     = "it is past the same send, as in a semaphore"
	loopOfObject = "it is the loop of the same object"
)
