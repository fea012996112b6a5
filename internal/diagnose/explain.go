package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// maxListed is how many items a sentence names before it counts the rest.
const maxListed = 3

// explain tells of the crash first, and then of the patterns.
func (e *examination) explain(rule causeRule, culprit parser.Frame, patterns []Pattern) (diagnosis string, notes []string) {
	crash := cmp.Or(e.explainCause(culprit), e.explainPlainly(rule, culprit))
	found, notes := tell(patterns)
	if crash == "" && (found == "" || patterns[0].Finding == LockContention) {
		crash = e.locks.passing
	}
	if crash == "" && found == "" {
		return e.explainNothing(), nil
	}
	return strings.TrimSpace(crash + " " + found), notes
}

// explainNothing is the diagnosis of a dump with neither a culprit nor a pattern. One blocked
// goroutine can still be the bug, so it lists those that do not look idle.
func (e *examination) explainNothing() string {
	d := e.dump
	if d.Count < 2 || d.Kind != parser.StackDump && d.Kind != parser.FatalSignal {
		return ""
	}
	sentence := fmt.Sprintf("No pattern stands out among the %d goroutines.", d.Count)
	if len(e.pools) > 0 {
		return sentence + " Those that were started together look like a pool: " + list(e.pools, ", ") + "."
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

// explainCause says what the stacks add to the causes that they say most about, or "".
func (e *examination) explainCause(culprit parser.Frame) string {
	switch e.cause {
	case Deadlock:
		return e.explainDeadlock()
	case StackOverflow:
		return e.explainOverflow()
	case TestTimeout:
		return e.explainTimeout()
	case DataRace:
		return e.explainRace()
	case NilDereference:
		return e.explainNil(culprit)
	default:
		return ""
	}
}

// explainPlainly says what the culprit did, if there is one.
func (e *examination) explainPlainly(rule causeRule, culprit parser.Frame) string {
	d := e.dump
	if culprit == (parser.Frame{}) {
		return ""
	}
	deed := rule.deed
	switch {
	case deed != "":
	case d.Kind == parser.LogFatal:
		deed = "logged a fatal error"
	case d.Kind == parser.Panic, d.Kind == parser.RecoveredPanic:
		deed = "panicked"
	case d.Signal.Name != "":
		deed = "was running when " + clip(d.Signal.Name) + " arrived"
		if d.Signal.External || calls(e.failed.Frames[:1], cgoCalls) {
			deed = "was in C code when " + clip(d.Signal.Name) + " arrived"
		}
		if d.Signal.HasAddr && e.cause == MemoryFault {
			deed += fmt.Sprintf(" for address %#x", d.Signal.Addr)
		}
	default:
		deed = "was running when the runtime gave up"
	}
	return Located(culprit) + " " + deed + "."
}

func (e *examination) explainNil(culprit parser.Frame) string {
	if e.dump.Kind == parser.FatalError { // go of nil func value
		return ""
	}
	sentence := "A nil pointer was dereferenced"
	if culprit != (parser.Frame{}) {
		sentence += " in " + Located(culprit)
		if callee := e.failed.Frames[0]; callee != culprit && callee.Function != "" && !isRuntime(callee) {
			sentence = "A nil pointer was dereferenced in " + ShortName(callee) + ", under " + Located(culprit)
		}
	} else if !e.dump.Signal.HasAddr {
		return ""
	}
	if e.dump.Signal.HasAddr {
		sentence += fmt.Sprintf(", at address %#x", e.dump.Signal.Addr)
	}
	return sentence + "."
}

func isRuntime(f parser.Frame) bool {
	return strings.Contains(f.File, "runtime/") && isStandard(f)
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

func (e *examination) explainOverflow() string {
	frames := cycle(e.failed.Frames)
	switch len(frames) {
	case 0:
		return ""
	case 1:
		return "The stack overflowed in the recursion of " + Located(frames[0]) + "."
	}
	// Start at the same function wherever the stack ran out.
	least := slices.MinFunc(frames, func(a, b parser.Frame) int { return cmp.Compare(a.Function, b.Function) })
	start := slices.Index(frames, least)
	const maxCycle = 6
	names := make([]string, 0, maxCycle+2)
	for i := range min(len(frames), maxCycle) {
		names = append(names, ShortName(frames[(start+i)%len(frames)]))
	}
	if rest := len(frames) - maxCycle; rest > 0 {
		names = append(names, fmt.Sprintf("%d more", rest))
	}
	return "The stack overflowed in the cycle " + strings.Join(append(names, names[0]), " → ") + "."
}

// testWaits are where a test waits for other tests, and so is not the one that hangs.
var testWaits = setOf([]string{"testing.(*T).Run", "testing.(*T).Parallel"})

// blockedTests returns the goroutines that were in a test's own code at a time-out.
func (e *examination) blockedTests() []*parser.Group {
	if e.cause != TestTimeout {
		return nil
	}
	var tests []*parser.Group
	for i := range e.dump.Groups {
		g := &e.dump.Groups[i]
		isTest := g.Creator.Function == "testing.(*T).Run" ||
			slices.ContainsFunc(g.Frames, func(f parser.Frame) bool { return f.Function == "testing.tRunner" })
		if isTest && !calls(g.Frames, testWaits) && inApplication(g) {
			tests = append(tests, g)
		}
	}
	return tests
}

func (e *examination) explainTimeout() string {
	var names, places []string
	for _, name := range e.dump.Tests {
		names = append(names, clip(name))
	}
	for _, g := range e.blockedTests() {
		test := ShortName(testFunction(g))
		if len(e.dump.Tests) == 0 { // listed since Go 1.20
			names = append(names, test)
		}
		doing := "is busy"
		if w := waitOf(g); w != notWaiting {
			doing = "waits " + string(w)
		}
		at := e.where(g)
		if ShortName(at) == test {
			places = append(places, Located(at)+" "+doing)
		} else {
			places = append(places, test+" "+doing+" in "+Located(at))
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case len(places) == 0:
		return "Time ran out in " + list(names, ", ") + "."
	case len(e.dump.Tests) == 0:
		return "Time ran out: " + list(places, "; ") + "."
	default:
		return "Time ran out in " + list(names, ", ") + ": " + list(places, "; ") + "."
	}
}

// testFunction returns the outermost application frame of a test's goroutine.
func testFunction(g *parser.Group) parser.Frame {
	for _, f := range slices.Backward(g.Frames) {
		if isApplication(f) {
			return f
		}
	}
	return parser.Frame{}
}

func (e *examination) explainRace() string {
	var sides []string
	for _, a := range e.dump.Accesses[:min(len(e.dump.Accesses), 2)] {
		side := "read"
		if a.Write {
			side = "write"
		}
		if len(a.Frames) == 0 {
			side += " whose stack is lost"
		} else {
			side += " in " + Located(cmp.Or(e.modules.top(a.Frames), a.Frames[0]))
		}
		sides = append(sides, side)
	}
	switch len(sides) {
	case 0:
		return ""
	case 1:
		return "A " + sides[0] + " races with another access."
	default:
		return "A " + sides[0] + " races with an earlier " + sides[1] + "."
	}
}

func list(items []string, separator string) string {
	if rest := len(items) - maxListed; rest > 0 {
		return fmt.Sprintf("%s%sand %d more", strings.Join(items[:maxListed], separator), separator, rest)
	}
	return strings.Join(items, separator)
}
