package watch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A place is where some goroutines wait. A profile and a full dump give the same.
type place struct {
	at   parser.Frame // the innermost application frame, or else the one that they started in
	call string       // the innermost function
}

func placeOf(g *parser.Group) place {
	if len(g.Frames) == 0 {
		return place{}
	}
	at := slices.IndexFunc(g.Frames, symbol.IsApplication)
	if at < 0 {
		at = len(g.Frames) - 1
	}
	return place{g.Frames[at], g.Frames[0].Function}
}

// A crowd is the groups in one place, the largest first.
type crowd []*parser.Group

func (c crowd) count() (n int) {
	for _, g := range c {
		n += g.Count
	}
	return n
}

// A census is a dump, sorted by place.
type census struct {
	*parser.Dump
	text   string // a profile has none until one is needed
	crowds map[place]crowd
}

func takeCensus(d *parser.Dump, text string) census {
	c := census{d, text, make(map[place]crowd, len(d.Groups))}
	for i := range d.Groups {
		p := placeOf(&d.Groups[i])
		c.crowds[p] = append(c.crowds[p], &d.Groups[i])
	}
	return c
}

// A habit says how healthy goroutines can come to be many in one place.
type habit uint8

const (
	passing   habit = iota // they cannot, as no program idles there
	idling                 // they wait for an event
	pooled                 // they wait for work, and a pool may warm up for long
	connected              // they last as long as a connection or a stream does
	forLock
	forPool     // for a place in one
	forDatabase // for a connection of database/sql's
)

func (h habit) queues() bool { return h >= forLock }

var (
	poolName = regexp.MustCompile(`(?i)pool|worker`)
	streams  = []string{
		"net/http.(*http2serverConn).runHandler", "golang.org/x/net/http2.(*serverConn).runHandler",
		"google.golang.org/grpc.(*Server).processStreamingRPC", "google.golang.org/grpc.newClientStream", "google.golang.org/grpc.(*clientStream).RecvMsg",
	}
)

const (
	ioWait          = "IO wait"
	databasePackage = "database/sql."
)

func habitOf(g *parser.Group, p place) habit {
	isQueue := hang.WaitsForLockOrPool(g)
	switch {
	case isQueue && strings.HasPrefix(g.State, "sync."):
		return forLock
	case isQueue && strings.HasPrefix(p.call, databasePackage):
		return forDatabase
	case isQueue:
		return forPool
	case g.State == "chan send", g.State == "select (no cases)":
		return passing
	case g.State == ioWait, calls(g, streams...):
		return connected
	case poolName.MatchString(symbol.ShortName(p.at)):
		return pooled
	default:
		return idling
	}
}

// calls reports whether a stack has a function that starts with one of the prefixes.
func calls(g *parser.Group, prefixes ...string) bool {
	return slices.ContainsFunc(g.Frames, func(f parser.Frame) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) })
	})
}

// isAtWorkIn reports whether a goroutine gets on with a function, or with one of its closures.
func (c census) isAtWorkIn(function string) bool {
	return slices.ContainsFunc(c.Groups, func(g parser.Group) bool {
		isAtWork := g.State == "running" || g.State == "sleep"
		return isAtWork && (calls(&g, function+".func") || slices.ContainsFunc(g.Frames, func(f parser.Frame) bool { return f.Function == function }))
	})
}

// usesDatabase reports whether a goroutine may have one of the connections that waiter waits for:
// it is inside a call of the library's, or elsewhere in the waiter's function or in its caller.
func (c census) usesDatabase(waiter *parser.Group) bool {
	users := []string{databasePackage}
	for _, f := range waiter.Frames {
		if symbol.IsApplication(f) && len(users) <= 2 {
			users = append(users, f.Function)
		}
	}
	for p, groups := range c.crowds {
		mayHold := p.call != waiter.Frames[0].Function && symbol.IsApplication(p.at)
		if mayHold && slices.ContainsFunc(groups, func(g *parser.Group) bool { return calls(g, users...) }) {
			return true
		}
	}
	return false
}
