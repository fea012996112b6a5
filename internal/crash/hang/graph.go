package hang

import (
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A graph is who waits for what. Nothing changes it once it is built, but for the memory of holders.
type graph struct {
	Options
	dump    *parser.Dump
	source  Source   // may be nil
	posts   []*post  // one for each group, in the dump's order
	actors  []*actor // without the runtime's own workers
	targets []*target
	locks   []*target // the targets that are locks

	tests      []*post // those that used the time up
	standstill []*post // the program's goroutines, if each waits for another or seems to

	traits  map[parser.Frame]traits
	ofKind  map[string][]*target // the locks, by their class
	holders map[*target]verdict
}

// A kind is a sort of thing to wait for. It decides how a holder is sought.
type kind uint8

const (
	nothing    kind = iota // it runs, sleeps, or can never go on
	aLock                  // a mutex, or a Once
	itsWorkers             // the goroutines that a WaitGroup counts
	aChannel               // or a Cond: another goroutine must act
	aPlace                 // in a pool, or under a limit
	aLeader                // the one goroutine that makes a shared call
	outside                // a peer, a child process, a pipe or a file
	aBody                  // a response's, which its receiver must close
)

// A target is what some goroutines wait for. Where the dump does not tell several apart, it stands for them all.
type target struct {
	meaning
	waiters    []*actor
	count      int
	maxWait    time.Duration
	address    uint64 // of the lock or channel; 0 if unknown
	cannotMove bool   // one of its waiters cannot

	// Only a lock has these.
	class  string // its declaration, or else the type or function that asks for it
	object uint64 // what it is a part of; 0 if unknown
	writer *actor // one that waits for readers to leave, which shows that readers hold it
	moving bool   // a waiter has been woken to take it
}

func newGraph(d *parser.Dump, opts Options) *graph {
	gr := &graph{Options: opts, dump: d}
	if opts.Failed && d.Count < 2 && len(opts.Watched) == 0 {
		return gr
	}
	gr.traits, gr.ofKind, gr.holders = map[parser.Frame]traits{}, map[string][]*target{}, map[*target]verdict{}
	for i := range d.Groups {
		gr.posts = append(gr.posts, gr.postOf(&d.Groups[i]))
	}
	gr.readHTTP()
	gr.markTimedOut()
	gr.standstill = gr.findStandstill()
	programs := filter(gr.posts, func(p *post) bool { return !p.servesRuntime() })
	wantsLock := func(p *post) bool { return p.request != noRequest }
	if opts.LoadSource != nil && (len(gr.standstill) > 0 || slices.ContainsFunc(programs, wantsLock)) {
		gr.source = opts.LoadSource()
	}
	for _, p := range programs {
		if gr.source != nil {
			p.reading = gr.source.Read(p.Frames)
		}
		gr.addActors(p)
	}
	gr.gatherLocks()
	gr.gatherOthers()
	return gr
}

// gatherOthers gives a target to each actor that waits for no lock: one for each place in the code,
// or for each channel where the dump shows which it is.
func (gr *graph) gatherOthers() {
	type key struct {
		waits   string
		place   parser.Frame
		address uint64
	}
	known := map[key]*target{}
	for _, a := range gr.actors {
		if a.target != nil {
			continue
		}
		k := key{waits: a.waits, place: a.place}
		switch {
		case a.shared:
			k.place = parser.Frame{}
		case a.wait == onSend && a.sharedAddress() != 0:
			k.place, k.address = parser.Frame{}, a.sharedAddress()
		}
		if known[k] == nil {
			known[k] = &target{meaning: a.meaning, address: k.address}
			gr.targets = append(gr.targets, known[k])
		}
		known[k].add(a)
	}
}

func (t *target) add(a *actor) {
	a.target = t
	t.waiters, t.count, t.maxWait = append(t.waiters, a), t.count+a.count, max(t.maxWait, a.Wait)
	t.cannotMove = t.cannotMove || a.cannotMove
}

const stuckAfter = time.Minute

// waitedLong reports whether the dump shows that the wait is no passing one.
func (t *target) waitedLong() bool { return t.maxWait >= stuckAfter || t.cannotMove }

// commonestWaiter returns a waiter from the place that has the most.
func (t *target) commonestWaiter() *actor {
	waiter, _ := commonest(t.waiters, func(a *actor) parser.Frame { return a.place })
	return waiter
}

// countAt returns how many wait in one place.
func (t *target) countAt(place parser.Frame) (n int) {
	for _, a := range t.waiters {
		if a.place == place {
			n += a.count
		}
	}
	return n
}

// commonest returns the first of the actors whose key most goroutines have, and how many that is.
func commonest[K comparable](actors []*actor, key func(*actor) K) (best *actor, n int) {
	counts := map[K]int{}
	for _, a := range actors {
		counts[key(a)] += a.count
	}
	for _, a := range actors {
		if count := counts[key(a)]; count > n {
			best, n = a, count
		}
	}
	return best, n
}

// holderOf returns who keeps a target from moving.
func (gr *graph) holderOf(t *target) verdict {
	v, known := gr.holders[t]
	switch {
	case known:
	case t.kind == aLock:
		v = gr.lockHolder(t)
	default:
		v.claim = gr.infer(familyOf(t))
	}
	gr.holders[t] = v
	return v
}

func (gr *graph) infer(f family) claim {
	switch {
	case f.inner < 0:
		return claim{}
	case f.kind == itsWorkers:
		return gr.worker(f)
	case f.kind == aPlace, f.kind == aLeader:
		return gr.placeHolder(f)
	case f.kind == aChannel && f.wait == onSend:
		return gr.reader(f)
	case f.kind == aChannel:
		return gr.sender(f)
	case f.isIn(pipeWrites):
		return gr.pipeReader(f)
	default:
		return claim{}
	}
}

// where returns a group's innermost application frame, or else the function that it started in.
func (gr *graph) where(g *parser.Group) parser.Frame {
	if top := gr.Modules.Top(g.Frames); top != (parser.Frame{}) {
		return top
	}
	if i := entryOf(g); i >= 0 {
		return g.Frames[i]
	}
	return parser.Frame{Function: "an unknown function"}
}

// stackWriters are the functions with which a goroutine prints the others.
var stackWriters = symbol.SetOf([]string{
	"runtime.Stack", "runtime/pprof.writeGoroutineStacks", "runtime/pprof.writeRuntimeProfile", "testing.(*M).startAlarm.func1",
})

// tookDump reports whether g runs only because it asked for the dump. Go hides the frame of runtime.Stack,
// but prints its caller first.
func (gr *graph) tookDump(g *parser.Group) bool {
	first := &gr.dump.First
	if gr.dump.Kind != parser.FatalSignal && g.State == "running" && first.State == "running" && slices.Equal(g.Frames, first.Frames) {
		return true
	}
	return symbol.Calls(g.Frames, stackWriters) || symbol.Calls(g.Frames, symbol.SignalSenders)
}

// isBusy reports whether a goroutine is at work in a package in which p waits, and so may be about to end that wait.
func (gr *graph) isBusy(p *post) bool {
	packages := map[string]bool{}
	for _, t := range p.traits {
		packages[t.Package] = packages[t.Package] || !t.lockInternal && t.Package != ""
		if t.application {
			break
		}
	}
	return slices.ContainsFunc(gr.posts, func(other *post) bool {
		if len(other.Frames) == 0 { // it runs on another thread, and only its creator is printed
			return other.atWork && packages[other.creator.Package]
		}
		return other.atWork && slices.ContainsFunc(other.traits, func(t traits) bool { return packages[t.Package] })
	})
}

// hasUnseen reports whether a goroutine runs whose stack is not printed. It could hold any lock.
func (gr *graph) hasUnseen() bool {
	return slices.ContainsFunc(gr.posts, func(p *post) bool { return len(p.Frames) == 0 && !p.servesRuntime() })
}

// parentsOf counts, by the goroutine that started them, the live goroutines that are in one of some functions.
// The parent is 0 before Go 1.21.
func (gr *graph) parentsOf(functions ...string) map[uint64]int {
	parents := map[uint64]int{}
	for _, p := range gr.posts {
		if p.isIn(functions) {
			for _, member := range p.Goroutines {
				parents[member.Parent]++
			}
			parents[0] += p.Count - len(p.Goroutines)
		}
	}
	return parents
}
