// Package hang finds out what a dump's goroutines wait for, and who is to blame.
package hang

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// Options are what is known of a dump before its goroutines are read.
type Options struct {
	Cause   schema.CauseKind
	Failed  bool // a goroutine is to blame for the dump
	Modules symbol.Modules
	Source  Source // may be nil
}

// An Analysis is what a dump's goroutines show.
type Analysis struct {
	Findings []Finding       // the most telling first
	Tests    []*parser.Group // those that were in their own code at a time-out

	e *examination
}

// An examination holds what the rules share about one dump.
type examination struct {
	dump    *parser.Dump
	cause   schema.CauseKind
	failed  bool
	modules symbol.Modules

	source   Source
	readings map[*parser.Group]Reading
	locks    *lockGraph
	pools    []string // the crowds that are no pile-up: "128 in main.work"
}

func newExamination(d *parser.Dump, opts Options) *examination {
	return &examination{dump: d, cause: opts.Cause, failed: opts.Failed, modules: opts.Modules, source: opts.Source, readings: map[*parser.Group]Reading{}}
}

// Analyze reads the goroutines of d, which it does not change.
func Analyze(d *parser.Dump, opts Options) *Analysis {
	e := newExamination(d, opts)
	return &Analysis{Findings: e.findPatterns(), Tests: e.blockedTests(), e: e}
}

// UsesSource reports whether a [Source] can add anything to the analysis of d.
func UsesSource(d *parser.Dump, opts Options) bool {
	return hasLockWaiter(d) || len(newExamination(d, opts).standstill()) > 0
}

// Explain tells of the crash first, and then of the findings. crash is the sentence about the
// goroutine that failed, or "". The notes are the findings that the diagnosis does not cover.
func (a *Analysis) Explain(crash string) (diagnosis string, notes []string) {
	switch a.e.cause {
	case schema.Deadlock:
		crash = a.e.explainDeadlock()
	case schema.TestTimeout:
		crash = a.e.explainTimeout()
	default:
	}
	found, notes := tell(a.Findings)
	if crash == "" && (found == "" || a.Findings[0].Kind == schema.LockContention) {
		crash = a.e.locks.passing
	}
	if crash == "" && found == "" {
		return a.e.explainNothing(), nil
	}
	return strings.TrimSpace(crash + " " + found), notes
}

// A Stack is a group of goroutines and the place where they are.
type Stack struct {
	parser.Group
	Top parser.Frame // the innermost application frame; zero if there is none
	// Place is Top, or else the function in which the goroutines started.
	Place parser.Frame
}
