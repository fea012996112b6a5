package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/parser"
)

// A census counts one dump's goroutines by what they do. States and lines are left out: they
// differ from one moment, and from one build, to the next.
type census struct {
	seen     sighting
	fatal    bool
	total    int
	counts   map[job]int
	own      map[string]bool // the application's functions that have goroutines, but for main's
	mainFile string          // of main.main
}

type job struct{ function, creator string }

func takeCensus(c *incident) *census {
	s := &census{seen: c.seen(), fatal: c.Dump.Kind.Fatal(), total: c.Dump.Count, counts: map[job]int{}, own: map[string]bool{}}
	for _, g := range c.everyStack() {
		place := g.Place
		at := slices.IndexFunc(g.Frames, func(f parser.Frame) bool { return f.Function == "main.main" })
		if at >= 0 {
			s.mainFile, place = g.Frames[at].File, g.Frames[at]
		} else if g.Top.Function != "" {
			s.own[g.Top.Function] = true
		}
		s.counts[job{place.Function, g.Creator.Function}] += g.Count
	}
	return s
}

// resembles reports whether two dumps are probably of one service.
func (s *census) resembles(other *census) bool {
	shared := 0
	for function := range s.own {
		if other.own[function] {
			shared++
		}
	}
	if s.mainFile == "" || other.mainFile == "" {
		return shared > 0 && 2*shared >= max(len(s.own), len(other.own))
	}
	return s.mainFile == other.mainFile && 2*shared >= min(len(s.own), len(other.own))
}

// A growth compares two dumps of a service.
type growth struct {
	from, to *census
	groups   []grownGroup // the largest rise first
}

type grownGroup struct {
	job
	from, to int
}

func compare(from, to *census) *growth {
	g := &growth{from: from, to: to}
	for j, n := range to.counts {
		if n > from.counts[j] {
			g.groups = append(g.groups, grownGroup{j, from.counts[j], n})
		}
	}
	slices.SortFunc(g.groups, func(a, b grownGroup) int {
		return cmp.Or((b.to-b.from)-(a.to-a.from), cmp.Compare(a.function, b.function), cmp.Compare(a.creator, b.creator))
	})
	return g
}

// A service keeps the dumps that are still needed for a comparison.
type service struct {
	first, previous, last *census // previous is kept for an update of last
	dumps                 int
}

type services []*service

// maxServices bounds the search for a dump's service. The one that came first gives way.
const maxServices = 1000

// add takes a dump, and compares it with the latest of its service, if that is earlier.
func (all *services) add(c *incident) *growth {
	// Most crashes print only the goroutine that failed.
	if c.Dump.Count == 0 || c.Dump.Count == 1 && c.Dump.Kind != parser.StackDump {
		return nil
	}
	now := takeCensus(c)
	if c.Update {
		all.retract(c.seen().position)
	}
	at := slices.IndexFunc(*all, func(s *service) bool { return s.last.resembles(now) })
	if at < 0 {
		*all = append((*all)[max(len(*all)-maxServices+1, 0):], &service{first: now, last: now, dumps: 1})
		return nil
	}
	s := (*all)[at]
	s.dumps++
	if now.seen.before(s.first.seen) {
		s.first = now
	}
	if now.seen.before(s.last.seen) {
		return nil
	}
	s.previous, s.last = s.last, now
	return compare(s.previous, s.last)
}

func (all *services) retract(p position) {
	for _, s := range *all {
		if s.last.seen.position == p {
			s.last, s.dumps = cmp.Or(s.previous, s.first), s.dumps-1
		}
	}
	*all = slices.DeleteFunc(*all, func(s *service) bool { return s.dumps == 0 })
}

// growths compares the first and the last dump of each service that has several.
func (f *textFormat) growths() {
	for _, s := range *f.services {
		if s.dumps < 2 {
			continue
		}
		g := compare(s.first, s.last)
		// A crash loop's dumps are alike, and nobody took them to find a leak.
		if len(g.groups) == 0 && s.last.fatal {
			continue
		}
		f.line("")
		f.line(f.terminal.paint(bold, fmt.Sprintf("Growth over %d dumps, probably of one service", s.dumps)))
		f.sighting("From", g.from.seen)
		f.sighting("To", g.to.seen)
		f.growth("Goroutines", g)
	}
}

func (f *textFormat) growth(label string, g *growth) {
	text := fmt.Sprintf("%d to %d", g.from.total, g.to.total)
	shown := g.groups[:min(len(g.groups), f.maxStacks)]
	switch {
	case len(g.groups) == 0:
		text += "; no group grew"
	case len(shown) < len(g.groups):
		text += fmt.Sprintf("; the %d that grew most of %s", len(shown), english.Count(len(g.groups), "group", "groups"))
	}
	f.field(label, plain, text)
	for _, group := range shown {
		f.beside(fmt.Sprintf("+%d", group.to-group.from), f.fitted(symbol.ShortName(parser.Frame{Function: group.function})))
		details := fmt.Sprintf("%d to %d", group.from, group.to)
		if group.creator != "" {
			details += ", started by " + symbol.ShortName(parser.Frame{Function: group.creator})
		}
		f.labelled("", faint, f.fitted(details))
	}
}
