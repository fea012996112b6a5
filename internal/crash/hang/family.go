package hang

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// This file has what it takes to infer who is waited for, where that is no lock's holder.

// A family is the waiters of a target. Its methods say how another actor is related to them.
type family struct {
	*actor       // the commonest of them
	ids, parents idSet
}

// An idSet is sorted. Goroutines are mostly printed in order, so that costs less than a map.
type idSet []uint64

func (s idSet) has(id uint64) bool {
	_, found := slices.BinarySearch(s, id)
	return found
}

func familyOf(t *target) family {
	f := family{actor: t.commonestWaiter()}
	for _, p := range postsOf(t.waiters) {
		f.ids = slices.Grow(f.ids, len(p.Goroutines))
		for _, member := range p.Goroutines {
			f.ids = append(f.ids, member.ID)
			if len(f.parents) == 0 || f.parents[len(f.parents)-1] != member.Parent {
				f.parents = append(f.parents, member.Parent)
			}
		}
	}
	slices.Sort(f.ids)
	slices.Sort(f.parents)
	return f
}

func postsOf(actors []*actor) []*post {
	posts := make([]*post, len(actors))
	for i, a := range actors {
		posts[i] = a.post
	}
	return distinct(slices.Compact(posts))
}

// A tier is one reason to think that an actor is waited for.
type tier struct {
	role     role
	evidence string
	fits     func(*actor) bool
}

// The evidence that is needed in several places.
const (
	insideLibrary = "it is inside the library's call"
	keptEvidence  = "it has a transaction or rows open"
	loopOfObject  = "it is the loop of the same object"
)

// pick returns the most suspect actor of the first tier that has one.
func (gr *graph) pick(f family, least suspicion, tiers ...tier) claim {
	others := filter(gr.actors, func(a *actor) bool { return a.target != f.target && a.inner >= 0 && f.suspicion(a) >= least })
	for _, tr := range tiers {
		if c := f.mostSuspect(others, tr); c.actor != nil {
			return c
		}
	}
	return claim{}
}

func (f family) mostSuspect(actors []*actor, tr tier) claim {
	var fitting []*actor
	worst := idling
	for _, a := range actors {
		if tr.fits(a) {
			fitting, worst = append(fitting, a), max(worst, f.suspicion(a))
		}
	}
	c := claim{on: f.target, role: tr.role, evidence: tr.evidence, strength: likely}
	suspects := filter(fitting, func(a *actor) bool { return f.suspicion(a) == worst })
	c.actor, c.alike = commonest(suspects, func(a *actor) *target { return a.target })
	c.amongIdle = slices.ContainsFunc(fitting, func(a *actor) bool { return a.target != c.target && f.suspicion(a) <= listens })
	return c
}

// A suspicion ranks the goroutines that could keep another waiting. The one that is different comes first.
type suspicion uint8

const (
	idling      suspicion = iota
	listens               // for a peer that need not speak
	works                 // it runs or sleeps, or has moved since the others began to wait
	waitsInTurn           // for another goroutine
	waitsForLock
	heldUp // by something outside, or a pool
)

func (f family) suspicion(a *actor) suspicion {
	hasMoved := a.Wait < stuckAfter && (a.wait == onCollector || f.target.maxWait >= stuckAfter && a.ease != idle)
	switch {
	case a.waits == "", a.wait == onTimer, hasMoved:
		return works
	case a.ease == idle && a.kind == outside:
		return listens
	case a.ease == idle && !a.isCallingOut():
		return idling
	case a.kind == aLock:
		return waitsForLock
	case a.kind == aChannel, a.kind == itsWorkers, a.kind == aLeader:
		return waitsInTurn
	default:
		return heldUp
	}
}

// isCallingOut reports whether a waits to receive in another object's method, which is not where its own work comes from.
func (a *actor) isCallingOut() bool {
	if a.inner < 0 || a.wait != onReceive || a.rests() {
		return false
	}
	at, entry := a.traits[a.inner].owner, a.traits[a.entry()].owner
	return at != "" && entry != "" && at != entry
}

// startedIn reports whether frame i of the family started a. A closure that only waits, to close a
// channel then, stands for the function around it. Before Go 1.21 the function alone must do.
func (f family) startedIn(i int, a *actor) bool {
	isKin := a.Parent == 0 || f.ids.has(a.Parent) || i == f.outer && f.traits[i].Closure && f.parents.has(a.Parent)
	return isKin && f.traits[i].application && a.starter().enclosing == f.traits[i].enclosing
}

// inObject returns a's outermost frame in the object whose method frame i of the family is, or -1.
func (f family) inObject(i int, a *actor) int {
	at := -1
	for j := range a.traits {
		if a.traits[j].owner == "" || a.traits[j].owner != f.traits[i].owner {
			continue
		}
		if ours, theirs := f.receiver(i), a.receiver(j); ours.sure && theirs.sure && ours.value != theirs.value {
			return -1
		}
		at = j
	}
	return at
}

// runsFor reports whether a is a goroutine that the object of the family's frame i has for itself.
func (f family) runsFor(i int, a *actor) bool {
	at := f.inObject(i, a)
	if at < 0 || a.isRequest || a.inner < 0 {
		return false
	}
	owner, starter := f.traits[i].owner, a.starter()
	isConstructor := strings.EqualFold(starter.Declared, "new"+owner[strings.LastIndexByte(owner, '.')+1:])
	if a.traits[at].loops || starter.owner == owner || isConstructor {
		return true
	}
	// Anyone can start a goroutine in a method. One that waits as the object's callers do is just such a caller.
	isCaller := a.kind == aLock || a.kind == aLeader || a.wait == onSend && f.wait == onSend
	return at == a.entry() && (!isCaller || starter.application && isStarterName(starter.Declared))
}

// isPast reports whether a is further down the function in which the family waits.
func (f family) isPast(a *actor) bool {
	return slices.ContainsFunc(a.Frames, func(frame parser.Frame) bool { return frame.Function == f.place.Function && frame.Line > f.place.Line })
}

// callsSame reports whether a is in the function in which the family waits.
func (f family) callsSame(a *actor) bool {
	return slices.ContainsFunc(a.traits, func(t traits) bool { return t.name == f.traits[f.inner].name })
}
