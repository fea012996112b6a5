package hang

import (
	"fmt"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// An Observation is what watching a process has shown of the goroutines in one place. One dump cannot show it.
type Observation struct {
	Groups []*parser.Group // of the dump, the largest first
	Waited time.Duration   // for how long they have not moved on; 0 if that is not known
	Rise   int             // by how many they have grown in Period; 0 if they have not
	Period time.Duration
}

// concerns reports whether a finding about some groups is wanted. In a watched process the others were
// seen to be healthy, or have a report of their own.
func (o Options) concerns(groups ...*parser.Group) bool {
	return len(o.Watched) == 0 || slices.ContainsFunc(o.Watched, func(seen Observation) bool { return overlap(seen.Groups, groups) })
}

func (o Options) sawWaiting(g *parser.Group) bool {
	return slices.ContainsFunc(o.Watched, func(seen Observation) bool { return seen.Waited > 0 && slices.Contains(seen.Groups, g) })
}

func overlap(a, b []*parser.Group) bool {
	return slices.ContainsFunc(a, func(g *parser.Group) bool { return slices.Contains(b, g) })
}

// withObserved adds what watching has shown to a dump's own findings. It replaces the guess of a pile-up.
func (gr *graph) withObserved(findings []Finding) []Finding {
	findings = slices.DeleteFunc(findings, func(f Finding) bool {
		return !gr.concerns(f.Groups...) || f.Kind == schema.Pileup && len(gr.Watched) > 0
	})
	for _, seen := range gr.Watched {
		var c crowd
		for _, g := range seen.Groups {
			c.add(gr.postOf(g), g.Count)
		}
		p := c.groups[0]
		isExplained := slices.ContainsFunc(findings, func(f Finding) bool { return overlap(f.Groups, seen.Groups) })
		if seen.Waited > 0 && !isExplained {
			findings = append(findings, c.finding(schema.Stuck, fmt.Sprintf("%s waited %s in %s%s, for at least %s.",
				english.Count(c.count, "goroutine has", "goroutines have"), p.waits, symbol.Located(p.place), startedBy(p), rounded(seen.Waited))))
		}
		if seen.Rise > 0 {
			findings = append(findings, c.finding(schema.Growing, fmt.Sprintf("The goroutines that wait %s in %s%s, probably leak: they have grown by %d in %s, or %s, to %d.",
				p.waits, symbol.Located(p.place), startedBy(p), seen.Rise, rounded(seen.Period), rate(seen.Rise, seen.Period), c.count)))
		}
	}
	return findings
}

func rounded(d time.Duration) string {
	if d < 2*time.Minute {
		return fmt.Sprintf("%.3g seconds", d.Seconds())
	}
	return minutes(d.Round(time.Minute))
}

func rate(rise int, period time.Duration) string {
	perMinute := float64(rise) / period.Minutes()
	if perMinute < 2 {
		return fmt.Sprintf("%.0f an hour", perMinute*60)
	}
	return fmt.Sprintf("%.0f a minute", perMinute)
}
