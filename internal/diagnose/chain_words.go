package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/parser"
)

// lockNames names the locks of a chain, and tells equal names apart by their addresses.
func lockNames(links []link) map[*lock]string {
	names, uses := map[*lock]string{}, map[string]int{}
	for _, k := range links {
		names[k.lock] = k.lock.title()
		uses[names[k.lock]]++
	}
	for l, name := range names {
		if uses[name] > 1 && l.address != 0 {
			names[l] = fmt.Sprintf("%s at %#x", name, l.address)
		}
	}
	return names
}

func (l *lock) title() string {
	if name := l.name(); name != nil {
		return clip(name.Text)
	}
	waiter, _ := l.commonestWaiter()
	what := "lock"
	if waiter.request == toRunOnce {
		what = "Once"
	}
	// A method can also take a global lock, or another object's.
	if owner := waiter.ownerType(); owner != "" && (l.object == 0 || l.mayLieIn(l.object)) {
		return clip(owner[strings.LastIndexByte(owner, '.')+1:]) + "'s " + what
	}
	return "a " + what
}

func waitFor(r request, name string) string {
	switch r {
	case toRead:
		return "to read " + name
	case toWrite, toQueue:
		return "to write " + name
	default:
		return "for " + name
	}
}

// chainSentence names the blocker before its victims. name and longest are those of the chain's first lock.
func chainSentence(p Pattern, name string, longest time.Duration) string {
	probably := ""
	if p.Inferred {
		probably = "probably "
	}
	some := ""
	if len(p.Groups) > len(p.Chain) {
		some = "most often "
	}
	victims := fmt.Sprintf("%s for it, %sin %s%s.", plural(p.Victims, "goroutine waits", "goroutines wait"),
		some, Located(p.Chain[len(p.Chain)-1].WaitsAt), forUpTo(longest))
	switch p.Finding {
	case BlockedHolder:
		holder := p.Chain[0]
		return fmt.Sprintf("%s %sholds %s while it waits %s%s. %s",
			Located(holder.HoldsIn), probably, held(holder), holder.Waits, elsewhere(holder), victims)
	case AbandonedLock:
		return fmt.Sprintf("Nobody in the dump holds %s: %s. %s", name, exitsClause(p.Exits), victims)
	default:
		return cycleSentence(p, probably)
	}
}

func cycleSentence(p Pattern, probably string) string {
	var clauses []string
	holders := 0
	for _, party := range p.Chain {
		if party.Holds == "" {
			clauses[len(clauses)-1] += ", behind the writer in " + Located(party.WaitsAt)
			continue
		}
		holders++
		clauses = append(clauses, fmt.Sprintf("%s holds %s and waits %s%s", Located(party.HoldsIn), held(party), party.Waits, elsewhere(party)))
	}
	opening := "There is " + probably + "a lock cycle: "
	if holders == 1 {
		opening = "A goroutine " + probably + "waits for its own lock: "
	}
	sentence := opening + list(clauses, "; ") + "."
	if p.Victims > 0 {
		sentence += " " + plural(p.Victims, "more goroutine waits", "more goroutines wait") + " behind it."
	}
	return sentence
}

func held(p Party) string {
	if p.TakenAt == (parser.Frame{}) {
		return p.Holds
	}
	return p.Holds + ", taken at " + position(p.TakenAt) + ","
}

// elsewhere says where a party waits, unless that is where it holds its lock.
func elsewhere(p Party) string {
	if p.WaitsAt == p.HoldsIn {
		return ""
	}
	return " in " + Located(p.WaitsAt)
}

func exitsClause(exits []Exit) string {
	clauses := make([]string, len(exits))
	for i, exit := range exits {
		clauses[i] = Located(exit.TakenAt)
		if exit.LeftAt.Line != 0 {
			clauses[i] += " takes it and returns at " + position(exit.LeftAt) + " without unlocking"
		}
	}
	if exits[0].LeftAt.Line == 0 {
		return "probably a recovered panic skipped the unlock, which is not deferred in " + list(clauses, ", ")
	}
	return list(clauses, "; ")
}
