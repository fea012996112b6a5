package hang

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// lockUsers is what a lock's waiters show of the code that takes it.
type lockUsers struct {
	types map[string]bool
	files map[string]bool // where the code that takes it is no method of its object
	lines map[string]int  // by function, the first line at which it asks for the lock
}

func usersOf(l *lock) lockUsers {
	users := lockUsers{types: map[string]bool{}, files: map[string]bool{}, lines: map[string]int{}}
	for _, a := range l.waiters {
		f := a.asksIn()
		users.lines[f.Function] = min(f.Line, cmp.Or(users.lines[f.Function], f.Line))
		if a.ownerType() != "" {
			users.types[a.ownerType()] = true
		} else if f.File != "" {
			users.files[f.File] = true
		}
	}
	return users
}

// guessClaims infers who may hold a lock from the dump alone. Go records no holder, but a lock is
// mostly taken by the methods of the object that it is a part of.
func (lg *lockGraph) guessClaims(l *lock) []claim {
	users := usersOf(l)
	var claims []claim
	for _, a := range lg.actors {
		first := len(claims)
		for i := range a.Frames {
			if c := guessFrame(l, users, a, i); c.strength != noClaim {
				claims = append(claims, c)
			}
		}
		// One sure receiver tells which object a run of methods is on.
		exact := slices.ContainsFunc(claims[first:], func(c claim) bool { return c.exact })
		for i := first; i < len(claims); i++ {
			claims[i] = weigh(l, claims[i], exact)
		}
	}
	claims = slices.DeleteFunc(claims, func(c claim) bool { return c.strength == noClaim })
	if !l.waitedLong() && slices.ContainsFunc(claims, claim.mayMove) {
		return nil
	}
	return bestFrames(lg.withoutCrowds(l, claims))
}

// guessFrame returns a claim if a frame is tied to the lock, and may have got past taking it.
func guessFrame(l *lock, users lockUsers, a *actor, i int) claim {
	f := a.Frames[i]
	line, inUser := users.lines[f.Function]
	// A frame that asks for this lock, or for its function's first, does not hold it.
	asks := a.request != noRequest && i == a.caller
	if a.traits[i].wrapper || a.request != noRequest && i < a.caller || asks && (a.wants == l || a.wants == nil || a.early) {
		return claim{}
	}
	c := claim{actor: a, frame: i, inUser: inUser, pastLock: inUser && line < f.Line}
	c.strength, c.exact = tie(l, users, a, i, inUser)
	switch {
	case c.strength == noClaim:
		return claim{}
	case l.waiters[0].request == toRunOnce:
		if !runsOnce(a.Frames, i) {
			return claim{}
		}
		c.strength, c.pastLock = max(c.strength, likely), inUser && line == f.Line
	case !c.pastLock:
		c.strength = unlessIdle(l, c)
	case c.strength == nearby && !(word{value: l.address}).onHeap(): // all callers share a global lock
		c.strength = likely
	}
	return c
}

// unlessIdle returns what is left of a claim if its frame may be a loop that waits for work.
func unlessIdle(l *lock, c claim) strength {
	loops := c.traits[c.frame].loops
	innermost := !slices.ContainsFunc(c.traits[:c.frame], func(t traits) bool { return t.application })
	switch {
	case loops && innermost && waitOf(c.Group) == onSend:
		return min(c.strength, related)
	case loops && (c.wants == nil || c.frame != c.caller), c.wants == nil && c.isStalled() && idles(l, c):
		return noClaim
	default:
		return c.strength
	}
}

// weigh corrects a claim for what its goroutine waits for. exact is whether any of its frames is on the lock's object.
func weigh(l *lock, c claim, exact bool) claim {
	waitsForIt, sameKind := c.wants == l, c.wants != nil && c.wants.kind == l.kind
	sameLine := slices.ContainsFunc(l.waiters[:min(len(l.waiters), maxLocksPerLine)], func(w *actor) bool { return w.asksIn() == c.holdsIn() })
	recursive := waitsForIt && c.holdsIn().Function == c.asksIn().Function && l.waiters[0].request != toRunOnce
	switch {
	case waitsForIt && c.strength < likely, !c.exact && (recursive || sameLine && c.frame == c.caller && sameKind): // it is on another object
		return claim{}
	case c.strength < likely:
	case sameKind && !waitsForIt && !exact:
		c.strength = circular
	case c.pastLock && c.wants != nil, callsLocked(c.Frames, c.frame):
		c.strength = shown
	case waitsForIt:
		c.strength = circular
	}
	c.exact = exact
	return c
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
			c.orIn = cmp.Or(inner.orIn, inner.holdsIn())
			*inner = c
		default:
			*inner = c
		}
	}
	return best
}

// tie says how a frame is tied to a lock's object.
func tie(l *lock, users lockUsers, a *actor, i int, inUser bool) (_ strength, exact bool) {
	receiver := a.receiver(i)
	isObject := func(w word) bool { return w.isPointer() && (w.value == l.object || w.value == l.address) }
	switch {
	case isObject(receiver) && (receiver.sure || users.types[a.traits[i].owner]):
		return likely, true
	case !users.types[a.traits[i].owner] && !a.traits[i].application:
		return noClaim, false
	case slices.ContainsFunc(a.arguments(i), isObject):
		if inUser && a.wants != l { // a waiter has the object because it passes it on
			return likely, true
		}
		return related, true
	case users.types[a.traits[i].owner]:
		if receiver.sure && (l.object != 0 || !l.mayLieIn(receiver.value)) && l.isPartOfObject() {
			return noClaim, false
		}
		return likely, false
	case users.files[a.Frames[i].File]:
		return nearby, false
	default:
		return noClaim, false
	}
}

// isPartOfObject reports whether another object of the type has another lock, which is not so for a global one.
func (l *lock) isPartOfObject() bool {
	return l.object != 0 && (l.mayLieIn(l.object) || word{value: l.address}.onHeap())
}

// runsOnce reports whether frame i has called Once.Do, and is running its function.
func runsOnce(frames []parser.Frame, i int) bool {
	inside := false
	for i--; i >= 0 && isLockInternal(frames[i]); i-- {
		inside = inside || isOnce(frames[i])
	}
	return inside && i >= 0
}

// callsLocked knows the habit of naming a function that needs the lock fooLocked.
func callsLocked(frames []parser.Frame, i int) bool {
	return i > 0 && strings.HasSuffix(frames[i-1].Function, "Locked") && !strings.HasSuffix(frames[i].Function, "Locked")
}

// These name the functions that run for an object's whole life. They take its lock now and then,
// in the functions that they call.
var (
	loopNames    = symbol.SetOf([]string{"run", "loop", "serve", "work", "worker", "watch", "listen", "monitor", "janitor", "main"})
	loopSuffixes = []string{"Loop", "Worker", "Watcher", "Monitor", "Janitor", "Routine"}
)

func isLoopName(name string) bool {
	return loopNames[strings.ToLower(name)] || slices.ContainsFunc(loopSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// idles reports whether a blocked goroutine waits as it would without the lock: for its next piece
// of work, or for the very goroutines that are stuck.
func idles(l *lock, c claim) bool {
	w := waitOf(c.Group)
	innermost := slices.IndexFunc(c.traits, func(t traits) bool { return t.application })
	switch {
	case w == onSend, w == onNilChannel:
		return false
	case w == onCond: // Wait lets go of the lock of the object that calls it
		return c.strength < likely || innermost >= 0 && c.traits[innermost].owner == c.traits[c.frame].owner
	case c.strength < likely:
		return w == onWaitGroup || w == onSelect || w == onEmptySelect || isMain(c.Group) ||
			slices.ContainsFunc(l.waiters, func(waiter *actor) bool { return waiter.Parent == c.ID }) || inBackground(c)
	default:
		return w != onWaitGroup && inBackground(c)
	}
}

var starterName = regexp.MustCompile(`^(?i:new|start|open|init|run)([A-Z]|$)`)

// inBackground reports whether a frame looks like the loop that an object starts for itself.
func inBackground(c claim) bool {
	if c.frame != entryOf(c.Group) {
		return false
	}
	atStart := c.Creator.Function != "" && starterName.MatchString(symbol.OriginOf(c.Creator).Declared)
	ranges := slices.ContainsFunc(c.Frames, func(f parser.Frame) bool { return f.Function == "runtime.chanrecv2" })
	return atStart || ranges || waitOf(c.Group) == onSelect
}
