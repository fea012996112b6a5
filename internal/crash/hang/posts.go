package hang

import (
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A post is a group, with what its stack says.
type post struct {
	*parser.Group
	meaning
	wait    wait
	traits  []traits // for each frame
	creator traits
	reading Reading

	inner, outer int          // its innermost and its outermost application frame; -1 without one
	place        parser.Frame // where a person would say that it is

	atWork     bool // it runs, and not just to take the dump
	isRequest  bool // a server runs it for a client
	hasClient  bool // and that client still waits
	stops      bool // it is in a function such as Stop
	isLasting  bool // it waits in a function that lasts as long as the program
	timedOut   bool // it is a test that used the time up
	cannotMove bool // the runtime marks it as leaked, or it was seen in this wait before

	request request // for a lock
	caller  int     // the frame that asked for it, or made another call of package sync
	early   bool    // others wait further down that function, and none further up
}

// traits are what a frame's name says, worked out once for each frame.
type traits struct {
	symbol.Origin
	name         string // the function, without a vendor directory
	enclosing    string // the same for a function and its closures, wherever those are inlined
	owner        string // the type whose method it is or is in, or ""
	hasReceiver  bool   // a closure has none, and a generic method prints its dictionary in that place
	application  bool   // it is neither the standard library nor one that only waits for its caller
	lockInternal bool   // the runtime, package sync, or a program's own wrapper of a mutex
	loops        bool   // its name is that of a function that runs for an object's whole life
}

var lockWrapper = regexp.MustCompile(`utex\)\.R?Lock$|\)\.(r?lock|rLock)$`)

func (gr *graph) traitsOf(f parser.Frame) traits {
	f.Line = 0
	t, known := gr.traits[f]
	if known {
		return t
	}
	pkg, name := symbol.Split(f.Function)
	t = traits{Origin: symbol.OriginOf(f), name: pkg + "." + name}
	t.enclosing = f.File + ":" + t.Declared
	if i := strings.LastIndex(name, "(*"); i >= 0 && !t.Generated {
		receiver, _, _ := strings.Cut(name[i+len("(*"):], ")")
		t.owner = pkg + "." + strings.TrimSuffix(receiver, "[...]")
	}
	t.hasReceiver = t.owner != "" && !t.Closure && !strings.Contains(name, "[")
	t.application = !t.Standard && !t.Generated && symbol.IsApplication(f) && !hasPrefix(t.name, waitingLibraries)
	t.lockInternal = symbol.IsWaitInternal(f) || strings.HasSuffix(name, "ock") && lockWrapper.MatchString(name)
	t.loops = !t.Closure && !t.Standard && isLoopName(t.Declared)
	gr.traits[f] = t
	return t
}

func hasPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// servers are the functions under which a request is answered.
var servers = []string{"net/http.serverHandler.ServeHTTP", "net/http.(*conn).serve", "net/http.(*http2serverConn).runHandler", unaryServer}

const unaryServer = "google.golang.org/grpc.(*Server).processUnaryRPC"

func (gr *graph) postOf(g *parser.Group) *post {
	p := &post{Group: g, wait: waitOf(g), traits: make([]traits, len(g.Frames)), creator: gr.traitsOf(g.Creator), inner: -1, outer: -1}
	for i, f := range slices.Backward(g.Frames) {
		p.traits[i] = gr.traitsOf(f)
		if p.traits[i].application {
			p.inner, p.outer = i, max(p.outer, i)
		}
	}
	own := gr.ownFrame(p, 0, len(g.Frames))
	if own >= 0 {
		p.place = g.Frames[own]
	} else {
		p.place = gr.where(g)
	}
	p.isLasting = p.inner < 0 || isLoopName(p.traits[p.inner].Declared) || isRestingName(p.traits[p.inner].Declared)
	const near = 3
	p.stops = p.inner >= 0 && slices.ContainsFunc(p.traits[:min(p.inner+near, len(g.Frames))], func(t traits) bool {
		return t.application && isStoppingName(t.Declared) || slices.Contains(serverStops, t.name)
	})
	p.cannotMove = g.Leaked || gr.sawWaiting(g)
	p.isRequest = p.inner >= 0 && p.isIn(servers)
	p.hasClient = p.isIn([]string{unaryServer})
	p.request, p.caller = p.lockRequest()
	p.meaning = p.readMeaning(own)
	p.atWork = !p.isBlocked() && g.State != "syscall" && !slices.ContainsFunc(g.Frames, isSleep) && !gr.tookDump(g) && p.place.Function != "main.main"
	return p
}

// ownFrame returns the innermost of some frames that is the user's own, or else any application code's, or -1.
func (gr *graph) ownFrame(p *post, from, to int) int {
	first := -1
	for i := from; i < to; i++ {
		switch {
		case !p.traits[i].application:
		case gr.Modules.Own(p.Frames[i]):
			return i
		case first < 0:
			first = i
		}
	}
	return first
}

// isIn reports whether the stack has a function that starts with one of the prefixes.
func (p *post) isIn(prefixes []string) bool { return hasCall(p.traits, prefixes) }

func hasCall(frames []traits, prefixes []string) bool {
	for i := range frames {
		if hasPrefix(frames[i].name, prefixes) {
			return true
		}
	}
	return false
}

// isBlocked reports whether p waits for something other than the runtime.
func (p *post) isBlocked() bool {
	return p.wait != notWaiting && p.wait != onRuntime && p.wait != onCollector
}

func (p *post) isMain() bool { return len(p.Goroutines) > 0 && p.Goroutines[0].ID == 1 }

func (p *post) waitedLong() bool { return p.MaxWait >= stuckAfter || p.cannotMove }

// sharedAddress returns what the first and the last member both wait for, or 0.
func (p *post) sharedAddress() uint64 {
	if n := len(p.Goroutines); n > 0 && p.Goroutines[0].Awaits == p.Goroutines[n-1].Awaits {
		return p.Goroutines[0].Awaits
	}
	return 0
}

// entryOf returns the index of the function that a goroutine started in, or -1.
func entryOf(g *parser.Group) int {
	for i, f := range slices.Backward(g.Frames) {
		if f.Function != "runtime.goexit" && !symbol.IsWrapper(f) {
			return i
		}
	}
	return -1
}

// entry returns p's outermost application frame that is no closure, or else its outermost.
func (p *post) entry() int {
	for i := p.outer; i >= max(p.inner, 0); i-- {
		if p.traits[i].application && !p.traits[i].Closure {
			return i
		}
	}
	return p.outer
}

// starter returns the function that started p. Where a library did that, as WaitGroup.Go does,
// it is the one around the closure that p runs.
func (p *post) starter() traits {
	if !p.creator.application && p.outer >= 0 && p.traits[p.outer].Closure && !p.isRequest {
		return p.traits[p.outer]
	}
	return p.creator
}

// runtimeStarters start the goroutines that every process has, whatever it does.
var runtimeStarters = []string{"runtime.", "os/signal.", "unique."}

// servesRuntime reports whether p is one of the runtime's own workers, with no work of the program's in hand.
func (p *post) servesRuntime() bool {
	starter := p.Creator.Function
	if i := entryOf(p.Group); starter == "" && i >= 0 {
		starter = p.Frames[i].Function
	}
	return p.inner < 0 && hasPrefix(starter, runtimeStarters) && starter != "runtime.main"
}

// isUrgent reports whether somebody expects p to be done soon.
func (p *post) isUrgent() bool { return p.hasClient || p.timedOut || p.stops }

// rests reports whether p may be meant to wait for good.
func (p *post) rests() bool { return p.isLasting && !p.isUrgent() && !p.isRequest }
