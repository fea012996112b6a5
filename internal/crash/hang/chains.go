package hang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// Bounds on the work for one dump. Each lock's holder takes a pass over all goroutines' frames.
const (
	minLocks        = 16
	maxFrameVisits  = 2_000_000
	maxLocksPerLine = 32 // where many objects hang in one way, a few show it
	maxChains       = 3  // for each finding
)

// A link is a lock and its holder, which is zero for an abandoned lock.
type link struct {
	lock *lock
	claim
}

// A chain is what keeps some locks from moving: the links of a cycle, or the one at the end of a queue of locks.
type chain struct {
	finding schema.FindingKind
	links   []link
	exits   []Exit
	behind  []*lock  // every lock that waits for it, its own included
	repeats []*chain // the same bug in other objects
}

// patterns follows each lock to its holder, and on to what that waits for.
func (lg *lockGraph) patterns() []Finding {
	frames := 1
	for _, a := range lg.actors {
		frames += len(a.Frames)
	}
	lg.budget = max(maxFrameVisits/frames, minLocks)

	var instances []*chain
	for _, l := range lg.suspects() {
		c := lg.follow(l)
		if c == nil {
			continue
		}
		i := slices.IndexFunc(instances, func(known *chain) bool { return known.shares(c.links[0]) })
		if i < 0 {
			i, instances = len(instances), append(instances, c)
		}
		instances[i].behind = append(instances[i].behind, l)
		for _, a := range l.waiters {
			lg.victims[a.Group] = true
		}
	}
	// The surest instance of a bug stands for the others.
	slices.SortStableFunc(instances, func(a, b *chain) int { return cmp.Compare(b.weakest().strength, a.weakest().strength) })
	var chains []*chain
	byKey := map[string]*chain{}
	for _, c := range instances {
		if first := byKey[c.key()]; first != nil {
			first.repeats = append(first.repeats, c)
		} else {
			byKey[c.key()], chains = c, append(chains, c)
		}
	}

	order := schema.FindingKinds
	slices.SortStableFunc(chains, func(a, b *chain) int {
		return cmp.Or(slices.Index(order, a.finding)-slices.Index(order, b.finding), len(b.repeats)-len(a.repeats))
	})
	var patterns []Finding
	counts := map[schema.FindingKind]int{}
	for _, c := range chains {
		counts[c.finding]++
		if counts[c.finding] <= maxChains {
			patterns = append(patterns, lg.pattern(c))
		}
	}
	return patterns
}

// suspects returns the locks to start from, those with the longest and the most waits first.
func (lg *lockGraph) suspects() []*lock {
	locks := slices.SortedStableFunc(slices.Values(lg.locks), func(a, b *lock) int {
		return cmp.Or(cmp.Compare(b.maxWait, a.maxWait), b.count-a.count)
	})
	perLine := map[parser.Frame]int{}
	return slices.DeleteFunc(locks, func(l *lock) bool {
		perLine[l.waiters[0].asksIn()]++
		return perLine[l.waiters[0].asksIn()] > maxLocksPerLine
	})
}

// follow returns what a lock waits for in the end, or nil if it may move or nobody can tell.
func (lg *lockGraph) follow(l *lock) *chain {
	var path []link
	for len(lg.holders) <= lg.budget {
		if i := slices.IndexFunc(path, func(k link) bool { return k.lock == l }); i >= 0 {
			return lg.cycle(path[i:])
		}
		v := lg.holderOf(l)
		switch {
		case v.unclaimed:
			return lg.abandoned(l)
		case v.actor == nil:
			return nil
		case v.wants == nil:
			return lg.blocked(link{l, v.claim})
		}
		path, l = append(path, link{l, v.claim}), v.wants
	}
	return nil
}

func (lg *lockGraph) cycle(links []link) *chain {
	weakest := (&chain{links: links}).weakest()
	long := slices.ContainsFunc(links, func(k link) bool { return k.lock.waitedLong() })
	switch {
	case long, weakest.strength == proven:
	case lg.hasUnseen(), weakest.strength < likely && lg.isBusy(weakest.Group):
		return nil
	}
	// Start at the same party whichever lock led here.
	first := slices.MinFunc(links, func(a, b link) int { return compareFrames(a.holdsIn(), b.holdsIn()) })
	i := slices.IndexFunc(links, func(k link) bool { return k.lock == first.lock })
	return &chain{finding: schema.LockCycle, links: slices.Concat(links[i:], links[:i])}
}

func compareFrames(a, b parser.Frame) int {
	return cmp.Or(cmp.Compare(a.Function, b.Function), a.Line-b.Line)
}

// blocked tells a holder that is stuck from one that the dump may have caught in a short wait.
func (lg *lockGraph) blocked(k link) *chain {
	c := &chain{finding: schema.BlockedHolder, links: []link{k}}
	switch {
	case k.lock.waitedLong() || k.Wait >= stuckAfter:
		if !isBlocked(k.Group) && !k.isStalled() {
			return nil
		}
		return c
	case !k.isStalled(), k.strength < proven && lg.hasUnseen():
		return nil
	// Where other goroutines show how long they have waited, this wait has only begun.
	case lg.isBusy(k.Group), lg.dump.MaxWait >= stuckAfter:
		if lg.passing == "" && k.strength >= likely {
			c.behind = []*lock{k.lock}
			lg.passing = lg.pattern(c).Sentence + " The dump does not show that this has lasted."
		}
		return nil
	default:
		return c
	}
}

func (lg *lockGraph) abandoned(l *lock) *chain {
	if lg.dump.Truncated || !lg.showsAll() || !l.waitedLong() && (lg.hasUnseen() || lg.isChangingHands(l)) {
		return nil
	}
	exits := lg.source.Exits(*l.name(), lg.pendingWriter(l) != nil)
	if len(exits) == 0 {
		return nil
	}
	// With no return to point at, all rests on the holder's absence. A signal's dump ends in registers unless it was cut.
	wasCut := lg.dump.Kind == parser.FatalSignal && len(lg.dump.Registers) == 0
	if exits[0].LeftAt.Line == 0 && (wasCut || !l.waitedLong() && lg.isBusy(l.waiters[0].Group)) {
		return nil
	}
	return &chain{finding: schema.AbandonedLock, links: []link{{lock: l}}, exits: exits}
}

// showsAll reports whether the dump is of the whole process, and not of one goroutine.
func (lg *lockGraph) showsAll() bool {
	return lg.dump.Count > 1 || lg.cause == schema.Deadlock
}

// hasUnseen reports whether a goroutine runs whose stack is not printed. It could hold any lock.
func (lg *lockGraph) hasUnseen() bool {
	return slices.ContainsFunc(lg.actors, func(a *actor) bool { return len(a.Frames) == 0 })
}

// isChangingHands reports whether a running goroutine is in code that uses a lock. The line of one
// that is just taking or leaving it does not show whether it has it.
func (lg *lockGraph) isChangingHands(l *lock) bool {
	users := usersOf(l)
	return slices.ContainsFunc(lg.actors, func(a *actor) bool {
		if isBlocked(a.Group) {
			return false
		}
		for i, f := range a.Frames {
			_, inUser := users.lines[f.Function]
			if s, _ := tie(l, users, a, i, inUser); s > nearby || s == nearby && inUser || unlockCalls[f.Function] {
				return true
			}
		}
		return false
	})
}

var unlockCalls = symbol.SetOf([]string{"sync.(*Mutex).Unlock", "sync.(*RWMutex).Unlock", "sync.(*RWMutex).RUnlock"})

// shares reports whether a link's lock or holder is in the chain.
func (c *chain) shares(other link) bool {
	return slices.ContainsFunc(c.links, func(k link) bool {
		return k.lock == other.lock || k.actor != nil && k.actor == other.actor && k.count == 1
	})
}

func (c *chain) weakest() link {
	return slices.MinFunc(c.links, func(a, b link) int { return cmp.Compare(a.strength, b.strength) })
}

// key is equal for chains that are one bug in several objects.
func (c *chain) key() string {
	if c.finding == schema.AbandonedLock {
		return fmt.Sprint(c.finding, c.exits[0])
	}
	var holders []parser.Frame
	for _, k := range c.links {
		holders = append(holders, k.holdsIn())
	}
	return fmt.Sprint(c.finding, holders)
}

func (c *chain) isInferred() bool {
	if c.finding == schema.AbandonedLock {
		return c.exits[0].LeftAt.Line == 0
	}
	return slices.ContainsFunc(c.links, func(k link) bool { return k.hold == nil || k.strength < likely || !k.hold.Certain })
}

func (lg *lockGraph) pattern(c *chain) Finding {
	p := Finding{Kind: c.finding, Exits: c.exits, Repeats: len(c.repeats), Inferred: c.isInferred()}
	names := lockNames(c.links)
	first := c.links[0]
	waiter, _ := first.lock.commonestWaiter()
	switch c.finding {
	case schema.LockCycle:
		for _, k := range c.links {
			p.Chain = append(p.Chain, k.party(names[k.lock], waitFor(k.request, names[k.wants])))
			p.Blamed = append(p.Blamed, parser.Stack{Frames: k.Frames[k.frame:], Creator: k.Creator})
			// A reader waits only because a writer came first.
			if writer := lg.pendingWriter(k.wants); writer != nil && k.request == toRead {
				p.Chain = append(p.Chain, writer.waitingFor(names[k.wants]))
			}
		}
	case schema.BlockedHolder:
		waits := cmp.Or(string(waitOf(first.Group)), "in a system call")
		p.Chain = []Party{first.party(names[first.lock], waits), waiter.waitingFor(names[first.lock])}
		p.Blamed = []parser.Stack{first.Stack}
	default:
		p.Chain = []Party{waiter.waitingFor(names[first.lock])}
		p.Blamed = []parser.Stack{{Frames: []parser.Frame{c.exits[0].TakenAt}}}
	}

	var waiters []*actor
	for _, l := range c.behind {
		waiters = append(waiters, l.waiters...)
	}
	for _, a := range waiters {
		p.Victims += a.count
	}
	if c.finding == schema.LockCycle {
		p.Victims = max(p.Victims-len(p.Chain), 0)
	}
	for _, party := range p.Chain {
		p.Groups = append(p.Groups, party.Group)
	}
	p.Groups = distinct(append(p.Groups, groupsOf(waiters)...))
	p.Sentence = chainSentence(p, names[first.lock], first.lock)
	return p
}

func (k link) party(holds, waits string) Party {
	party := Party{Group: k.Group, Goroutine: k.ID, Holds: holds, HoldsIn: k.holdsIn(), Waits: waits, WaitsAt: k.place}
	if k.orIn.Function != party.WaitsAt.Function && k.orIn.Function != party.HoldsIn.Function {
		party.OrIn = k.orIn
	}
	if k.hold != nil {
		party.TakenAt = k.hold.TakenAt
	}
	return party
}

func (a *actor) waitingFor(lock string) Party {
	return Party{Group: a.Group, Goroutine: a.ID, Waits: waitFor(a.request, lock), WaitsAt: a.place}
}
