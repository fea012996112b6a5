package hang

import (
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// testWaits are where a test waits for other tests, and so is not the one that hangs.
var testWaits = symbol.SetOf([]string{"testing.(*T).Run", "testing.(*T).Parallel"})

// markTimedOut finds the goroutines that were in a test's own code at a time-out.
func (gr *graph) markTimedOut() {
	if gr.Cause != schema.TestTimeout {
		return
	}
	slow, fresh := gr.runningTests()
	for _, p := range gr.posts {
		isTest := p.Creator.Function == "testing.(*T).Run" || p.isIn([]string{"testing.tRunner"})
		if !isTest || symbol.Calls(p.Frames, testWaits) || p.inner < 0 {
			continue
		}
		isIt := func(name string) bool {
			top, _, _ := strings.Cut(name, "/")
			return top == p.traits[p.outer].Declared
		}
		p.timedOut = len(fresh) == 0 || len(slow) > 0 && (slices.ContainsFunc(slow, isIt) || !slices.ContainsFunc(fresh, isIt))
	}
	gr.tests = filter(gr.posts, func(p *post) bool { return p.timedOut })
}

// runningTests divides the tests that Go lists, since 1.20, into those that took their time and those that had just begun.
func (gr *graph) runningTests() (slow, fresh []string) {
	// Go rounds a test's time to seconds, so under a short limit 0s can be all of it.
	const freshShare, shortestLimit = 50, 2 * time.Second
	line, _, _ := strings.Cut(gr.dump.Message, "\n")
	limit, err := time.ParseDuration(line[strings.LastIndexByte(line, ' ')+1:])
	if err != nil || limit < shortestLimit {
		limit = 0
	}
	for i, name := range gr.dump.Tests {
		if i < len(gr.dump.TestTimes) && gr.dump.TestTimes[i] >= 0 && gr.dump.TestTimes[i]*freshShare < limit {
			fresh = append(fresh, english.Clip(name))
		} else {
			slow = append(slow, english.Clip(name))
		}
	}
	return slow, fresh
}

// explainTimeout says where the tests are, but for those that a story has named.
func (gr *graph) explainTimeout(named []*parser.Group) string {
	names, fresh := gr.runningTests()
	if len(names) == 0 && len(fresh) > 0 {
		return "Time ran out for the tests as a whole. " + english.List(fresh, ", ") + " had only just begun, so earlier tests used the time up."
	}
	var places []string
	for _, p := range gr.tests {
		test, doing := symbol.ShortName(p.Frames[p.outer]), "is busy"
		if len(gr.dump.Tests) == 0 {
			names = append(names, test)
		}
		if p.waits != "" {
			doing = "waits " + p.waits
		}
		switch {
		case slices.Contains(named, p.Group):
		case symbol.ShortName(p.place) == test:
			places = append(places, symbol.Located(p.place)+" "+doing)
		default:
			places = append(places, test+" "+doing+" in "+symbol.Located(p.place))
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case len(places) == 0:
		return "Time ran out in " + english.List(names, ", ") + "."
	case len(gr.dump.Tests) == 0:
		return "Time ran out: " + english.List(places, "; ") + "."
	default:
		return "Time ran out in " + english.List(names, ", ") + ": " + english.List(places, "; ") + "."
	}
}
