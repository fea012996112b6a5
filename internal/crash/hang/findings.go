package hang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Finding is a shape among a dump's goroutines, with the goroutines that show it.
type Finding struct {
	Kind     schema.FindingKind
	Sentence string
	// Groups are the goroutines that it is about: those that block others, then their victims.
	Groups []*parser.Group
	// Blamed says where the bug is. It leaves out the victims, which differ from dump to dump.
	Blamed []parser.Stack

	// Chain is who waits for whom, in a finding about a lock. In a cycle each party waits for the
	// next, and the last for the first. A blocked holder is followed by one of its lock's waiters,
	// and an abandoned lock has only a waiter.
	Chain []Party
	// Exits are the ways in which an abandoned lock can have been left locked.
	Exits []Exit
	// Victims counts the goroutines that wait for the chain's locks, directly or not, without being to blame.
	Victims int
	// Repeats counts the other objects that are seen to hang in the same way.
	Repeats int
	// Inferred is set where the evidence allows another explanation.
	Inferred bool
}

// A Party is one goroutine in a chain.
type Party struct {
	Group     *parser.Group
	Goroutine uint64 // 0 in a profile at debug=1

	Holds   string       // the lock that others wait for, or ""
	HoldsIn parser.Frame // the frame that holds it
	OrIn    parser.Frame // a frame under HoldsIn that may be the one; zero with the source
	TakenAt parser.Frame // the call that took it; zero without the source

	Waits   string // completes "waits ...": "for Stock.mu", "to send on a channel"
	WaitsAt parser.Frame
}

// An Exit is a way out of a function that leaves a lock locked.
type Exit struct {
	TakenAt parser.Frame
	LeftAt  parser.Frame // zero where only a panic can skip the unlock
}

// findPatterns applies every rule, and returns the patterns in the order of [schema.FindingKinds].
func (e *examination) findPatterns() []Finding {
	e.locks = e.readLocks()
	return slices.Concat(e.locks.patterns(), e.allBlocked(), e.leaked(), e.lockContention(), e.pileups(), e.stuck())
}

// tell divides the patterns' sentences between the diagnosis and the notes. The diagnosis is all
// that a record carries, so it has the first finding and every pile-up that this does not explain.
func tell(patterns []Finding) (diagnosis string, notes []string) {
	var told []string
	var named []*parser.Group
	for _, p := range patterns {
		if p.Kind == patterns[0].Kind || p.Kind == schema.Pileup && !slices.Contains(named, p.Groups[0]) {
			told, named = append(told, p.Sentence), append(named, p.Groups...)
		} else {
			notes = append(notes, p.Sentence)
		}
	}
	return strings.Join(told, " "), notes
}

// Stacks returns up to n groups: first those that a pattern names, then the largest, and last
// the runtime's own.
func (a *Analysis) Stacks(n int) []Stack {
	e, patterns := a.e, a.Findings
	if e.dump.Count < 2 || n <= 0 {
		return nil
	}
	var ranked []*parser.Group
	add := func(g *parser.Group) {
		if len(ranked) < n && !slices.Contains(ranked, g) {
			ranked = append(ranked, g)
		}
	}
	// One pattern's many victims must not crowd out the next one's blocker.
	for _, p := range patterns {
		for _, g := range p.Groups[:min(len(p.Groups), cmp.Or(len(p.Chain), 1))] {
			add(g)
		}
	}
	for _, p := range patterns {
		for _, g := range p.Groups {
			add(g)
		}
	}
	for _, ofRuntime := range []bool{false, true} {
		for i := 0; i < len(e.dump.Groups) && len(ranked) < n; i++ {
			if g := &e.dump.Groups[i]; servesRuntime(g) == ofRuntime {
				add(g)
			}
		}
	}
	stacks := make([]Stack, len(ranked))
	for i, g := range ranked {
		stacks[i] = Stack{Group: *g, Top: e.modules.Top(g.Frames), Place: e.where(g)}
	}
	return stacks
}
