// Package hang finds out what a dump's goroutines wait for, and follows each wait to its root.
//
// Everything reads one wait graph. An actor is a goroutine, or several that look alike. Each waits
// for one target: a lock, its workers, a channel's reader, a place in a pool, or something outside.
// A claim is the evidence that an actor keeps a target from moving. A story follows the claims until
// they form a cycle or end, and its shape decides its findings.
package hang

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// Options are what is known of a dump before its goroutines are read.
type Options struct {
	Cause   schema.CauseKind
	Failed  bool // a goroutine is to blame for the dump
	Modules symbol.Modules
	Watched []Observation // if there are any, the findings are about these goroutines only
	// LoadSource may be nil, or return nil. Loading takes seconds, so it is called only where the code can add something.
	LoadSource func() Source
}

// An Analysis is what a dump's goroutines show.
type Analysis struct {
	Findings []Finding       // the most telling first
	Tests    []*parser.Group // those that had spent a while in their own code at a time-out

	graph   *graph
	stories []*story // the most telling first, also those that are no finding
}

// A Finding is a shape among a dump's goroutines. One part of the wait graph can show several,
// which then share their sentence and their graph.
type Finding struct {
	Kind     schema.FindingKind
	Sentence string
	// Groups are the goroutines that it is about: those that block others, then their victims.
	Groups []*parser.Group
	// Blamed says where the bug is. It leaves out the victims, which differ from dump to dump.
	Blamed []parser.Stack

	// Roots are what all the others wait for in the end. In a cycle each waits for the next, and the
	// last for the first. A finding that only counts goroutines, such as a pile-up, has none.
	Roots []*Node
	// Edges lead to the roots. Each one's To is a root, or the From of an earlier one.
	Edges []Edge
	// Exits are the ways in which an abandoned lock can have been left locked. Its root is its waiters.
	Exits []Exit
}

// A Node is some goroutines that wait for the same thing.
type Node struct {
	Group     *parser.Group // of most of them
	Goroutine uint64        // one of them; 0 in a profile at debug=1
	Count     int
	At        parser.Frame // in the user's code, if the stack has any
	Doing     string       // said of one: "waits for Stock.mu", "is running"
}

// An Edge says that From waits for To, and how that is known.
type Edge struct {
	From, To *Node
	For      string // what To has that From needs: "Stock.mu", "a database connection"
	Evidence string // "it is in a method of the lock's object"
	Inferred bool   // the evidence allows another explanation

	HoldsIn parser.Frame // the frame of To that holds a lock; zero for any other edge
	TakenAt parser.Frame // the call that took that lock; zero without the source

	isHeld bool // For is a lock or a place
}

// An Exit is a way out of a function that leaves a lock locked.
type Exit struct {
	TakenAt parser.Frame
	LeftAt  parser.Frame // zero where only a panic can skip the unlock
}

func (e Exit) isReturn() bool { return e.LeftAt.Line != 0 }

// Analyze reads the goroutines of d, which it does not change.
func Analyze(d *parser.Dump, opts Options) *Analysis {
	gr := newGraph(d, opts)
	a := &Analysis{graph: gr, stories: gr.stories(), Tests: groupsOf(gr.tests)}
	for _, s := range a.stories {
		a.Findings = append(a.Findings, s.findings()...)
	}
	a.Findings = gr.withObserved(slices.Concat(a.Findings, gr.allBlocked(), gr.leaked(), gr.lockContention(), gr.pileups(a.stories), gr.stuck()))
	slices.SortStableFunc(a.Findings, func(x, y Finding) int { return rank(x.Kind) - rank(y.Kind) })
	return a
}

func rank(kind schema.FindingKind) int { return slices.Index(schema.FindingKinds, kind) }

// Bug returns the finding that names the dump's bug, or the zero Finding. A deadlock and a time-out are
// named by their own goroutines, so for them only a finding about locks or numbers counts.
func (a *Analysis) Bug() Finding {
	namesItself := a.graph.Cause == schema.Deadlock || a.graph.Cause == schema.TestTimeout
	for _, f := range a.Findings {
		if !namesItself || rank(f.Kind) < rank(schema.WaitCycle) || rank(f.Kind) > rank(schema.UnclosedBody) {
			return f
		}
	}
	return Finding{}
}

// WaitsForLockOrPool reports whether a group's frames show a wait for a mutex or for a place in a pool.
func WaitsForLockOrPool(g *parser.Group) bool {
	p := newGraph(&parser.Dump{}, Options{}).postOf(g)
	return p.kind == aLock || p.kind == aPlace
}
