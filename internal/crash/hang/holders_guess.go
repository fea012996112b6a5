package hang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// lockUsers is what a lock's waiters show of the code that takes it.
type lockUsers struct {
	types    map[string]bool
	files    map[string]bool // where the code that takes it is no method of its object
	inMethod bool            // one asks in a method itself, and not in a closure
	lines    map[string]int  // by function, the first line at which it asks for the lock
}

func usersOf(l *target) lockUsers {
	users := lockUsers{types: map[string]bool{}, files: map[string]bool{}, lines: map[string]int{}}
	for _, a := range l.waiters {
		f := a.asksIn()
		users.lines[f.Function] = min(f.Line, cmp.Or(users.lines[f.Function], f.Line))
		if a.ownerType() != "" {
			users.types[a.ownerType()] = true
			users.inMethod = users.inMethod || !a.traits[a.caller].Closure
		} else if f.File != "" {
			users.files[f.File] = true
		}
	}
	return users
}

// A likeness is what one frame has in common with a lock's users.
type likeness struct {
	inUser, pastLock bool // it is in one's function, and further down
	atLock           bool
	ofType, inFile   bool
	inMethod         bool
}

// compare appends the likeness of each of p's frames.
func (users lockUsers) compare(to []likeness, p *post) []likeness {
	for i, f := range p.Frames {
		line, inUser := users.lines[f.Function]
		to = append(to, likeness{
			inUser: inUser, pastLock: inUser && line < f.Line, atLock: inUser && line == f.Line,
			ofType: users.types[p.traits[i].owner], inFile: users.files[f.File], inMethod: users.inMethod,
		})
	}
	return to
}

// guessClaims infers who may hold a lock from the dump alone. Go records no holder, but a lock is
// mostly taken by the methods of the object that it is a part of.
func (gr *graph) guessClaims(l *target) []claim {
	users := usersOf(l)
	var (
		claims, ofActor []claim
		likes           []likeness
	)
	for n, a := range gr.actors {
		if n == 0 || a.post != gr.actors[n-1].post {
			likes = users.compare(likes[:0], a.post)
		}
		ofActor = ofActor[:0]
		for i, like := range likes {
			if c := guessFrame(l, like, a, i); c.strength != noClaim {
				ofActor = append(ofActor, c)
			}
		}
		// One sure receiver tells which object a run of methods is on.
		exact := slices.ContainsFunc(ofActor, func(c claim) bool { return c.exact })
		for _, c := range ofActor {
			c = weigh(l, c, exact)
			switch {
			case c.strength == noClaim:
			case !l.waitedLong() && c.mayMove():
				return nil
			default:
				claims = append(claims, c)
			}
		}
	}
	return claims
}

// guessFrame returns a claim if a frame is tied to the lock, and may have got past taking it.
func guessFrame(l *target, like likeness, a *actor, i int) claim {
	// A frame that asks for this lock, or for its function's first, does not hold it.
	asks := a.request != noRequest && i == a.caller
	if a.traits[i].Generated || a.request != noRequest && i < a.caller || asks && (a.lock() == l || a.lock() == nil || a.early) {
		return claim{}
	}
	c := claim{actor: a, on: l, frame: i, inUser: like.inUser, pastLock: like.pastLock}
	c.strength, c.exact = tie(l, like, a, i)
	switch {
	case c.strength == noClaim:
		return claim{}
	case l.waiters[0].request == toRunOnce:
		if !a.runsOnce(i) {
			return claim{}
		}
		c.strength, c.pastLock = max(c.strength, likely), like.atLock
	case !c.pastLock:
		c.strength = c.unlessIdle()
	case c.strength == nearby && !(word{value: l.address}).onHeap(): // all callers share a global lock
		c.strength = likely
	}
	return c
}

// unlessIdle returns what is left of a claim if its frame may be a loop that waits for work.
func (c claim) unlessIdle() strength {
	loops := c.traits[c.frame].loops
	innermost := c.inner < 0 || c.inner >= c.frame
	switch {
	case loops && innermost && (c.wait == onSend || c.waits == ""), loops && c.isInCall():
		return min(c.strength, related)
	case loops && (c.lock() == nil || c.frame != c.caller), c.lock() == nil && c.isStalled() && !c.isInCall() && c.idles():
		return noClaim
	default:
		return c.strength
	}
}

// isInCall reports whether a waits in a library's call that should end. The select inside such a call is no idle loop.
func (a *actor) isInCall() bool {
	return a.ease != idle && (a.kind == outside || a.kind == aPlace || a.kind == aLeader)
}

// weigh corrects a claim for what its goroutine waits for. exact is whether any of its frames is on the lock's object.
func weigh(l *target, c claim, exact bool) claim {
	waitsForIt, sameKind := c.lock() == l, c.lock() != nil && c.lock().class == l.class
	recursive := waitsForIt && c.holdsIn().Function == c.asksIn().Function && l.waiters[0].request != toRunOnce
	switch {
	case recursive && !c.exact && c.pastLock && l.waitedLong(): // perhaps on another object, so any other claim is better
		c.strength = nearby
	case waitsForIt && c.strength < likely, !c.exact && (recursive || sameKind && c.asksLikeWaiter()): // it is on another object
		return claim{}
	case c.strength < likely:
	case sameKind && !waitsForIt && !exact:
		c.strength = circular
	case c.pastLock && c.lock() != nil, callsLocked(c.Frames, c.frame):
		c.strength = shown
	case waitsForIt:
		c.strength = circular
	}
	c.exact = exact
	return c
}

// asksLikeWaiter reports whether the frame only asks for its own object's lock, at a line at which others ask for this one.
func (c claim) asksLikeWaiter() bool {
	sameLine := slices.ContainsFunc(c.on.waiters[:min(len(c.on.waiters), maxLocksPerLine)], func(w *actor) bool { return w.asksIn() == c.holdsIn() })
	return sameLine && c.frame == c.caller && !c.asksForArgument()
}

// asksForArgument reports whether a method waits for the lock of an object that it was given, as in
// a.transfer(b). It may then hold its receiver's.
func (a *actor) asksForArgument() bool {
	return a.traits[a.caller].hasReceiver && !a.receiver(a.caller).sure &&
		a.wasGiven(a.caller, 1, func(w word) bool { return w.sure && w.isPointer() && w.value == a.lock().object })
}

// bestFrames keeps one claim for each goroutine. Of equal frames the outermost is the one that
// others call, and so most often the one that takes the lock.
func bestFrames(claims []claim) []claim {
	var best []claim
	for _, c := range claims {
		if len(best) == 0 || best[len(best)-1].actor != c.actor {
			best = append(best, c)
			continue
		}
		inner := &best[len(best)-1]
		switch {
		case c.strength < inner.strength, c.strength == inner.strength && inner.pastLock && !c.pastLock:
		case c.strength == inner.strength && c.strength < shown && !c.pastLock:
			c.orIn = inner.orIn
			if c.orIn.Function == "" && !inner.traits[inner.frame].Closure { // it may be a library's, inlined under the caller's name
				c.orIn = inner.holdsIn()
			}
			*inner = c
		default:
			*inner = c
		}
	}
	return best
}

// tie says how a frame is tied to a lock's object.
func tie(l *target, like likeness, a *actor, i int) (_ strength, exact bool) {
	receiver := a.receiver(i)
	isObject := func(w word) bool { return w.isPointer() && (w.value == l.object || w.value == l.address) }
	switch {
	case isObject(receiver) && (receiver.sure || like.ofType):
		return likely, true
	case !like.ofType && !a.traits[i].application:
		return noClaim, false
	case a.wasGiven(i, 0, isObject):
		if like.inUser && a.lock() != l { // a waiter has the object because it passes it on
			return likely, true
		}
		return related, true
	case like.ofType && !like.inMethod: // a closure's lock is as often its function's own
		return nearby, false
	case like.ofType:
		if receiver.sure && (l.object != 0 || !l.mayLieIn(receiver.value)) && l.isPartOfObject() {
			return noClaim, false
		}
		return likely, false
	case like.inFile:
		return nearby, false
	default:
		return noClaim, false
	}
}

// isPartOfObject reports whether another object of the type has another lock, which is not so for a global one.
func (l *target) isPartOfObject() bool {
	return l.object != 0 && (l.mayLieIn(l.object) || word{value: l.address}.onHeap())
}

// runsOnce reports whether frame i has called Once.Do, and is running its function.
func (p *post) runsOnce(i int) bool {
	inside := false
	for i--; i >= 0 && p.traits[i].lockInternal; i-- {
		inside = inside || isOnce(p.Frames[i])
	}
	return inside && i >= 0
}

// callsLocked knows the habit of naming a function that needs the lock fooLocked.
func callsLocked(frames []parser.Frame, i int) bool {
	return i > 0 && strings.HasSuffix(frames[i-1].Function, "Locked") && !strings.HasSuffix(frames[i].Function, "Locked")
}

// idles reports whether a blocked goroutine waits as it would without the lock: for its next piece
// of work, or for the very goroutines that are stuck.
func (c claim) idles() bool {
	w := c.wait
	switch {
	case w == onSend, w == onNilChannel:
		return false
	case w == onCond: // Wait lets go of the lock of the object that calls it
		return c.strength < likely || c.inner >= 0 && c.traits[c.inner].owner == c.traits[c.frame].owner
	case c.strength < likely:
		return w == onWaitGroup || w == onSelect || w == onEmptySelect || c.isMain() ||
			slices.ContainsFunc(c.on.waiters, func(waiter *actor) bool { return waiter.Parent == c.ID }) || c.inBackground()
	default:
		return w != onWaitGroup && c.inBackground()
	}
}

// inBackground reports whether a frame looks like the loop that an object starts for itself.
func (c claim) inBackground() bool {
	if c.frame != entryOf(c.Group) {
		return false
	}
	atStart := c.Creator.Function != "" && isStarterName(c.creator.Declared)
	ranges := slices.ContainsFunc(c.Frames, func(f parser.Frame) bool { return f.Function == "runtime.chanrecv2" })
	// A select inside the standard library belongs to a call, unless that is known to listen.
	return atStart || ranges || c.wait == onSelect && (c.caller == c.inner || c.kind == outside)
}
