// Package watch follows one process from poll to poll, and says when it leaks goroutines or hangs.
//
// Each poll's profile adds to the trail of every place in which goroutines wait. A trail that keeps
// growing, or a queue that stands still, makes a suspect. Two full dumps then show whether it is
// the same goroutines, and package crash examines the second. docs/live.md states the rules.
package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/pprof"
	"github.com/otel-gocrash/gocrash/parser"
)

const (
	leakPolls     = 5 // from one leak profile to the next
	dumpsPerHour  = 6
	reminderAfter = 6 * time.Hour
	maxTrails     = 10_000
)

// A Server answers as a [pprof.Server] does.
type Server interface {
	Leaks(context.Context) (*parser.Dump, error)
	Stacks(context.Context) (string, error)
}

// A Finding is a report, and the text of its dump.
type Finding struct {
	*crash.Report
	Text string
}

// A Process is what is remembered of one address. It is not safe for concurrent use.
type Process struct {
	server Server

	polls       int
	trails      map[place]*trail
	connections history // the goroutines that wait for I/O
	clock       history
	started     time.Time
	dumps       []time.Time // of the last hour
}

// NewProcess returns a process that has not been polled.
func NewProcess(server Server) *Process {
	return &Process{server: server, trails: map[place]*trail{}}
}

// Poll takes the process's latest profile, asks for more where that gives cause, and returns what is new.
// The error is that of a full dump. There can be findings all the same.
func (p *Process) Poll(ctx context.Context, profile *parser.Dump, now time.Time) (findings []Finding, err error) {
	latest := takeCensus(profile, "")
	p.add(latest, now)
	leaks := p.askForLeaks(ctx)
	suspects := p.suspects(now)
	if len(suspects) == 0 {
		return nil, nil
	}

	p.dumps = slices.DeleteFunc(p.dumps, func(at time.Time) bool { return now.Sub(at) >= time.Hour })
	mayStop := pprof.MayStop(profile)
	if mayStop && len(p.dumps) == dumpsPerHour {
		return nil, nil
	}
	from, confirmed := latest, keep(suspects, (*suspect).isPlainFromProfiles)
	if mayStop {
		p.dumps = append(p.dumps, now)
		var full census
		full, err = p.takeDump(ctx)
		if err == nil {
			from, confirmed = full, p.confirmed(full, suspects)
		}
	}
	findings = p.report(from, confirmed, now)
	return append(findings, p.report(leaks, keep(suspects, func(s *suspect) bool { return s.leaked > 0 }), now)...), err
}

func (p *Process) add(c census, now time.Time) {
	poll := p.polls
	p.polls++
	p.started = cmp.Or(p.started, now)
	p.clock.add(poll, int64(now.Sub(p.started)))
	p.connections.add(poll, int64(c.States[ioWait]))
	for at, groups := range c.crowds {
		if p.trails[at] == nil && groups[0].State != "running" && len(p.trails) < maxTrails {
			p.trails[at] = &trail{place: at, habit: habitOf(groups[0], at)}
		}
	}
	longestMemory := maxSteps * strides[len(strides)-1]
	for at, t := range p.trails {
		t.add(poll, c, now)
		isWorthKeeping := t.report != nil || t.doubts > 0 || 2*t.healthy[0] >= minRise
		if t.count == 0 && (!isWorthKeeping || poll-t.lastSeen > longestMemory) {
			delete(p.trails, at)
		}
	}
}

// askForLeaks takes a failure to mean that the process has no leak profile. The next build may have one.
func (p *Process) askForLeaks(ctx context.Context) (leaks census) {
	if p.polls%leakPolls == 0 {
		profile, err := p.server.Leaks(ctx)
		if err == nil {
			leaks = takeCensus(profile, "")
		}
	}
	for at, t := range p.trails {
		t.leaked = keep(leaks.crowds[at], func(g *parser.Group) bool { return g.Leaked }).count()
	}
	return leaks
}

func (p *Process) suspects(now time.Time) (suspects []*suspect) {
	for _, t := range p.trails {
		s := p.evidence(t, now)
		if !s.hasEvidence() || t.isReported(now) {
			t.suspected = 0
			continue
		}
		t.suspected++
		suspects = append(suspects, &s)
	}
	return suspects
}

func (p *Process) takeDump(ctx context.Context) (census, error) {
	text, err := p.server.Stacks(ctx)
	if err != nil {
		return census{}, err
	}
	dumps, _ := parser.Parse(strings.NewReader(text)) // a string can be read
	if len(dumps) != 1 || dumps[0].Kind != parser.StackDump || len(dumps[0].First.Goroutines) == 0 {
		return census{}, errors.New("its full dump does not list goroutines")
	}
	return takeCensus(dumps[0], text), nil
}

// confirmed returns the suspects that a full dump settles against. For others it may be the first look.
func (p *Process) confirmed(full census, suspects []*suspect) []*suspect {
	const maxPollsApart = 5
	return keep(suspects, func(s *suspect) bool {
		switch {
		case s.leaked > 0:
			return true
		case s.firstLook == nil || p.polls-s.firstLook.poll > maxPollsApart:
			s.firstLook = full.lookAt(s.place, p.polls)
			return false
		default:
			s.settle(full, p.polls)
			return s.hasEvidence()
		}
	})
}

func keep[S ~[]E, E any](all S, wanted func(E) bool) (kept S) {
	for _, item := range all {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
