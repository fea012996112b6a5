// Package diagnose reads a parsed dump as a person on call would: what kind of fault it is, which
// frame is to blame, which bug it is, and what the goroutines were doing.
// docs/diagnosis.md states the rules.
package diagnose

import (
	"slices"

	"github.com/otel-gocrash/gocrash/parser"
)

// Options tune [Examine].
type Options struct {
	// Modules are the import path prefixes of the user's own code, which is blamed before a
	// dependency's. They do not change the fingerprint.
	Modules []string
	// MaxStacks is the most groups that a report lists.
	MaxStacks int
	// Source, if set, says who holds a lock. Without it that is inferred.
	Source Source
}

// A Report is what a dump means.
type Report struct {
	Cause       Cause
	ErrorType   string       // the Go type of the panic's value, where the dump tells it
	Culprit     parser.Frame // zero where no frame is to blame
	Fingerprint string
	Bug         Bug
	Findings    []Finding // those of Patterns, each once
	Patterns    []Pattern // the most telling first

	// Diagnosis is the most telling thing to say: the crash, then the first finding. It is empty
	// if there is nothing to add to the message.
	Diagnosis string
	// Notes has the sentence of each pattern that Diagnosis does not cover.
	Notes []string

	// Stacks are the groups that a pattern names and then the largest, if the dump has several goroutines.
	Stacks []Stack

	failed []parser.Frame
}

// Callers returns up to n application frames that led to the culprit, innermost first,
// with each function once.
func (r Report) Callers(n int) []parser.Frame {
	at := slices.Index(r.failed, r.Culprit)
	if at < 0 {
		return nil
	}
	chain := []parser.Frame{r.Culprit}
	for _, f := range r.failed[at+1:] {
		if len(chain) > n {
			break
		}
		seen := slices.ContainsFunc(chain, func(c parser.Frame) bool { return c.Function == f.Function && c.File == f.File })
		if !seen && isApplication(f) && !isWrapper(f) {
			chain = append(chain, f)
		}
	}
	return chain[1:]
}

// A Stack is a group of goroutines and the place where they are.
type Stack struct {
	parser.Group
	Top parser.Frame // the innermost application frame; zero if there is none
	// Place is Top, or else the function in which the goroutines started.
	Place parser.Frame
}

// Examine reports on d, which it does not change. The report shares d's frames.
func Examine(d *parser.Dump, opts Options) Report {
	cause := causeOf(d)
	e := examination{dump: d, cause: cause.cause, modules: opts.Modules, source: opts.Source, readings: map[*parser.Group]Reading{}}
	e.failed = failedStack(d, e.cause)

	r := Report{
		Cause:       e.cause,
		ErrorType:   errorType(d, cause),
		Culprit:     e.modules.top(e.failed.Frames),
		Fingerprint: e.fingerprint(),
		failed:      e.failed.Frames,
	}

	r.Patterns = e.findPatterns()
	r.Findings = findingsOf(r.Patterns)
	r.Diagnosis, r.Notes = e.explain(cause, r.Culprit, r.Patterns)
	r.Stacks = e.rankedStacks(r.Patterns, opts.MaxStacks)
	r.Bug = BugOf(d, r, opts)
	return r
}

// An examination holds what the rules share about one dump.
type examination struct {
	dump    *parser.Dump
	cause   Cause
	failed  parser.Stack // from the point of failure outwards; zero where no goroutine is to blame
	modules modules

	source   Source
	readings map[*parser.Group]Reading
	locks    *lockGraph
	pools    []string // the crowds that are no pile-up: "128 in main.work"
}
