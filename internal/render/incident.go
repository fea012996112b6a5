// Package render has what the command's outputs share: a report as one run treats it, the count
// of each bug, and the growth between dumps. Each output is a package below it.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// An Incident is a report, and how this run of the command treats it.
type Incident struct {
	*crash.Report
	Standing
	Modules     symbol.Modules
	Linker      links.Linker
	Explanation string  // why it was read as it was, if the user has asked
	Matters     bool    // it fails a run that was asked to fail
	Live        bool    // someone is watching the log as it is written
	Growth      *Growth // since the service's last dump; nil for its first
}

// A Standing is what the user's baseline and list of ignored bugs say of a dump or a bug.
type Standing struct {
	Novelty Novelty
	Ignored bool
}

// Novelty says whether a baseline has a bug. It is empty without a baseline.
type Novelty string

// What a baseline says of a bug.
const (
	New   Novelty = "new"
	Known Novelty = "known"
)

// Marks gives "new", "known" and "ignored", as far as they hold.
func (s Standing) Marks() (marks []string) {
	if s.Novelty != "" {
		marks = append(marks, string(s.Novelty))
	}
	if s.Ignored {
		marks = append(marks, "ignored")
	}
	return marks
}

// WithMarks adds the marks to a text, as in "b1-3f2a (known, ignored)".
func (s Standing) WithMarks(text string) string {
	if s == (Standing{}) {
		return text
	}
	return text + " (" + Join(s.Marks()) + ")"
}

// Seen returns where and when the dump was logged.
func (c *Incident) Seen() Sighting { return Sighting{c.Origin.File, c.Origin.Line, c.Origin.Time} }

// Kind gives the type, and the cause where that says more: "panic (nil_dereference)".
func (c *Incident) Kind() string {
	if c.Cause == schema.Other || string(c.Cause) == string(c.Dump.Kind) {
		return string(c.Dump.Kind)
	}
	return fmt.Sprintf("%s (%s)", c.Dump.Kind, c.Cause)
}

// Test names the test that failed and its package, as far as the dump shows them.
func (c *Incident) Test() string {
	test := cmp.Or(c.Dump.Test, Join(c.Dump.Tests))
	if test != "" && c.Dump.Package != "" {
		return test + " in " + c.Dump.Package
	}
	return cmp.Or(test, c.Dump.Package)
}

// EveryStack also has the only goroutine of a dump, which the report does not list.
func (c *Incident) EveryStack() []hang.Stack {
	if c.Dump.Count == 1 && len(c.Dump.Groups) == 1 {
		only := c.Dump.Groups[0]
		place := c.Culprit
		if place == (parser.Frame{}) {
			place = c.Modules.Top(only.Frames)
		}
		return []hang.Stack{{Group: only, Top: place, Place: place}}
	}
	return c.Stacks
}

// Chains returns one finding for each part of the wait graph. The findings of one part share its nodes.
func (c *Incident) Chains() (chains []hang.Finding) {
	for _, f := range c.Findings {
		hasSameRoot := func(other hang.Finding) bool { return other.Roots[0] == f.Roots[0] }
		if len(f.Edges)+len(f.Exits) > 0 && !slices.ContainsFunc(chains, hasSameRoot) {
			chains = append(chains, f)
		}
	}
	return chains
}

// A Trace is a whole stack, and whose it is.
type Trace struct {
	Title string
	parser.Stack
}

// Traces returns the stacks that tell what happened: both sides of a race, the stack that failed,
// or else that of the first group that is in own code.
func (c *Incident) Traces() []Trace {
	var traces []Trace
	for i, access := range c.Dump.Accesses {
		title := "The read"
		if access.Write {
			title = "The write"
		}
		if i > 0 {
			title += " before it"
		}
		traces = append(traces, Trace{title, access.Stack})
	}
	stacks := c.EveryStack()
	switch {
	case len(traces) > 0:
		return traces
	case len(c.Frames) > 0 && len(c.Dump.First.Frames) > 0:
		return []Trace{{"The stack that failed", c.Dump.First.Stack}}
	case len(stacks) > 0:
		first := stacks[max(slices.IndexFunc(stacks, func(s hang.Stack) bool { return c.Modules.Own(s.Top) }), 0)]
		return []Trace{{"The stack of " + english.Count(first.Count, "goroutine", "goroutines"), first.Stack}}
	case len(c.Dump.First.Frames) > 0:
		return []Trace{{"The stack", c.Dump.First.Stack}}
	default:
		return nil
	}
}

// Lines gives the stack as Go prints it, without arguments.
func (t Trace) Lines() (lines []string) {
	add := func(before string, f parser.Frame) {
		if f.Function != "" {
			lines = append(lines, before+f.Function)
		}
		if f.File != "" {
			lines = append(lines, "    "+FileAndLine(f))
		}
	}
	for _, f := range t.Frames {
		add("", f)
	}
	if t.Elided {
		lines = append(lines, "(some frames were left out)")
	}
	add("created by ", t.Creator)
	return lines
}

// FileAndLine gives a frame's position with its whole path, or "".
func FileAndLine(f parser.Frame) string {
	if f.File == "" {
		return ""
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}

// Minutes gives a wait in the unit in which Go prints it.
func Minutes(d time.Duration) string { return strconv.Itoa(int(d/time.Minute)) + " min" }

// A Sighting is where and when a dump was logged.
type Sighting struct {
	File string
	Line int
	Time logline.Time
}

// Position gives the line of the log on which the dump starts.
func (s Sighting) Position() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

func (s Sighting) String() string {
	if s.Time.IsZero() {
		return s.Position()
	}
	return s.Time.String() + " at " + s.Position()
}

// before reports whether the times, or else the lines of one file, show that s came before other.
// Where they do not, the order of reading holds.
func (s Sighting) before(other Sighting) bool {
	if s.File != other.File {
		return s.Time.ProbablyBefore(other.Time)
	}
	return s.Time.Before(other.Time) || s.Line < other.Line && !other.Time.Before(s.Time)
}
