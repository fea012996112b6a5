package hang

import (
	"cmp"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// Bounds on the work for one dump. Each holder takes a pass over all goroutines' frames.
const (
	maxSuspects     = 24 // targets to start from that are no locks
	minLocks        = 16
	maxFrameVisits  = 2_000_000
	maxLocksPerLine = 32 // where many objects hang in one way, a few show it
	maxHops         = 4  // from each of those, on average
	maxSides        = 64 // in a drawing
	maxStories      = 3  // for each finding
)

// A story is a path through the graph: a chain of waits, and where that ends.
type story struct {
	*graph
	links []claim // from the first waiter inwards, each holder waiting for the next target
	cycle []claim // the last of the links, if they come full circle
	end   *target // what the last holder waits for, and nobody is seen to hold; nil for a cycle
	exits []Exit  // by which the code left that locked

	kinds   []schema.FindingKind // none if the dump does not show that anything is wrong
	isOver  bool                 // the runtime has found a deadlock, or its test has run out of time
	lasts   bool
	alarms  bool    // it lasts, and no program is meant to wait like this
	sides   []claim // those of other paths to the same root
	repeats int     // other objects that hang in the same way

	names map[*target]string // of its locks
	text  string
}

// stories follows each wait that is not how a program idles, and returns one story for each root.
func (gr *graph) stories() []*story {
	frames := 1
	for _, a := range gr.actors {
		frames += len(a.Frames)
	}
	budget := max(maxFrameVisits/frames, minLocks)
	var paths []*story
	for _, t := range gr.suspects(budget) {
		s := gr.follow(t, budget+maxSuspects*maxHops)
		if s.judge() && (len(gr.Watched) == 0 || gr.concerns(s.groups()...)) {
			paths = append(paths, s)
		}
	}
	slices.SortStableFunc(paths, compareStories)

	var stories []*story
	told := map[schema.FindingKind]int{}
	for _, s := range paths {
		if i := slices.IndexFunc(stories, s.sharesRoot); i >= 0 {
			stories[i].absorb(s)
			continue
		}
		if i := slices.IndexFunc(stories, s.isRepeatOf); i >= 0 {
			stories[i].addSides(s)
			stories[i].repeats++
			continue
		}
		if told[s.kind()] < maxStories {
			told[s.kind()]++
			stories = append(stories, s)
		}
	}
	for _, s := range stories {
		s.names = s.lockNames()
		s.text = s.tell()
	}
	return stories
}

// suspects returns the targets to start from, those with the longest and the most waits first.
func (gr *graph) suspects(locks int) []*target {
	others := maxSuspects
	perLine := map[parser.Frame]int{}
	var suspects []*target
	for _, t := range slices.SortedStableFunc(slices.Values(gr.targets), compareTargets) {
		w := t.waiters[0]
		switch {
		case t.kind == aLock:
			perLine[w.asksIn()]++
			if perLine[w.asksIn()] <= maxLocksPerLine && locks > 0 {
				suspects, locks = append(suspects, t), locks-1
			}
		case others == 0, w.inner < 0 && t.kind != aBody:
		case w.timedOut, t.waits != "" && (t.ease != idle || w.isRequest || w.isMain() || t.kind == aChannel && !w.rests()):
			suspects, others = append(suspects, t), others-1
		}
	}
	return suspects
}

func compareTargets(a, b *target) int {
	return cmp.Or(first(a.waiters[0].timedOut, b.waiters[0].timedOut), cmp.Compare(b.maxWait, a.maxWait), cmp.Compare(b.ease, a.ease), b.count-a.count)
}

// first orders what is true before what is false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// follow goes from a target to its holder, and on, until budget targets in all have had theirs sought.
func (gr *graph) follow(t *target, budget int) *story {
	s := &story{graph: gr}
	for {
		if i := slices.IndexFunc(s.links, func(k claim) bool { return k.on == t }); i >= 0 {
			s.cycle = s.links[i:]
			rotate(s.cycle)
			return s
		}
		v, known := gr.holders[t]
		if !known && len(gr.holders) < budget {
			v = gr.holderOf(t)
		}
		if v.actor == nil {
			s.end = t
			if v.unclaimed {
				s.exits = gr.exitsOf(t)
			}
			return s
		}
		s.links, t = append(s.links, v.claim), v.target
	}
}

// rotate makes a cycle start at the same party, whichever wait led to it.
func rotate(cycle []claim) {
	least := slices.MinFunc(cycle, func(a, b claim) int {
		return cmp.Or(first(a.on.kind == aLock, b.on.kind == aLock), cmp.Compare(a.at().Function, b.at().Function), a.at().Line-b.at().Line)
	})
	i := slices.Index(cycle, least)
	copy(cycle, slices.Concat(cycle[i:], cycle[:i]))
}

// at is the frame that holds a lock, or else where the holder is.
func (k claim) at() parser.Frame {
	if k.on.kind == aLock {
		return k.holdsIn()
	}
	return k.place
}

// root returns the goroutine that all the others wait for.
func (s *story) root() *actor {
	switch {
	case s.cycle != nil:
		return s.cycle[0].actor
	case len(s.links) > 0 && (s.end.kind != aPlace || s.last().on.kind == aLock):
		return s.last().actor
	default:
		return s.end.commonestWaiter()
	}
}

// last returns the innermost link, or the zero claim.
func (s *story) last() claim {
	if len(s.links) == 0 {
		return claim{}
	}
	return s.links[len(s.links)-1]
}

// start returns the first waiter's target.
func (s *story) start() *target {
	if len(s.links) > 0 {
		return s.links[0].on
	}
	return s.end
}

// blockedHolder returns the last link whose lock's holder waits for no lock, or nil.
func (s *story) blockedHolder() *claim {
	for i, k := range slices.Backward(s.links) {
		if k.on.kind == aLock && k.target.kind != aLock {
			return &s.links[i]
		}
	}
	return nil
}

func (s *story) kind() schema.FindingKind {
	if len(s.kinds) == 0 {
		return ""
	}
	return s.kinds[0]
}

// sureness is the strength of a cycle's weakest link. Of several objects that hang in one way, the surest stands for all.
func (s *story) sureness() strength {
	least := proven
	for _, k := range s.cycle {
		least = min(least, k.strength)
	}
	return least
}

// compareStories puts first what kept a test waiting, then what is a finding, has lasted, is sure and says most.
func compareStories(a, b *story) int {
	return cmp.Or(
		first(a.start().waiters[0].timedOut, b.start().waiters[0].timedOut),
		first(a.kind() != "", b.kind() != ""), rank(a.kind())-rank(b.kind()), first(a.lasts, b.lasts),
		cmp.Compare(b.sureness(), a.sureness()),
		len(b.links)-len(a.links), b.start().count-a.start().count, cmp.Compare(b.start().waiters[0].ID, a.start().waiters[0].ID))
}

// sharesRoot reports whether s ends where an earlier story does, or inside it.
func (s *story) sharesRoot(earlier *story) bool {
	ours, theirs := s.blockedHolder(), earlier.blockedHolder()
	if s.end != nil && s.end == earlier.end {
		return ours == nil || theirs == nil || ours.on == theirs.on || ours.actor == theirs.actor && ours.count == 1
	}
	return slices.ContainsFunc(s.cycle, func(k claim) bool {
		return slices.ContainsFunc(earlier.cycle, func(e claim) bool { return e.on == k.on || e.actor == k.actor && k.count == 1 })
	})
}

// isRepeatOf reports whether s is the bug of an earlier story, in another object.
func (s *story) isRepeatOf(earlier *story) bool {
	sameAt := func(a, b claim) bool { return a.at() == b.at() }
	ours, theirs := s.blockedHolder(), earlier.blockedHolder()
	switch {
	case s.kind() != earlier.kind():
		return false
	case s.exits != nil && earlier.exits != nil:
		return s.exits[0] == earlier.exits[0]
	case ours != nil && theirs != nil:
		return sameAt(*ours, *theirs)
	default:
		return s.cycle != nil && slices.EqualFunc(s.cycle, earlier.cycle, sameAt)
	}
}

func (s *story) absorb(other *story) {
	s.addSides(other)
	if other.blockedHolder() == nil || s.blockedHolder() != nil {
		s.kinds = distinct(append(s.kinds, other.kinds...))
	}
}

func (s *story) addSides(other *story) {
	for _, k := range slices.Backward(other.links) {
		isKnown := func(known claim) bool { return known.on == k.on }
		if !slices.ContainsFunc(s.links, isKnown) && !slices.ContainsFunc(s.sides, isKnown) {
			s.sides = append(s.sides, k)
		}
	}
}

// outwards returns all the links, those nearest to the root first.
func (s *story) outwards() []claim {
	path := slices.Clone(s.links[:len(s.links)-len(s.cycle)])
	slices.Reverse(path)
	return slices.Concat(s.cycle, path, s.sides)
}
