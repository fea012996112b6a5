package crash

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/cause"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// An explanation is what the sentence about a failed goroutine is made from.
type explanation struct {
	dump    *parser.Dump
	cause   schema.CauseKind
	failed  parser.Stack
	modules symbol.Modules
}

// explainCause says what the stacks add to the causes that they say most about, or "".
func (e *explanation) explainCause(culprit parser.Frame) string {
	switch e.cause {
	case schema.StackOverflow:
		return e.explainOverflow()
	case schema.DataRace:
		return e.explainRace()
	case schema.NilDereference:
		return e.explainNil(culprit)
	default:
		return ""
	}
}

// explainPlainly says what the culprit did, if there is one.
func (e *explanation) explainPlainly(rule cause.Rule, culprit parser.Frame) string {
	d := e.dump
	if culprit == (parser.Frame{}) {
		return ""
	}
	deed := rule.Deed
	switch {
	case deed != "":
	case d.Kind == parser.LogFatal:
		deed = "logged a fatal error"
	case d.Kind == parser.Panic, d.Kind == parser.RecoveredPanic:
		deed = "panicked"
	case d.Signal.Name != "":
		deed = "was running when " + english.Clip(d.Signal.Name) + " arrived"
		if d.Signal.External || symbol.Calls(e.failed.Frames[:1], cgoCalls) {
			deed = "was in C code when " + english.Clip(d.Signal.Name) + " arrived"
		}
		if d.Signal.HasAddr && e.cause == schema.MemoryFault {
			deed += fmt.Sprintf(" for address %#x", d.Signal.Addr)
		}
	default:
		deed = "was running when the runtime gave up"
	}
	return symbol.Located(culprit) + " " + deed + "."
}

func (e *explanation) explainNil(culprit parser.Frame) string {
	if e.dump.Kind == parser.FatalError { // go of nil func value
		return ""
	}
	sentence := "A nil pointer was dereferenced"
	if culprit != (parser.Frame{}) {
		sentence += " in " + symbol.Located(culprit)
		if callee := e.failed.Frames[0]; callee != culprit && callee.Function != "" && !isRuntime(callee) {
			sentence = "A nil pointer was dereferenced in " + symbol.ShortName(callee) + ", under " + symbol.Located(culprit)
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
	return strings.Contains(f.File, "runtime/") && symbol.IsStandard(f)
}

func (e *explanation) explainOverflow() string {
	frames := symbol.Cycle(e.failed.Frames)
	switch len(frames) {
	case 0:
		return ""
	case 1:
		return "The stack overflowed in the recursion of " + symbol.Located(frames[0]) + "."
	}
	// Start at the same function wherever the stack ran out.
	least := slices.MinFunc(frames, func(a, b parser.Frame) int { return cmp.Compare(a.Function, b.Function) })
	start := slices.Index(frames, least)
	const maxCycle = 6
	names := make([]string, 0, maxCycle+2)
	for i := range min(len(frames), maxCycle) {
		names = append(names, symbol.ShortName(frames[(start+i)%len(frames)]))
	}
	if rest := len(frames) - maxCycle; rest > 0 {
		names = append(names, fmt.Sprintf("%d more", rest))
	}
	return "The stack overflowed in the cycle " + strings.Join(append(names, names[0]), " → ") + "."
}

func (e *explanation) explainRace() string {
	var sides []string
	for _, a := range e.dump.Accesses[:min(len(e.dump.Accesses), 2)] {
		side := "read"
		if a.Write {
			side = "write"
		}
		if len(a.Frames) == 0 {
			side += " whose stack is lost"
		} else {
			side += " in " + symbol.Located(cmp.Or(e.modules.Top(a.Frames), a.Frames[0]))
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
