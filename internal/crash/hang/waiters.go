package hang

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A request is the way in which a goroutine asks for a lock.
type request uint8

const (
	noRequest request = iota
	toLock            // a Mutex
	toRunOnce         // a Once that another goroutine is running
	toRead            // an RWMutex, behind a writer that holds it or waits for it
	toQueue           // an RWMutex, behind another writer
	toWrite           // an RWMutex, behind its readers
)

// A post is a group, with what its stack says about locks.
type post struct {
	*parser.Group
	request request
	caller  int          // the frame that asked for the lock
	place   parser.Frame // where a person would say that it is
	early   bool         // others wait further down the function that asks, and none further up
	traits  []traits     // for each frame
	reading Reading
}

// traits are what a frame's name says, worked out once for all the members of a group.
type traits struct {
	owner       string // the type whose method it is, or ""
	hasReceiver bool   // a closure has none, and a generic method prints its dictionary in that place
	application bool
	wrapper     bool
	loops       bool
}

func traitsOf(f parser.Frame) traits {
	origin := symbol.OriginOf(f)
	t := traits{owner: receiverType(f), application: symbol.IsApplication(f), wrapper: origin.Generated}
	t.hasReceiver = t.owner != "" && !origin.Closure && !strings.Contains(f.Function, "[")
	t.loops = !origin.Closure && isLoopName(origin.Declared)
	return t
}

// An actor is a goroutine, or those members of a group of which the dump keeps no details.
type actor struct {
	*post
	parser.Goroutine
	count int
	args  []string
	words [][]word // args, once they are parsed
	wants *lock    // nil unless it is blocked on one
}

func (lg *lockGraph) addGroup(g *parser.Group) {
	p := &post{Group: g, place: lg.where(g), traits: make([]traits, len(g.Frames)), reading: lg.read(g)}
	p.request, p.caller = requestOf(g)
	for i, f := range g.Frames {
		p.traits[i] = traitsOf(f)
	}
	for _, d := range g.Details {
		lg.actors = append(lg.actors, &actor{post: p, Goroutine: d.Goroutine, count: 1, args: d.Args})
	}
	// The others differ only in what they wait for.
	rest := map[uint64]*actor{}
	add := func(member parser.Goroutine, n int) {
		if p.request == noRequest {
			member.Awaits = 0
		}
		if rest[member.Awaits] == nil {
			rest[member.Awaits] = &actor{post: p, Goroutine: member}
			lg.actors = append(lg.actors, rest[member.Awaits])
		}
		a := rest[member.Awaits]
		a.count, a.Wait = a.count+n, max(a.Wait, member.Wait)
	}
	last := parser.Goroutine{Wait: g.MaxWait}
	for i, member := range g.Goroutines {
		last = member
		if i >= len(g.Details) {
			add(member, 1)
		}
	}
	if unlisted := g.Count - len(g.Goroutines); unlisted > 0 {
		if len(g.Goroutines) > 0 && last.Awaits != g.Goroutines[0].Awaits {
			last.Awaits = 0
		}
		add(last, unlisted)
	}
}

// requestOf says which lock call a group is in, and returns the index of the frame that made it.
// A goroutine that is runnable there has just been woken.
func requestOf(g *parser.Group) (r request, caller int) {
	for ; caller < len(g.Frames); caller++ {
		f := g.Frames[caller]
		name := strings.TrimPrefix(f.Function, "internal/")
		switch {
		case name == "sync.(*Mutex).Lock", name == "sync.(*Mutex).lockSlow":
			r = toLock
		case name == "sync.(*RWMutex).RLock":
			r = toRead
		case name == "sync.(*RWMutex).Lock" && r == toLock:
			r = toQueue
		case name == "sync.(*RWMutex).Lock":
			r = toWrite
		case isOnce(f) && r != noRequest:
			r = toRunOnce
		case !isLockInternal(f):
			return cmp.Or(r, requestByState(g)), caller
		}
	}
	return cmp.Or(r, requestByState(g)), max(caller-1, 0)
}

// requestByState serves a stack whose lock call is lost.
func requestByState(g *parser.Group) request {
	switch {
	case g.State == "sync.RWMutex.RLock":
		return toRead
	case waitOf(g) == onMutex:
		return toLock
	default:
		return noRequest
	}
}

func isOnce(f parser.Frame) bool {
	return f.Function == "sync.(*Once).doSlow" || f.Function == "sync.(*Once).Do"
}

var lockWrapper = regexp.MustCompile(`utex\)\.R?Lock$|\)\.(r?lock|rLock)$`)

// isLockInternal reports whether f is the runtime, package sync, or a program's own wrapper of a mutex.
func isLockInternal(f parser.Frame) bool {
	pkg, name := symbol.Split(f.Function)
	return pkg == "runtime" || pkg == "sync" || pkg == "sync/atomic" || pkg == "internal/sync" || symbol.IsWrapper(f) || strings.HasSuffix(f.File, "sync/oncefunc.go") ||
		lockWrapper.MatchString(name)
}

// receiverType returns "a/b.T" for a method of *T, and for a closure inside one.
func receiverType(f parser.Frame) string {
	pkg, name := symbol.Split(f.Function)
	i := strings.LastIndex(name, "(*")
	if i < 0 || symbol.IsWrapper(f) {
		return ""
	}
	receiver, _, _ := strings.Cut(name[i+len("(*"):], ")")
	return pkg + "." + strings.TrimSuffix(receiver, "[...]")
}

func (p *post) asksIn() parser.Frame {
	if len(p.Frames) == 0 {
		return parser.Frame{}
	}
	return p.Frames[p.caller]
}

// ownerType is the type whose method asks for the lock, or "".
func (p *post) ownerType() string {
	if len(p.traits) == 0 {
		return ""
	}
	return p.traits[p.caller].owner
}

func (p *post) lockKind() string {
	if wants := p.reading.Wants; wants != nil && len(wants.Classes) > 0 {
		return wants.Classes[0]
	}
	return cmp.Or(p.ownerType(), p.asksIn().Function, path.Base(p.asksIn().File))
}

// arguments returns those of a frame, if the dump keeps them.
func (a *actor) arguments(frame int) []word {
	if frame >= len(a.args) {
		return nil
	}
	if a.words == nil {
		a.words = make([][]word, len(a.args))
	}
	if a.words[frame] == nil {
		a.words[frame] = splitArguments(a.args[frame])
	}
	return a.words[frame]
}

// receiver returns the first argument of a method, if that is a pointer.
func (a *actor) receiver(frame int) word {
	if frame >= len(a.args) || !a.traits[frame].hasReceiver || !a.arguments(frame)[0].isPointer() {
		return word{}
	}
	return a.arguments(frame)[0]
}

// lockAddress is where the lock that a waits for lies, by the dump or else by the source.
func (a *actor) lockAddress() uint64 {
	if a.Awaits != 0 || a.reading.Wants == nil {
		return a.Awaits
	}
	if at := a.addressOf(*a.reading.Wants); at.sure {
		return at.value
	}
	return 0
}

// lockObject is the receiver of the method in which a asks for a lock, or 0.
func (a *actor) lockObject() uint64 {
	if r := a.receiver(a.caller); r.sure {
		return r.value
	}
	return 0
}
