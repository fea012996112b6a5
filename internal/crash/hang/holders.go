package hang

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/parser"
)

// A strength says how good the evidence is that a goroutine holds a lock.
type strength uint8

const (
	noClaim  strength = iota
	nearby            // it is in the file that uses the lock, or holds a lock that could be any
	related           // it was given the lock's object
	circular          // it would have to wait for itself, or for another lock of the same kind
	likely            // it is in a method of the lock's object, or holds such a lock
	shown             // the dump shows that its function takes the lock, or the source that it holds this one on some paths
	proven            // the source and the addresses leave no doubt
)

// A claim is the evidence that one goroutine holds a lock.
type claim struct {
	*actor
	strength strength
	frame    int  // the one that holds it
	exact    bool // it is about this lock, and not just one of its kind

	hold     *Hold        // what the source says; nil for a guess
	inUser   bool         // others wait for the lock in the frame's function
	pastLock bool         // and at an earlier line
	orIn     parser.Frame // a frame further in that is as likely
}

// mayMove reports whether the claim is of a goroutine that will soon let the lock go, if it has it.
func (c claim) mayMove() bool {
	return (c.strength > nearby || c.inUser) && c.wants == nil && !c.isStalled()
}

func (c claim) holdsIn() parser.Frame { return c.Frames[c.frame] }

// A verdict says who holds a lock. Its claim is zero where that cannot be told.
type verdict struct {
	claim
	unclaimed bool // by the source, nobody in the dump does
}

// holderOf weighs the claims on a lock, from the source where that covers it.
func (lg *lockGraph) holderOf(l *lock) verdict {
	v, ok := lg.holders[l]
	if ok || l.moving && !l.waitedLong() {
		return v
	}
	if wanted := l.name(); wanted != nil {
		v = lg.readHolder(l, *wanted)
	} else {
		v.claim = lg.choose(l, lg.guessClaims(l))
	}
	lg.holders[l] = v
	return v
}

func (l *lock) waitedLong() bool {
	return l.maxWait >= stuckAfter || l.waiters[0].Leaked
}

// pendingWriter returns a writer that waits for the lock's readers. Without an address that is any of its kind.
func (lg *lockGraph) pendingWriter(l *lock) *actor {
	if l.writer != nil || l.waiters[0].request < toRead {
		return l.writer
	}
	for _, other := range lg.ofKind[l.kind] {
		if other.writer != nil && (l.address == 0 || other.address == 0) && (l.object == 0 || other.object == 0) {
			return other.writer
		}
	}
	return nil
}

// choose returns the best claim, or none if another is as good.
func (lg *lockGraph) choose(l *lock, claims []claim) claim {
	several := len(lg.ofKind[l.kind]) > 1
	claims = prefer(claims, func(c claim) bool { return several && c.exact && c.strength >= likely })
	if len(claims) == 0 {
		return claim{}
	}
	best := slices.MaxFunc(claims, func(a, b claim) int { return cmp.Compare(a.strength, b.strength) })
	if best.strength < proven && !l.waitedLong() && slices.ContainsFunc(claims, claim.mayMove) {
		return claim{}
	}
	claims = prefer(claims, func(c claim) bool { return c.strength == best.strength })
	// Two or three objects of a kind that hang more likely wait for each other than each for itself.
	claims = prefer(claims, func(c claim) bool { return several && len(lg.ofKind[l.kind]) <= 3 && (c.exact || c.wants != l) })
	claims = prefer(claims, func(c claim) bool { return several && c.isKin(l.waiters[0]) })
	claims = prefer(claims, func(c claim) bool { return c.hold != nil && c.hold.Certain })
	// The holder has been where it is for as long as the others have waited, give or take a collection.
	claims = prefer(claims, func(c claim) bool { return (c.Wait - l.maxWait).Abs() <= 2*time.Minute })
	if best.hold != nil && best.hold.Shared && best.strength >= likely {
		// Every reader holds it, so any that is stuck explains the wait.
		claims = prefer(claims, func(c claim) bool { return c.wants == l })
		return prefer(claims, func(c claim) bool { return c.wants != nil || c.isStalled() })[0]
	}
	if slices.ContainsFunc(claims, func(c claim) bool { return c.holdsIn() != claims[0].holdsIn() }) {
		return claim{}
	}
	return claims[0]
}

// prefer returns the claims that pass a test, or all if none does.
func prefer(claims []claim, test func(claim) bool) []claim {
	if !slices.ContainsFunc(claims, test) {
		return claims
	}
	return slices.DeleteFunc(claims, func(c claim) bool { return !test(c) })
}

// isKin reports whether one started the other, or a third both. They then tend to share their objects.
func (a *actor) isKin(b *actor) bool {
	return a == b || a.Parent != 0 && (a.Parent == b.Parent || a.Parent == b.ID) || b.Parent != 0 && b.Parent == a.ID
}

// isStalled reports whether a waits for something that may not come soon.
func (a *actor) isStalled() bool {
	switch {
	case a.State == "syscall":
		return a.Wait >= stuckAfter
	case waitOf(a.Group) == onTimer:
		return !sleepsBriefly(a.Frames, a.args)
	default:
		return isBlocked(a.Group)
	}
}

// withoutCrowds drops the claims of goroutines that stand at one line together: a lock has only one
// holder, so they have not taken it yet, or have let it go.
func (lg *lockGraph) withoutCrowds(l *lock, claims []claim) []claim {
	if lg.pendingWriter(l) != nil {
		return claims
	}
	alone := len(lg.ofKind[l.kind]) == 1
	type crowd struct {
		exact, others int
		last          *actor // recursion puts one goroutine at a line several times
	}
	crowds := map[parser.Frame]crowd{}
	for _, c := range claims {
		at := crowds[c.holdsIn()]
		switch {
		case at.last == c.actor:
		case c.exact:
			at.exact += c.count
		default:
			at.others += c.count
		}
		at.last = c.actor
		crowds[c.holdsIn()] = at
	}
	return slices.DeleteFunc(claims, func(c claim) bool {
		at := crowds[c.holdsIn()]
		return at.exact > 1 || alone && !c.exact && at.exact+at.others > 1
	})
}
