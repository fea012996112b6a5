package hang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// lockNames names the locks of a chain, and tells equal names apart by their addresses.
func lockNames(links []link) map[*lock]string {
	names, uses := map[*lock]string{}, map[string]int{}
	for _, k := range links {
		names[k.lock] = k.title()
		uses[names[k.lock]]++
	}
	for l, name := range names {
		if uses[name] > 1 && l.address != 0 {
			names[l] = fmt.Sprintf("%s at %#x", name, l.address)
		}
	}
	return names
}

func (k link) title() string {
	if name := k.lock.name(); name != nil {
		return english.Clip(name.Text)
	}
	waiter, _ := k.lock.commonestWaiter()
	what := "lock"
	if waiter.request == toRunOnce {
		what = "Once"
	}
	// A method can also take a global lock, or another object's.
	if owner := waiter.ownerType(); owner != "" && owner == k.traits[k.frame].owner && (k.lock.object == 0 || k.lock.mayLieIn(k.lock.object)) {
		return "the " + english.Clip(owner[strings.LastIndexByte(owner, '.')+1:]) + " " + what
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

// chainSentence names the blocker before its victims. first is the chain's first lock, and name its name.
func chainSentence(p Finding, name string, first *lock) string {
	probably := ""
	if p.Inferred {
		probably = "probably "
	}
	var sentence string
	switch p.Kind {
	case schema.BlockedHolder:
		holder := p.Chain[0]
		sentence = fmt.Sprintf("%s %sholds %s while it waits %s%s. %s",
			subject(holder), probably, held(holder), holder.Waits, elsewhere(holder), victimsSentence(p, first))
	case schema.AbandonedLock:
		sentence = fmt.Sprintf("Nobody in the dump holds %s: %s. %s", name, exitsClause(p.Exits), victimsSentence(p, first))
	default:
		sentence = cycleSentence(p, probably)
	}
	if p.Repeats > 0 {
		sentence += " At least " + english.Count(p.Repeats, "other object hangs", "other objects hang") + " in the same way."
	}
	return sentence
}

func victimsSentence(p Finding, l *lock) string {
	where := " in "
	if _, n := l.commonestWaiter(); n < l.count {
		where = fmt.Sprintf(", %d of them in ", n)
	}
	sentence := english.Count(l.count, "goroutine waits", "goroutines wait") + " for it" + where + symbol.Located(p.Chain[len(p.Chain)-1].WaitsAt) + forUpTo(l.maxWait)
	if more := p.Victims - l.count; more > 0 {
		sentence += ", and " + english.Count(more, "more waits", "more wait") + " behind those"
	}
	return sentence + "."
}

func subject(p Party) string {
	if p.OrIn == (parser.Frame{}) {
		return symbol.Located(p.HoldsIn)
	}
	return symbol.Located(p.HoldsIn) + ", or its callee " + symbol.ShortName(p.OrIn) + ","
}

func cycleSentence(p Finding, probably string) string {
	holders := slices.DeleteFunc(slices.Clone(p.Chain), func(party Party) bool { return party.Holds == "" })
	opening := "There is " + probably + "a lock cycle: "
	if len(holders) == 1 {
		opening = "A goroutine " + probably + "waits for its own lock: "
	}
	var clauses []string
	for _, party := range p.Chain {
		if party.Holds == "" {
			clauses[len(clauses)-1] += ", behind the writer in " + symbol.Located(party.WaitsAt)
			continue
		}
		waits := party.Waits
		if len(holders) == 1 {
			waits = strings.TrimSuffix(waits, party.Holds) + "it"
		}
		clauses = append(clauses, fmt.Sprintf("%s holds %s and waits %s%s", subject(party), held(party), waits, elsewhere(party)))
	}
	sentence := opening + english.List(clauses, "; ") + "."
	if p.Victims > 0 {
		sentence += " " + english.Count(p.Victims, "more goroutine waits", "more goroutines wait") + " behind it."
	}
	return sentence
}

func held(p Party) string {
	if p.TakenAt == (parser.Frame{}) {
		return p.Holds
	}
	return p.Holds + ", taken at " + symbol.Position(p.TakenAt) + ","
}

// elsewhere says where a party waits, unless that is where it holds its lock.
func elsewhere(p Party) string {
	if p.WaitsAt == p.HoldsIn {
		return ""
	}
	return " in " + symbol.Located(p.WaitsAt)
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
