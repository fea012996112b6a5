package hang

import (
	"cmp"
	"path"
	"strings"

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

// An actor is a goroutine, or those members of a group of which the dump keeps no details.
// Its embedded meaning is its own wait, and not that of its target as a whole.
type actor struct {
	*post
	parser.Goroutine
	count  int
	args   []string
	target *target
}

func (gr *graph) addActors(p *post) {
	g := p.Group
	detailed := make([]actor, len(g.Details))
	for i, d := range g.Details {
		detailed[i] = actor{post: p, Goroutine: d.Goroutine, count: 1, args: d.Args}
		gr.actors = append(gr.actors, &detailed[i])
	}
	// The others differ only in what they wait for.
	rest := map[uint64]*actor{}
	add := func(member parser.Goroutine, n int) {
		if p.request == noRequest {
			member.Awaits = 0
		}
		a := rest[member.Awaits]
		if a == nil {
			a = &actor{post: p, Goroutine: member}
			rest[member.Awaits], gr.actors = a, append(gr.actors, a)
		}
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

func isOnce(f parser.Frame) bool { return f.Function == "sync.(*Once).Do" }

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

func (p *post) lockClass() string {
	if wants := p.reading.Wants; wants != nil && len(wants.Classes) > 0 {
		return wants.Classes[0]
	}
	return cmp.Or(p.ownerType(), p.asksIn().Function, path.Base(p.asksIn().File))
}

// arguments returns those of a frame, if the dump keeps them.
func (a *actor) arguments(frame int) string {
	if frame >= len(a.args) {
		return ""
	}
	return a.args[frame]
}

// wasGiven reports whether one of a frame's arguments, from a position on, fits.
func (a *actor) wasGiven(frame, from int, fits func(word) bool) bool {
	for i, w := range wordsOf(a.arguments(frame)) {
		if i >= from && fits(w) {
			return true
		}
	}
	return false
}

// receiver returns the first argument of a method, if that is a pointer.
func (a *actor) receiver(frame int) word {
	if frame < len(a.args) && a.traits[frame].hasReceiver {
		if w := firstWord(a.args[frame]); w.isPointer() {
			return w
		}
	}
	return word{}
}

// lockAddress is where the lock that a waits for lies, by the dump or else by the source.
func (a *actor) lockAddress() uint64 {
	if a.Awaits != 0 || a.reading.Wants == nil {
		return a.Awaits
	}
	return a.addressOf(*a.reading.Wants).ifSure()
}

// lockObject is the receiver of the method in which a asks for a lock, or 0.
func (a *actor) lockObject() uint64 { return a.receiver(a.caller).ifSure() }

// lock returns the lock that a is blocked on, or nil.
func (a *actor) lock() *target {
	if a.target == nil || a.target.kind != aLock {
		return nil
	}
	return a.target
}

// lockRequest says which lock call p is in, and returns the index of the frame that made it.
// A goroutine that is runnable there has just been woken.
func (p *post) lockRequest() (r request, caller int) {
	for ; caller < len(p.Frames) && p.traits[caller].lockInternal; caller++ {
		name := strings.TrimPrefix(p.Frames[caller].Function, "internal/")
		switch {
		case name == "sync.(*Mutex).Lock":
			r = toLock
		case name == "sync.(*RWMutex).RLock":
			r = toRead
		case name == "sync.(*RWMutex).Lock" && r == toLock:
			r = toQueue
		case name == "sync.(*RWMutex).Lock":
			r = toWrite
		case isOnce(p.Frames[caller]) && r != noRequest:
			r = toRunOnce
		}
	}
	// Where the lock call is lost, the state tells.
	if p.State == "sync.RWMutex.RLock" {
		r = cmp.Or(r, toRead)
	} else if p.wait == onMutex {
		r = cmp.Or(r, toLock)
	}
	return r, max(min(caller, len(p.Frames)-1), 0)
}
