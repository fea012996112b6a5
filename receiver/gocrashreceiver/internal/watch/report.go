package watch

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/pprof"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/parser"
)

// maxFindings bounds one poll's reports, each of which has the dump's text. The rest come later.
const maxFindings = 3

// report examines a dump once for each bug among some suspects, and returns those that have not been reported.
func (p *Process) report(from census, suspects []*suspect, now time.Time) (findings []Finding) {
	suspects = keep(suspects, func(s *suspect) bool {
		s.Groups = from.crowds[s.place]
		return len(s.Groups) > 0
	})
	slices.SortFunc(suspects, compareSuspects)
	for _, lead := range suspects {
		if lead.isReported(now) || len(findings) == maxFindings {
			continue
		}
		together := keep(suspects, func(s *suspect) bool { return s == lead || !s.isReported(now) && s.growsWith(lead) })
		opts := crash.Options{MaxStacks: otlp.DefaultMaxStacks}
		for _, s := range together {
			opts.Watched = append(opts.Watched, s.Observation)
		}
		r := crash.Examine(from.Dump, opts)
		r.End = crash.Complete
		if len(r.Findings) == 0 { // the dump does not mark what the leak profile had
			continue
		}

		involved := p.trailsIn(r, lead)
		told, isRepeat := p.earlierReport(r.Bug.ID, involved, now)
		if !isRepeat {
			if from.text == "" {
				from.text = pprof.Text(from.Dump)
			}
			findings = append(findings, Finding{r, from.text})
		}
		for _, s := range together {
			involved = append(involved, s.trail)
		}
		for _, t := range involved {
			t.markReported(told)
		}
	}
	return findings
}

// trailsIn returns the trails of all that a report is about, its victims included, and of those that wait for the same lock or channel as its suspect.
func (p *Process) trailsIn(r *crash.Report, s *suspect) (trails []*trail) {
	var groups []*parser.Group
	for _, f := range r.Findings {
		groups = append(groups, f.Groups...)
	}
	awaited := map[uint64]bool{}
	for _, g := range s.Groups {
		for _, member := range g.Goroutines {
			awaited[member.Awaits] = member.Awaits != 0
		}
	}
	for i, g := range r.Dump.Groups {
		if slices.ContainsFunc(g.Goroutines, func(member parser.Goroutine) bool { return awaited[member.Awaits] }) {
			groups = append(groups, &r.Dump.Groups[i])
		}
	}
	for _, g := range groups {
		if t := p.trails[placeOf(g)]; t != nil {
			trails = append(trails, t)
		}
	}
	return trails
}

// compareSuspects puts first what names a bug best: a queue, the program's own code, and a wait in which no program idles.
func compareSuspects(a, b *suspect) int {
	inLibrary := func(s *suspect) int {
		if symbol.IsApplication(s.at) {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.Waited, a.Waited), inLibrary(a)-inLibrary(b), cmp.Compare(a.habit, b.habit),
		cmp.Compare(a.at.Function, b.at.Function), a.at.Line-b.at.Line)
}

// growsWith reports whether two growths are in step, as when each leak leaves a reader and a writer behind.
func (s *suspect) growsWith(other *suspect) bool {
	return s.Rise > 0 && max(s.Rise-other.Rise, other.Rise-s.Rise) <= max(s.Rise/16, 1)
}

// earlierReport returns the report of a bug that still lasts, or else a new one. Goroutines that
// get stuck behind reported ones are the same bug, whatever id they would give it.
func (p *Process) earlierReport(bugID string, involved []*trail, now time.Time) (_ reported, isRepeat bool) {
	for _, t := range p.trails {
		if t.isReported(now) && (t.report.bugID == bugID || slices.Contains(involved, t)) {
			return *t.report, true
		}
	}
	return reported{at: now, bugID: bugID}, false
}

func (t *trail) isReported(now time.Time) bool {
	return t.report != nil && now.Sub(t.report.at) < reminderAfter
}

func (t *trail) markReported(told reported) {
	t.report, t.firstLook = &reported{at: told.at, bugID: told.bugID, gone: cmp.Or(t.leaked, t.count) / 2}, nil
	if t.habit.queues() { // its length may follow the traffic
		t.report.gone = 0
	}
}
