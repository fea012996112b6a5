package hang

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/parser"
)

// lockNames names the locks of a story, and tells equal names in its chain apart by their addresses.
func (s *story) lockNames() map[*target]string {
	chain := s.cycle
	if chain == nil {
		chain = append(slices.Clip(s.links), claim{on: s.end})
	}
	names, uses := map[*target]string{}, map[string]int{}
	for _, k := range slices.Concat(s.links, chain, s.sides) {
		if k.on.kind == aLock {
			names[k.on] = k.title()
		}
	}
	for _, k := range chain {
		uses[names[k.on]]++
	}
	for l, name := range names {
		if uses[name] > 1 && l.address != 0 {
			names[l] = fmt.Sprintf("%s at %#x", name, l.address)
		}
	}
	return names
}

func (k claim) title() string {
	if name := k.on.name(); name != nil {
		return english.Clip(name.Text)
	}
	waiter, what := k.on.commonestWaiter(), "lock"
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

// behindWriter explains why a reader waits for a lock that readers hold.
func behindWriter(k claim) string {
	if k.target.writer == nil || k.request != toRead {
		return ""
	}
	return ", behind the writer in " + symbol.Located(k.target.writer.place)
}

func probably(links ...claim) string {
	if slices.ContainsFunc(links, claim.isInferred) {
		return "probably "
	}
	return ""
}

func (k claim) isInferred() bool { return k.hold == nil || k.strength < proven }

// lockEvidence has the words for each strength of a guess.
var lockEvidence = map[strength]string{
	nearby:   "it is in the file that uses the lock",
	related:  "it was given the lock's object",
	circular: "it is in a method of the lock's type, further out than its wait",
	likely:   "it is in a method of the lock's object",
	shown:    "others wait for the lock earlier in its function",
}

func (k claim) why() string {
	if k.hold != nil {
		return "the source shows that it has taken the lock"
	}
	return cmp.Or(k.evidence, lockEvidence[k.strength])
}

func subject(k claim) string {
	if k.isInLibrary() {
		return symbol.Located(k.place)
	}
	if k.orIn.Function == "" || k.orIn.Function == k.place.Function || k.orIn.Function == k.holdsIn().Function {
		return symbol.Located(k.at())
	}
	return symbol.Located(k.at()) + ", or its callee " + symbol.ShortName(k.orIn) + ","
}

func (s *story) held(k claim) string {
	if k.takenAt() == (parser.Frame{}) {
		return s.names[k.on]
	}
	return s.names[k.on] + ", taken at " + symbol.Position(k.takenAt()) + ","
}

// elsewhere says where a holder waits, unless that is where it holds its lock.
func elsewhere(k claim) string {
	if k.place == k.at() || k.isInLibrary() {
		return ""
	}
	return " in " + symbol.Located(k.place)
}

// isInLibrary reports whether a lock is held by a library that the user's code has called.
func (k claim) isInLibrary() bool {
	return k.on.kind == aLock && slices.Index(k.Frames, k.place) > k.frame
}

func exitsClause(exits []Exit) string {
	clauses := make([]string, len(exits))
	for i, exit := range exits {
		clauses[i] = symbol.Located(exit.TakenAt)
		if exit.isReturn() {
			clauses[i] += " takes it and returns at " + symbol.Position(exit.LeftAt) + " without unlocking"
		}
	}
	if !exits[0].isReturn() {
		return "probably a recovered panic skipped the unlock, which is not deferred in " + english.List(clauses, ", ")
	}
	return english.List(clauses, "; ")
}

func unheldLock(l *target, v verdict) string {
	switch {
	case len(v.rivals) > 0:
		return " Its holder may be in " + english.List(distinct(v.rivals), " or in ") + "."
	case v.contested:
		return ""
	case l.writer != nil:
		return " The writer in " + symbol.Located(l.writer.place) + " waits for a reader, and none is seen, so probably a read lock was not released."
	default:
		return " No goroutine is seen to hold that lock, so it may have been left locked."
	}
}
