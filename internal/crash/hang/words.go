package hang

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/parser"
)

// This file puts a story into words. It starts at the root, and takes two or three sentences.

// tell returns the sentences of a story.
func (gr *graph) tell(s *story) string {
	links := s.outwards()
	w := wording{graph: gr, story: s, names: lockNames(links, s.end)}
	var sentences []string
	told := len(s.cycle())
	switch {
	case s.loop >= 0:
		sentences = append(sentences, w.cycleSentence())
	case s.end.kind != aLock && len(links) > 0 && links[0].on.kind == aLock:
		k := links[0]
		told++
		sentences = append(sentences, fmt.Sprintf("%s %sholds %s while it %s%s. %s", subject(k), probably(k), w.held(k),
			k.doing(w.names, 1), w.elsewhere(k), w.waitersOf(k.on, "for it")))
	default:
		sentences = append(sentences, w.rootSentence())
	}
	// The nearest waiters say how the root holds the others up, and the first say whom that hurts.
	rest := links[told:]
	if len(rest) > 0 && (told == 0 || rest[0].on.kind != aLock && s.loop < 0) {
		sentences, rest = append(sentences, w.linkSentence(rest[0], told == 0)), rest[1:]
	}
	text := strings.Join(sentences, " ") + w.victims(rest)
	if told == 0 && s.exits == nil {
		text += w.deadEnd()
	}
	if s.repeats > 0 {
		text += " At least " + english.Count(s.repeats, "other object hangs", "other objects hang") + " in the same way."
	}
	return text
}

type wording struct {
	*graph
	*story
	names map[*target]string
}

// lockNames names the locks of a story, and tells equal names apart by their addresses.
func lockNames(links []link, end *target) map[*target]string {
	names, uses := map[*target]string{}, map[string]int{}
	if end != nil {
		links = append(slices.Clip(links), link{on: end})
	}
	for _, k := range links {
		if k.on.kind == aLock {
			names[k.on] = k.title()
			uses[names[k.on]]++
		}
	}
	for l, name := range names {
		if uses[name] > 1 && l.address != 0 {
			names[l] = fmt.Sprintf("%s at %#x", name, l.address)
		}
	}
	return names
}

func (k link) title() string {
	if name := k.on.name(); name != nil {
		return english.Clip(name.Text)
	}
	waiter, _ := k.on.commonestWaiter()
	what := "lock"
	if waiter.request == toRunOnce {
		what = "Once"
	}
	// A method can also take a global lock, or another object's, and a closure one of its function's own.
	owner := waiter.ownerType()
	isOwners := owner != "" && !waiter.traits[waiter.caller].Closure && (k.on.object == 0 || k.on.mayLieIn(k.on.object))
	if k.actor != nil && k.isInLibrary() {
		return "a " + what + " inside " + english.Clip(path.Base(k.traits[k.frame].Package))
	}
	if isOwners && (k.actor == nil || owner == k.traits[k.frame].owner) {
		return "the " + english.Clip(owner[strings.LastIndexByte(owner, '.')+1:]) + " " + what
	}
	if k.actor == nil && what == "lock" {
		return "a mutex"
	}
	return "a " + what
}

// waitsFor completes "waits ...".
func (a *actor) waitsFor(names map[*target]string) string {
	name := names[a.target]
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
func (a *actor) doing(names map[*target]string, n int) string {
	if a.waits == "" {
		return agree(n, "is", "are") + " running"
	}
	return agree(n, "waits ", "wait ") + a.waitsFor(names)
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
func (w wording) site(a *actor) string {
	at := slices.Index(a.Frames, a.place)
	caller := w.ownFrame(a.post, at+1, len(a.Frames))
	if at < 0 || caller < 0 || a.traits[caller].Closure || a.traits[caller].name == "main.main" || a.Frames[caller].Function == a.place.Function {
		return symbol.Located(a.place)
	}
	return symbol.Located(a.place) + ", under " + symbol.ShortName(a.Frames[caller])
}

// hasWaited gives "12 requests have waited a minute for a database connection".
func (w wording) hasWaited(a *actor, n int, longest time.Duration) string {
	if longest < stuckAfter || a.waits == "" {
		return who(a, n) + " " + a.doing(w.names, n)
	}
	long := "a minute"
	if longest >= 2*time.Minute {
		long = agree(n, "", "up to ") + minutes(longest)
	}
	return fmt.Sprintf("%s %s waited %s %s", who(a, n), agree(n, "has", "have"), long, a.waitsFor(w.names))
}

func (w wording) rootSentence() string {
	root, end := w.root(), w.end
	n, longest := end.count, end.maxWait
	if len(w.links) > 0 && end.kind != aLock && end.kind != aPlace {
		n, longest = max(w.links[len(w.links)-1].alike, 1), root.Wait
	}
	switch {
	case w.exits != nil:
		return fmt.Sprintf("Nobody in the dump holds %s: %s. %s", w.names[end], exitsClause(w.exits), w.waitersOf(end, "for it"))
	case end.kind == aBody:
		return english.Count(n, "HTTP connection is", "HTTP connections are") + " kept open for a response body that nobody reads" + forUpTo(longest) +
			". Probably the bodies were not closed."
	}
	where := " in "
	if alike := countAt(end, root.place); alike < n {
		where = fmt.Sprintf(", %d of them in ", alike)
	}
	return w.hasWaited(root, n, longest) + where + w.site(root) + "."
}

func countAt(t *target, place parser.Frame) (n int) {
	for _, a := range t.waiters {
		if a.place == place {
			n += a.count
		}
	}
	return n
}

// deadEnd says what it means that nobody is seen to hold what the root waits for.
func (w wording) deadEnd() string {
	end, root, open := w.end, w.root(), 0
	for _, n := range w.parentsOf(end.kept...) {
		open += n
	}
	switch {
	case root.wait == onCollector:
		return " The program probably allocates faster than it can collect, or is at its memory limit."
	case w.lasts && len(w.holders[end].rivals) > 0:
		var places []string
		for _, a := range w.holders[end].rivals {
			places = append(places, symbol.Located(a.place))
		}
		return " Its holder may be in " + english.List(distinct(places), " or in ") + "."
	case !w.lasts || w.dump.Truncated || w.holders[end].contested:
		return ""
	case end.kind == aLock && end.writer != nil:
		return " The writer in " + symbol.Located(end.writer.place) + " waits for a reader, and none is seen, so probably a read lock was not released."
	case end.kind == aLock:
		return " No goroutine is seen to hold that lock, so it may have been left locked."
	case open > 0:
		return " " + english.Count(open, "transaction or set of rows is", "transactions or sets of rows are") + " open, and probably never closed."
	case end.leak != "":
		return " No goroutine is seen to use one, so probably " + end.leak + "."
	case end.kind == itsWorkers:
		return " None of its workers is seen, so probably a Done was missed."
	case root.wait == onSend && len(w.links) > 0 && w.links[len(w.links)-1].evidence == loopOfObject:
		return " No other reader is seen, so it may be sending to itself."
	case root.wait == onSend:
		return " No goroutine is seen that would receive."
	case root.wait == onReceive && root.kind == aChannel && len(w.links) > 0 && w.links[len(w.links)-1].on.kind == itsWorkers:
		return " If no more is to come, that channel was not closed."
	default:
		return ""
	}
}

// role says, after "it" or "they", what a holder is to its waiters.
func (w wording) role(k link, n int) string {
	switch {
	case k.on.kind == aLock:
		return probably(k) + agree(n, "holds ", "hold ") + w.held(k)
	case k.on.kind == aPlace || k.evidence == pastSend:
		return "probably " + agree(n, "holds ", "hold ") + k.needs(w.names)
	case k.on.kind == aLeader:
		return agree(n, "makes", "make") + " a shared call"
	case k.on.kind == itsWorkers || k.asWorker:
		return "should finish"
	case k.on.waiters[0].wait == onSend:
		return "should probably read a channel"
	default:
		return "should probably answer"
	}
}

// needs names what a link's waiters need of its holder.
func (k link) needs(names map[*target]string) string {
	switch {
	case k.on.kind == aLock:
		return names[k.on]
	case k.evidence == pastSend:
		return "a place under a channel's limit"
	case k.on.kind == aPlace, k.on.kind == aLeader:
		return strings.TrimPrefix(k.on.waits, "for ")
	case k.on.kind == itsWorkers || k.asWorker:
		return "the end of its work"
	case k.on.waiters[0].wait == onSend:
		return "a receive from the channel"
	default:
		return "an answer"
	}
}

// linkSentence tells of the waiters of a holder. That is the root if isRoot, and else the last sentence's subject.
func (w wording) linkSentence(k link, isRoot bool) string {
	n := max(k.alike, 1)
	if !isRoot {
		return w.waitersOf(k.on, "for "+agree(k.target.count, "that one", "those"))
	}
	it, them := agree(n, "It", "They"), agree(n, "it", "them")
	if k.target.count > n && (k.target.kind == aLock || k.target.kind == aPlace) {
		it, them = fmt.Sprintf("%d of them, in %s,", n, symbol.Located(k.at())), fmt.Sprintf("%s in %s", agree(n, "the one", "those"), symbol.ShortName(k.place))
	}
	waiter, _ := k.on.commonestWaiter()
	var sentence string
	switch {
	case k.on.kind == aLock, k.on.kind == aPlace, k.evidence == pastSend:
		sentence = it + " " + w.role(k, n) + ", and " + lowerFirst(w.waitersOf(k.on, "for "+agree(n, "it", "one")))
	case k.on.kind == aLeader:
		sentence = w.waitersOf(k.on, "for its result")
	case k.on.kind == itsWorkers || k.asWorker:
		sentence = w.waitersOf(k.on, "for "+them)
	case waiter.wait == onSend:
		sentence = it + agree(n, " is probably the reader", " are probably the readers") + " of the channel on which " + lowerFirst(w.waitersOf(k.on, "to send"))
	default:
		sentence = w.waitersOf(k.on, "for what is probably "+agree(n, "its", "their")+" answer")
	}
	return sentence
}

func lowerFirst(s string) string { return strings.ToLower(s[:1]) + s[1:] }

// waitersOf gives "4 goroutines wait for it in main.f (f.go:1)."
func (w wording) waitersOf(t *target, what string) string {
	waiter, alike := t.commonestWaiter()
	where := " in "
	if alike < t.count {
		where = fmt.Sprintf(", %d of them in ", alike)
	}
	long := ""
	if t.kind == aLock {
		long = forUpTo(t.maxWait)
	}
	return fmt.Sprintf("%s %s %s%s%s%s.", who(waiter, t.count), agree(t.count, "waits", "wait"), what, where, symbol.Located(waiter.place), long)
}

// victims counts the waiters that no sentence has named.
func (w wording) victims(rest []link) string {
	n := 0
	var most *target
	for _, k := range distinctTargets(rest) {
		n += k.count
		if most == nil || k.waiters[0].timedOut || k.count > most.count && !most.waiters[0].timedOut {
			most = k
		}
	}
	for _, k := range w.cycle() {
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
	text := " " + english.Count(n, "more goroutine waits", "more goroutines wait") + " behind " + agree(min(w.loop+2, 2), "those", "it")
	waiter, _ := most.commonestWaiter()
	if slices.ContainsFunc(w.links, func(k link) bool { return k.place == waiter.place && w.loop >= 0 }) {
		return text + "."
	}
	return text + agree(n, ", in ", ", such as in ") + symbol.Located(waiter.place) + "."
}

func distinctTargets(links []link) []*target {
	targets := make([]*target, len(links))
	for i, k := range links {
		targets[i] = k.on
	}
	return distinct(targets)
}

func (w wording) cycleSentence() string {
	cycle := w.cycle()
	k := cycle[0]
	switch {
	case len(cycle) > 1:
	case k.on.kind == aLock && k.hold == nil && k.strength < shown && k.request != toRunOnce:
		// A caller of the waiting method need not hold the lock.
		return fmt.Sprintf("Either %s holds %s and waits %s%s%s, or an earlier call left it locked.",
			subject(k), w.names[k.on], k.waitsFor(map[*target]string{k.on: "it"}), w.elsewhere(k), behindWriter(k))
	case k.on.kind == aLock:
		return fmt.Sprintf("A goroutine %swaits for its own lock: %s holds %s and waits %s%s%s.", probably(k),
			subject(k), w.held(k), k.waitsFor(map[*target]string{k.on: "it"}), w.elsewhere(k), behindWriter(k))
	case k.on.kind == aPlace:
		how := ""
		if k.evidence == keptEvidence {
			how = " in a transaction or in open rows"
		}
		if k.alike == k.on.count {
			return fmt.Sprintf("%s in %s, and %s one%s.", w.hasWaited(k.actor, k.alike, k.on.maxWait), w.site(k.actor), agree(k.alike, "already holds", "each already holds"), how)
		}
		return fmt.Sprintf("%s. %d of them, in %s, %s one%s.", w.hasWaited(k.actor, k.on.count, k.on.maxWait), k.alike, w.site(k.actor), agree(k.alike, "already holds", "already hold"), how)
	case k.on.kind == itsWorkers || k.asWorker:
		return fmt.Sprintf("%s in %s. It is probably waiting for itself, because it is the goroutine that runs %s.",
			w.hasWaited(k.actor, 1, k.Wait), symbol.Located(k.place), symbol.ShortName(k.Frames[k.outer]))
	default:
		return fmt.Sprintf("%s in %s. %s probably the only %s of that channel.", w.hasWaited(k.actor, k.alike, k.Wait), w.site(k.actor),
			agree(k.alike, "It is itself", "They are themselves"), agree(k.alike, "reader", "readers"))
	}

	opening, clauses := "There is %sa lock cycle: ", make([]string, len(cycle))
	for i, k := range cycle {
		if k.on.kind != aLock {
			opening = "Goroutines %swait for each other: "
			clauses[i] = fmt.Sprintf("%s, which %s, %s", w.site(k.actor), strings.Replace(w.role(k, 1), "probably ", "", 1), k.doing(w.names, 1))
			continue
		}
		clauses[i] = fmt.Sprintf("%s %s and %s%s%s", subject(k), strings.Replace(w.role(k, 1), "probably ", "", 1), k.doing(w.names, 1), w.elsewhere(k), behindWriter(k))
	}
	return fmt.Sprintf(opening, probably(cycle...)) + english.List(clauses, "; ") + "."
}

// behindWriter explains why a reader waits for a lock that readers hold.
func behindWriter(k link) string {
	if k.target.writer == nil || k.request != toRead {
		return ""
	}
	return ", behind the writer in " + symbol.Located(k.target.writer.place)
}

func probably(links ...link) string {
	if slices.ContainsFunc(links, link.isInferred) {
		return "probably "
	}
	return ""
}

func (k link) isInferred() bool { return k.hold == nil || k.strength < proven }

// lockEvidence has the words for each strength of a guess.
var lockEvidence = map[strength]string{
	nearby:   "it is in the file that uses the lock",
	related:  "it was given the lock's object",
	circular: "it is in a method of the lock's type, further out than its wait",
	likely:   "it is in a method of the lock's object",
	shown:    "others wait for the lock earlier in its function",
}

func (k link) why() string {
	if k.hold != nil {
		return "the source shows that it has taken the lock"
	}
	return cmp.Or(k.evidence, lockEvidence[k.strength])
}

func subject(k link) string {
	if k.isInLibrary() {
		return symbol.Located(k.place)
	}
	if k.orIn.Function == "" || k.orIn.Function == k.place.Function || k.orIn.Function == k.holdsIn().Function {
		return symbol.Located(k.at())
	}
	return symbol.Located(k.at()) + ", or its callee " + symbol.ShortName(k.orIn) + ","
}

func (w wording) held(k link) string {
	if k.takenAt() == (parser.Frame{}) {
		return w.names[k.on]
	}
	return w.names[k.on] + ", taken at " + symbol.Position(k.takenAt()) + ","
}

// elsewhere says where a holder waits, unless that is where it holds its lock.
func (w wording) elsewhere(k link) string {
	if k.place == k.at() || k.isInLibrary() {
		return ""
	}
	return " in " + symbol.Located(k.place)
}

// isInLibrary reports whether a lock is held by a library that the user's code has called.
func (k link) isInLibrary() bool {
	return k.on.kind == aLock && slices.Index(k.Frames, k.place) > k.frame
}

func exitsClause(exits []Exit) string {
	clauses := make([]string, len(exits))
	for i, exit := range exits {
		clauses[i] = symbol.Located(exit.TakenAt)
		if exit.LeftAt.Line != 0 {
			clauses[i] += " takes it and returns at " + symbol.Position(exit.LeftAt) + " without unlocking"
		}
	}
	if exits[0].LeftAt.Line == 0 {
		return "probably a recovered panic skipped the unlock, which is not deferred in " + english.List(clauses, ", ")
	}
	return english.List(clauses, "; ")
}

func forUpTo(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return ", the longest for " + minutes(d)
}

func minutes(d time.Duration) string { return english.Count(int(d/time.Minute), "minute", "minutes") }
