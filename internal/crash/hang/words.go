package hang

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
)

// This file puts a story into words. It starts at the root, and takes two or three sentences.

// tell returns the sentences of a story.
func (s *story) tell() string {
	links := s.outwards()
	var text string
	told := len(s.cycle)
	switch {
	case len(s.cycle) == 1:
		text = s.selfSentence(s.cycle[0])
	case s.cycle != nil:
		text = s.cycleSentence()
	case s.end.kind != aLock && len(links) > 0 && links[0].on.kind == aLock:
		k := links[0]
		told++
		text = fmt.Sprintf("%s %sholds %s while it %s%s. %s", subject(k), probably(k), s.held(k),
			s.doing(k.actor, 1), elsewhere(k), s.waitersOf(k.on, "for it"))
	default:
		text = s.rootSentence()
	}
	// The nearest waiters show how the root holds the others up. The rest are counted.
	rest := links[told:]
	if len(rest) > 0 && told == 0 {
		text, rest = text+" "+s.linkSentence(rest[0]), rest[1:]
	}
	text += s.victims(rest)
	if told == 0 && s.exits == nil {
		text += s.deadEnd()
	}
	if s.repeats > 0 {
		text += " At least " + english.Count(s.repeats, "other object hangs", "other objects hang") + " in the same way."
	}
	return text
}

// waitsFor completes "waits ...". name is that of its lock, or "".
func (a *actor) waitsFor(name string) string {
	switch {
	case name == "":
		return a.waits
	case a.request == toRead:
		return "to read " + name
	case a.request > toRead:
		return "to write " + name
	default:
		return "for " + name
	}
}

// doing says what n goroutines like a do: "waits for a mutex", "are running".
func (s *story) doing(a *actor, n int) string {
	if a.waits == "" {
		return agree(n, "is", "are") + " running"
	}
	return agree(n, "waits ", "wait ") + a.waitsFor(s.names[a.target])
}

func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// who gives "12 requests" or "1 goroutine".
func who(a *actor, n int) string {
	switch {
	case !slices.ContainsFunc(a.target.waiters, func(other *actor) bool { return !other.isRequest }), a.isRequest && n <= a.Count:
		return english.Count(n, "request", "requests")
	case a.timedOut && n == 1:
		return "The test"
	case a.isMain() && n == 1:
		return "The main goroutine"
	default:
		return english.Count(n, "goroutine", "goroutines")
	}
}

// site says where a is, and which of the user's functions called that, since the one that waits is often a helper.
func (s *story) site(a *actor) string {
	at := slices.Index(a.Frames, a.place)
	caller := s.ownFrame(a.post, at+1, len(a.Frames))
	if at < 0 || caller < 0 || a.traits[caller].Closure || a.traits[caller].name == "main.main" || a.Frames[caller].Function == a.place.Function {
		return symbol.Located(a.place)
	}
	return symbol.Located(a.place) + ", under " + symbol.ShortName(a.Frames[caller])
}

// hasWaited gives "12 requests have waited a minute for a database connection".
func (s *story) hasWaited(a *actor, n int, longest time.Duration) string {
	if longest < stuckAfter || a.waits == "" {
		return who(a, n) + " " + s.doing(a, n)
	}
	long := "a minute"
	if longest >= 2*time.Minute {
		long = minutes(longest)
	}
	if n > 1 && slices.ContainsFunc(a.target.waiters, func(other *actor) bool { return other.MinWait < longest }) {
		long = "up to " + long
	}
	return fmt.Sprintf("%s %s waited %s %s", who(a, n), agree(n, "has", "have"), long, a.waitsFor(s.names[a.target]))
}

func (s *story) rootSentence() string {
	root, end := s.root(), s.end
	n, longest := end.count, end.maxWait
	if len(s.links) > 0 && end.kind != aLock && end.kind != aPlace {
		n, longest = max(s.last().alike, 1), root.Wait
	}
	switch {
	case s.exits != nil:
		return fmt.Sprintf("Nobody in the dump holds %s: %s. %s", s.names[end], exitsClause(s.exits), s.waitersOf(end, "for it"))
	case end.kind == aBody:
		return english.Count(n, "HTTP connection is", "HTTP connections are") + " kept open for a response body that nobody reads" + forUpTo(longest) +
			". Probably the bodies were not closed."
	}
	return s.hasWaited(root, n, longest) + in(end.countAt(root.place), n) + s.site(root) + "."
}

// in leads up to the place that some of all the waiters are in.
func in(some, all int) string {
	if some < all {
		return fmt.Sprintf(", %d of them in ", some)
	}
	return " in "
}

// deadEnd says what it means that nobody is seen to hold what the root waits for.
func (s *story) deadEnd() string {
	v, isSought := s.holders[s.end]
	last, wait := s.last(), s.root().wait
	switch {
	case wait == onCollector:
		return " The program probably allocates faster than it can collect, or is at its memory limit."
	case !s.lasts || !isSought || s.dump.Truncated:
		return ""
	case s.end.kind == aLock:
		return unheldLock(s.end, v)
	case s.end.kind == aPlace:
		return s.unheldPlace(last)
	case s.end.kind == itsWorkers && s.end.inUse == nil && s.root().caller == s.root().inner: // a library's WaitGroup has workers of its own
		return " None of its workers is seen, so probably a Done was missed."
	case wait == onSend && last.role == isReader && last.evidence == loopOfObject:
		return " No goroutine is seen that would receive: either its receiver has ended, or it sends to itself."
	case wait == onSend:
		return " No goroutine is seen that would receive."
	case wait == onReceive && s.end.kind == aChannel && last.role == isWorker && last.on.kind == itsWorkers:
		return " If no more is to come, that channel was not closed."
	default:
		return ""
	}
}

func (s *story) unheldPlace(last claim) string {
	open, keepers := 0, s.parentsOf(s.end.kept...)
	for _, n := range keepers {
		open += n
	}
	kept := " " + english.Count(open, "transaction or set of rows is", "transactions or sets of rows are")
	switch {
	case last.role == holdsPlace && last.on.waits == s.end.waits:
		return " If that is the same one, they wait for themselves."
	case keepers[0] > 0:
		return kept + " open, and the dump does not say whose."
	case open > 0:
		return kept + " open, and probably never closed."
	case s.end.leak != "":
		return " No goroutine is seen to use one, so probably " + s.end.leak + "."
	default:
		return ""
	}
}

// roleWords say what a holder is to its waiters, and what they need of it.
var roleWords = map[role]struct{ is, needed string }{
	isWorker: {"should finish", "the end of its work"},
	isReader: {"should read what others send", "a receive"},
	isLeader: {"makes a shared call", "the result of a shared call"},
	isServer: {"should answer", "an answer"},
}

// needs names what a link's waiters need of its holder.
func (s *story) needs(k claim) string {
	switch {
	case k.role == holdsLock:
		return s.names[k.on]
	case k.role != holdsPlace:
		return roleWords[k.role].needed
	case k.on.kind == aChannel:
		return "a place under a channel's limit"
	default:
		return strings.TrimPrefix(k.on.waits, "for ")
	}
}

// linkSentence tells of the root's own waiters.
func (s *story) linkSentence(k claim) string {
	n := max(k.alike, 1)
	it, them := agree(n, "It", "They"), agree(n, "it", "them")
	if k.target.count > n && (k.target.kind == aLock || k.target.kind == aPlace) {
		it, them = fmt.Sprintf("%d of them, in %s,", n, symbol.Located(k.at())), agree(n, "the one in ", "those in ")+symbol.ShortName(k.place)
	}
	switch k.role {
	case holdsLock:
		return fmt.Sprintf("%s %sholds %s, and %s", it, probably(k), strings.TrimSuffix(s.held(k), ","), lowerFirst(s.waitersOf(k.on, "for it")))
	case holdsPlace:
		return fmt.Sprintf("%s probably %s %s, and %s", it, agree(n, "holds", "hold"), s.needs(k), lowerFirst(s.waitersOf(k.on, "for one")))
	case isReader:
		if k.on.kind == outside {
			return it + " should probably read the pipe to which " + lowerFirst(s.waitersOf(k.on, "to write"))
		}
		return it + agree(n, " is probably the reader", " are probably the readers") + " of the channel on which " + lowerFirst(s.waitersOf(k.on, "to send"))
	case isLeader:
		return s.waitersOf(k.on, "for its result")
	case isServer:
		return strings.TrimSuffix(s.waitersOf(k.on, ""), ".") + ", probably for " + them + "."
	default:
		return s.waitersOf(k.on, "for "+them)
	}
}

func lowerFirst(s string) string { return strings.ToLower(s[:1]) + s[1:] }

// waitersOf gives "4 goroutines wait for it in main.f (f.go:1)."
func (s *story) waitersOf(t *target, what string) string {
	waiter, long := t.commonestWaiter(), ""
	if t.kind == aLock {
		long = forUpTo(t.maxWait)
	}
	return who(waiter, t.count) + strings.TrimRight(agree(t.count, " waits ", " wait ")+what, " ") + in(t.countAt(waiter.place), t.count) + symbol.Located(waiter.place) + long + "."
}

// victims counts the waiters that no sentence has named.
func (s *story) victims(rest []claim) string {
	n := 0
	var most *target
	for _, k := range rest {
		n += k.on.count
		if most == nil || k.on.waiters[0].timedOut || k.on.count >= most.count && !most.waiters[0].timedOut {
			most = k.on
		}
	}
	for _, k := range s.cycle {
		if k.on.kind == aPlace {
			continue
		}
		n += k.on.count - max(k.alike, 1)
		if k.on.writer != nil && k.request == toRead {
			n--
		}
		if most == nil {
			most = k.on
		}
	}
	if n <= 0 {
		return ""
	}
	text, waiter := " "+english.Count(n, "more goroutine waits", "more goroutines wait"), most.commonestWaiter()
	such, where := agree(n, ", ", ", such as "), "in "+symbol.Located(waiter.place)+"."
	switch {
	case s.cycle == nil && most.kind == aLock:
		return text + " behind those" + such + waiter.waitsFor(s.names[most]) + " " + where
	case s.cycle == nil:
		return text + " behind those" + such + where
	case s.has(func(k claim) bool { return k.place == waiter.place }):
		return text + " behind it."
	default:
		return text + " behind it" + such + where
	}
}

// selfSentence tells of a goroutine that waits for itself.
func (s *story) selfSentence(k claim) string {
	switch {
	case k.on.kind == aLock && k.hold == nil && k.strength < shown && k.request != toRunOnce:
		// A caller of the waiting method need not hold the lock.
		return fmt.Sprintf("Either %s holds %s and waits %s%s%s, or an earlier call left it locked.",
			subject(k), s.names[k.on], k.waitsFor("it"), elsewhere(k), behindWriter(k))
	case k.on.kind == aLock:
		return fmt.Sprintf("A goroutine %swaits for its own lock: %s holds %s and waits %s%s%s.", probably(k),
			subject(k), s.held(k), k.waitsFor("it"), elsewhere(k), behindWriter(k))
	case k.on.kind == aPlace:
		how := ""
		if k.evidence == keptEvidence {
			how = " in a transaction or in open rows"
		}
		if k.alike == k.on.count {
			return fmt.Sprintf("%s in %s, and %s one%s.", s.hasWaited(k.actor, k.alike, k.on.maxWait), s.site(k.actor), agree(k.alike, "already holds", "each already holds"), how)
		}
		return fmt.Sprintf("%s. %d of them, in %s, %s one%s.", s.hasWaited(k.actor, k.on.count, k.on.maxWait), k.alike, s.site(k.actor), agree(k.alike, "already holds", "already hold"), how)
	case k.role == isLeader:
		return fmt.Sprintf("%s in %s. It is making that call itself.", s.hasWaited(k.actor, 1, k.Wait), s.site(k.actor))
	case k.role == isWorker:
		return fmt.Sprintf("%s in %s. It is probably waiting for itself, because it is the goroutine that runs %s.",
			s.hasWaited(k.actor, 1, k.Wait), symbol.Located(k.place), symbol.ShortName(k.Frames[k.outer]))
	default:
		return fmt.Sprintf("%s in %s. %s probably the only %s of that channel.", s.hasWaited(k.actor, k.alike, k.Wait), s.site(k.actor),
			agree(k.alike, "It is itself", "They are themselves"), agree(k.alike, "reader", "readers"))
	}
}

func (s *story) cycleSentence() string {
	opening, clauses := "There is %sa lock cycle: ", make([]string, len(s.cycle))
	for i, k := range s.cycle {
		switch k.role {
		case holdsLock:
			clauses[i] = fmt.Sprintf("%s holds %s and %s%s%s", subject(k), s.held(k), s.doing(k.actor, 1), elsewhere(k), behindWriter(k))
			continue
		case holdsPlace:
			clauses[i] = fmt.Sprintf("%s, which holds %s, %s", s.site(k.actor), s.needs(k), s.doing(k.actor, 1))
		default:
			clauses[i] = fmt.Sprintf("%s, which %s, %s", s.site(k.actor), roleWords[k.role].is, s.doing(k.actor, 1))
		}
		opening = "Goroutines %swait for each other: "
	}
	return fmt.Sprintf(opening, probably(s.cycle...)) + english.List(clauses, "; ") + "."
}

func forUpTo(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return ", the longest for " + minutes(d)
}

func minutes(d time.Duration) string { return english.Count(int(d/time.Minute), "minute", "minutes") }
