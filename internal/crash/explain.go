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

// explain returns the sentence about the goroutine that failed, or "". For some causes its frames say more than the rule does.
func (r *Report) explain(rule cause.Rule, modules symbol.Modules) string {
	var sentence string
	switch r.Cause {
	case schema.StackOverflow:
		sentence = explainOverflow(symbol.Cycle(r.Frames))
	case schema.DataRace:
		sentence = explainRace(r.Dump.Accesses, modules)
	case schema.NilDereference:
		sentence = r.explainNil()
	default:
	}
	return cmp.Or(sentence, r.explainPlainly(rule))
}

// explainPlainly says what the culprit did, if there is one.
func (r *Report) explainPlainly(rule cause.Rule) string {
	d := r.Dump
	if r.Culprit == (parser.Frame{}) {
		return ""
	}
	deed := rule.Deed
	switch {
	case deed != "":
	case d.Kind == parser.LogFatal && isInHandler(d):
		deed = "panicked, and a deferred call logged a fatal error"
	case d.Kind == parser.LogFatal:
		deed = "logged a fatal error"
	case d.Kind == parser.Panic, d.Kind == parser.RecoveredPanic:
		deed = "panicked"
	case d.Signal.Name != "":
		deed = "was running when " + english.Clip(d.Signal.Name) + " arrived"
		if d.Signal.External || cgoCalls[r.Frames[0].Function] {
			deed = "was in C code when " + english.Clip(d.Signal.Name) + " arrived"
		}
		if d.Signal.HasAddr && r.Cause == schema.MemoryFault {
			deed += fmt.Sprintf(" for address %#x", d.Signal.Addr)
		}
	default:
		deed = "was running when the runtime gave up"
	}
	return symbol.Located(r.Culprit) + " " + deed + "."
}

func (r *Report) explainNil() string {
	if r.Dump.Kind == parser.FatalError { // go of nil func value
		return ""
	}
	sentence := "A nil pointer was dereferenced"
	if r.Culprit != (parser.Frame{}) {
		sentence += " in " + symbol.Located(r.Culprit)
		if callee := r.Frames[0]; callee != r.Culprit && callee.Function != "" && !isRuntime(callee) {
			sentence = "A nil pointer was dereferenced in " + symbol.ShortName(callee) + ", under " + symbol.Located(r.Culprit)
		}
	} else if !r.Dump.Signal.HasAddr {
		return ""
	}
	if r.Dump.Signal.HasAddr {
		sentence += fmt.Sprintf(", at address %#x", r.Dump.Signal.Addr)
	}
	return sentence + "."
}

func isRuntime(f parser.Frame) bool {
	return strings.Contains(f.File, "runtime/") && symbol.IsStandard(f)
}

func explainOverflow(cycle []parser.Frame) string {
	switch len(cycle) {
	case 0:
		return ""
	case 1:
		return "The stack overflowed in the recursion of " + symbol.Located(cycle[0]) + "."
	}
	// Start at the same function wherever the stack ran out.
	least := slices.MinFunc(cycle, func(a, b parser.Frame) int { return cmp.Compare(a.Function, b.Function) })
	start := slices.Index(cycle, least)
	const maxCycle = 6
	names := make([]string, 0, maxCycle+2)
	for i := range min(len(cycle), maxCycle) {
		names = append(names, symbol.ShortName(cycle[(start+i)%len(cycle)]))
	}
	if rest := len(cycle) - maxCycle; rest > 0 {
		names = append(names, fmt.Sprintf("%d more", rest))
	}
	return "The stack overflowed in the cycle " + strings.Join(append(names, names[0]), " → ") + "."
}

func explainRace(accesses []parser.Access, modules symbol.Modules) string {
	var sides []string
	for _, a := range accesses[:min(len(accesses), 2)] {
		side := "read"
		if a.Write {
			side = "write"
		}
		if len(a.Frames) == 0 {
			side += " whose stack is lost"
		} else {
			side += " in " + symbol.Located(cmp.Or(modules.Top(a.Frames), a.Frames[0]))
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
