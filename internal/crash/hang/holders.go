package hang

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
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

// A role is what a holder is to those who wait for it.
type role uint8

const (
	holdsLock role = iota
	holdsPlace
	isWorker // they wait for it to finish
	isReader // of their channel or pipe
	isLeader // of their shared call
	isServer // it should answer, or wake them
)

// A claim is the evidence that an actor keeps a target from moving.
type claim struct {
	*actor
	on       *target
	role     role
	strength strength

	// Only a claim on something other than a lock has these.
	evidence  string
	alike     int  // how many goroutines it is true of
	amongIdle bool // others that it is true of wait as a healthy loop does

	// Only a claim on a lock has these.
	frame int  // the one that holds it
	exact bool // it is about this lock, and not just one of its kind

	hold     *Hold        // what the source says; nil for a guess
	inUser   bool         // others wait for the lock in the frame's function
	pastLock bool         // and at an earlier line
	orIn     parser.Frame // a frame further in that is as likely
}

// mayMove reports whether the claim is of a goroutine that will soon let the lock go, if it has it.
func (c claim) mayMove() bool {
	return (c.strength > nearby || c.inUser) && c.lock() == nil && !c.isStalled()
}

func (c claim) holdsIn() parser.Frame { return c.Frames[c.frame] }

func (c claim) takenAt() parser.Frame {
	if c.hold == nil {
		return parser.Frame{}
	}
	return c.hold.TakenAt
}

// A verdict says who holds a target. Its claim is zero where that cannot be told.
type verdict struct {
	claim
	unclaimed bool     // by the source, nobody in the dump does
	rivals    []string // where those are that could, if none is likelier
	contested bool     // it may have a holder that is not named
}

// lockHolder weighs the claims on a lock, from the source where that covers it.
func (gr *graph) lockHolder(l *target) verdict {
	if l.moving && !l.waitedLong() {
		return verdict{contested: true}
	}
	if wanted := l.name(); wanted != nil {
		return gr.readHolder(l, *wanted)
	}
	claims := gr.guessClaims(l)
	contested := slices.ContainsFunc(claims, func(c claim) bool { return c.lock() != l })
	claims = bestFrames(gr.withoutCrowds(l, claims))
	v := verdict{claim: gr.choose(l, slices.Clone(claims)), contested: contested}
	for _, c := range claims {
		if v.actor == nil {
			v.rivals = append(v.rivals, symbol.Located(c.place))
		}
	}
	return v
}

// choose returns the best claim, or none if another is as good.
func (gr *graph) choose(l *target, claims []claim) claim {
	several := len(gr.ofKind[l.class]) > 1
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
	claims = prefer(claims, func(c claim) bool { return several && len(gr.ofKind[l.class]) <= 3 && (c.exact || c.lock() != l) })
	claims = prefer(claims, func(c claim) bool { return several && c.isKin(l.waiters[0]) })
	claims = prefer(claims, func(c claim) bool { return c.hold != nil && c.hold.Certain })
	// The holder has been where it is for as long as the others have waited, give or take a collection.
	claims = prefer(claims, func(c claim) bool { return (c.Wait - l.maxWait).Abs() <= 2*time.Minute })
	if best.hold != nil && best.hold.Shared && best.strength >= likely {
		// Every reader holds it, so any that is stuck explains the wait.
		claims = prefer(claims, func(c claim) bool { return c.lock() == l })
		return prefer(claims, func(c claim) bool { return c.lock() != nil || c.isStalled() })[0]
	}
	if slices.ContainsFunc(claims, func(c claim) bool { return c.holdsIn() != claims[0].holdsIn() }) {
		return claim{}
	}
	return claims[0]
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
	case a.wait == onTimer:
		return !sleepsBriefly(a.Frames, a.args)
	default:
		return a.isBlocked()
	}
}

// withoutCrowds drops the claims of goroutines that stand at one line together: a lock has only one
// holder, so they have not taken it yet, or have let it go.
func (gr *graph) withoutCrowds(l *target, claims []claim) []claim {
	if l.writer != nil {
		return claims
	}
	alone := len(gr.ofKind[l.class]) == 1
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
