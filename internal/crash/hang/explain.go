package hang

import (
	"fmt"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// explainNothing is the diagnosis of a dump with neither a culprit nor a pattern. One blocked
// goroutine can still be the bug, so it lists those that do not look idle.
func (e *examination) explainNothing() string {
	d := e.dump
	if d.Count < 2 || d.Kind != parser.StackDump && d.Kind != parser.FatalSignal {
		return ""
	}
	sentence := fmt.Sprintf("No pattern stands out among the %d goroutines.", d.Count)
	if len(e.pools) > 0 {
		return sentence + " Those that were started together look like a pool: " + english.List(e.pools, ", ") + "."
	}
	if groups := e.standstill(); len(groups) > 0 {
		return sentence + " All are waiting, perhaps for a timer or a signal: " + e.whoWaits(groups) + "."
	}
	var blocked []*parser.Group
	for i := range d.Groups {
		if suspicion(&d.Groups[i]) >= suspicious {
			blocked = append(blocked, &d.Groups[i])
		}
	}
	if len(blocked) > 0 {
		sentence += " At this moment " + e.whoWaits(blocked) + "."
	}
	return sentence
}

func (e *examination) explainDeadlock() string {
	var groups []*parser.Group
	for i := range e.dump.Groups {
		if g := &e.dump.Groups[i]; isBlocked(g) && inApplication(g) {
			groups = append(groups, g)
		}
	}
	if len(groups) == 0 {
		return ""
	}
	return "No goroutine can go on: " + e.whoWaits(groups) + "."
}

// testWaits are where a test waits for other tests, and so is not the one that hangs.
var testWaits = symbol.SetOf([]string{"testing.(*T).Run", "testing.(*T).Parallel"})

// blockedTests returns the goroutines that were in a test's own code at a time-out.
func (e *examination) blockedTests() []*parser.Group {
	if e.cause != schema.TestTimeout {
		return nil
	}
	var tests []*parser.Group
	for i := range e.dump.Groups {
		g := &e.dump.Groups[i]
		isTest := g.Creator.Function == "testing.(*T).Run" ||
			slices.ContainsFunc(g.Frames, func(f parser.Frame) bool { return f.Function == "testing.tRunner" })
		if isTest && !symbol.Calls(g.Frames, testWaits) && inApplication(g) {
			tests = append(tests, g)
		}
	}
	return tests
}

func (e *examination) explainTimeout() string {
	var names, places []string
	for _, name := range e.dump.Tests {
		names = append(names, english.Clip(name))
	}
	for _, g := range e.blockedTests() {
		test := symbol.ShortName(testFunction(g))
		if len(e.dump.Tests) == 0 { // listed since Go 1.20
			names = append(names, test)
		}
		doing := "is busy"
		if w := waitOf(g); w != notWaiting {
			doing = "waits " + string(w)
		}
		at := e.where(g)
		if symbol.ShortName(at) == test {
			places = append(places, symbol.Located(at)+" "+doing)
		} else {
			places = append(places, test+" "+doing+" in "+symbol.Located(at))
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case len(places) == 0:
		return "Time ran out in " + english.List(names, ", ") + "."
	case len(e.dump.Tests) == 0:
		return "Time ran out: " + english.List(places, "; ") + "."
	default:
		return "Time ran out in " + english.List(names, ", ") + ": " + english.List(places, "; ") + "."
	}
}

// testFunction returns the outermost application frame of a test's goroutine.
func testFunction(g *parser.Group) parser.Frame {
	for _, f := range slices.Backward(g.Frames) {
		if symbol.IsApplication(f) {
			return f
		}
	}
	return parser.Frame{}
}
