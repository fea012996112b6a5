package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Census counts one dump's goroutines by what they do. States and lines are left out: they
// differ from one moment, and from one build, to the next.
type Census struct {
	Seen  Sighting
	Total int
	BugID string

	isCrash  bool // nobody asked for it
	counts   map[Job]int
	own      map[string]bool // the application's functions that have goroutines, but for main's
	mainFile string          // of main.main
}

// A Job is what some goroutines do, and the function that started them.
type Job struct{ Function, Creator string }

// JobOf returns a group's job.
func JobOf(s hang.Stack) Job {
	return Job{cmp.Or(mainOf(s), s.Place).Function, s.Creator.Function}
}

// Name gives the job's function without its directories.
func (j Job) Name() string { return symbol.ShortName(parser.Frame{Function: j.Function}) }

func mainOf(s hang.Stack) parser.Frame {
	at := slices.IndexFunc(s.Frames, func(f parser.Frame) bool { return f.Function == "main.main" })
	if at < 0 {
		return parser.Frame{}
	}
	return s.Frames[at]
}

func takeCensus(c *Incident) *Census {
	s := &Census{Seen: c.Seen(), Total: c.Dump.Count, BugID: c.Bug.ID, counts: map[Job]int{}, own: map[string]bool{}}
	s.isCrash = c.Dump.Kind != parser.StackDump && c.Cause != schema.Sigquit
	for _, g := range c.EveryStack() {
		// The runtime starts its own workers as it needs them, and only some dumps print them.
		if g.Top.Function == "" && strings.HasPrefix(cmp.Or(g.Creator.Function, g.Place.Function), "runtime.") {
			continue
		}
		if main := mainOf(g); main.Function != "" {
			s.mainFile = main.File
		} else if g.Top.Function != "" {
			s.own[g.Top.Function] = true
		}
		s.counts[JobOf(g)] += g.Count
	}
	return s
}

// resembles reports whether two dumps are probably of one service.
func (s *Census) resembles(other *Census) bool {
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

// A Growth compares two dumps of a service.
type Growth struct {
	From, To *Census
	Dumps    int        // from the one to the other, both included
	Groups   []GrownJob // the largest rise first
}

// Title says what is compared.
func (g *Growth) Title() string {
	return fmt.Sprintf("Growth over %d dumps, probably of one service", g.Dumps)
}

// A GrownJob is a job that more goroutines have than before.
type GrownJob struct {
	Job
	From, To int
}

// Rise is how many goroutines were added.
func (j GrownJob) Rise() int { return j.To - j.From }

// Details gives "20 to 170, started by main.serve".
func (j GrownJob) Details() string {
	details := fmt.Sprintf("%d to %d", j.From, j.To)
	if j.Creator != "" {
		details += ", started by " + symbol.ShortName(parser.Frame{Function: j.Creator})
	}
	return details
}

// compare returns nil where a crash shows no growth: nobody took it to find a leak.
func compare(from, to *Census, dumps int) *Growth {
	g := &Growth{From: from, To: to, Dumps: dumps}
	for j, n := range to.counts {
		// Crashes end different processes, at any moment. Only a job of both that has multiplied says anything.
		const minRise = 10
		hasMultiplied := from.counts[j] > 0 && n >= max(2*from.counts[j], from.counts[j]+minRise)
		if n > from.counts[j] && (hasMultiplied || !from.isCrash && !to.isCrash) {
			g.Groups = append(g.Groups, GrownJob{j, from.counts[j], n})
		}
	}
	slices.SortFunc(g.Groups, func(a, b GrownJob) int {
		return cmp.Or(b.Rise()-a.Rise(), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Creator, b.Creator))
	})
	if len(g.Groups) == 0 && (from.isCrash || to.isCrash) {
		return nil
	}
	return g
}

// A service keeps the dumps that are still needed for a comparison.
type service struct {
	first, previous, last *Census // previous is kept for an update of last
	dumps                 int
}

// Services sorts dumps by the service that they are probably of.
type Services []*service

// maxServices bounds the search for a dump's service. The one that came first gives way.
const maxServices = 1000

// Add takes a dump, and compares it with the latest of its service, if that is earlier.
func (all *Services) Add(c *Incident) *Growth {
	// Most crashes print only the goroutine that failed.
	if c.Dump.Count == 0 || c.Dump.Count == 1 && c.Dump.Kind != parser.StackDump {
		return nil
	}
	now := takeCensus(c)
	if c.Update {
		all.retract(now.Seen)
	}
	at := slices.IndexFunc(*all, func(s *service) bool { return s.last.resembles(now) })
	if at < 0 {
		*all = append((*all)[max(len(*all)-maxServices+1, 0):], &service{first: now, last: now, dumps: 1})
		return nil
	}
	s := (*all)[at]
	s.dumps++
	if now.Seen.before(s.first.Seen) {
		s.first = now
	}
	if now.Seen.before(s.last.Seen) {
		return nil
	}
	s.previous, s.last = s.last, now
	return compare(s.previous, s.last, 2)
}

func (all *Services) retract(seen Sighting) {
	for _, s := range *all {
		if s.last.Seen.Position() == seen.Position() {
			s.last, s.dumps = cmp.Or(s.previous, s.first), s.dumps-1
		}
	}
	*all = slices.DeleteFunc(*all, func(s *service) bool { return s.dumps == 0 })
}

// Growths compares the first and the last dump of each service that has several.
func (all *Services) Growths() (growths []*Growth) {
	for _, s := range *all {
		if s.dumps < 2 {
			continue
		}
		g := compare(s.first, s.last, s.dumps)
		if g != nil {
			growths = append(growths, g)
		}
	}
	return growths
}
