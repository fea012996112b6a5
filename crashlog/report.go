package crashlog

import (
	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Report is one dump, its place in the log, and what it means. Its values are those of the
// processor's gocrash.dump record. A later release may add causes and findings, and reword sentences.
type Report struct {
	Dump *parser.Dump

	// Line is where the dump starts, from 1. In a JSON export, it counts the entries.
	Line int
	// Text is that line as the log has it, with whatever time or name stands in it.
	Text string
	// End says why the dump was closed.
	End End
	// Update says that this is no new dump. The last report with this Line has gone on after
	// [Scanner.IdleTimeout], and this one replaces it.
	Update bool

	Cause Cause
	// ErrorType is the Go type of the panic's value, where the dump tells it.
	ErrorType string
	// Culprit is the frame to blame. It is zero where there is none.
	Culprit parser.Frame
	// BugID is equal for the dumps that a person would file as one bug, and BugTitle names that bug.
	BugID, BugTitle string
	// Fingerprint is equal for dumps with the same cause and call path.
	Fingerprint string
	// Diagnosis is the most telling thing to say. It is empty if there is nothing to add to the message.
	Diagnosis string
	// Findings are the patterns among the goroutines, the most telling first.
	Findings []Finding
}

// A Cause is a kind of fault, such as "nil_dereference" or "other". docs/diagnosis.md lists them.
type Cause string

// An End is a reason to close a dump.
type End string

// The reasons. Most dumps have no last line of their own, so an Idle one is whole as a rule.
const (
	Complete End = "complete" // a line showed that it was over
	Idle     End = "idle"     // no more came, within [Scanner.IdleTimeout] or before the end of the log
	Limited  End = "limit"    // it was too large or took too long
)

// A FindingKind is a name such as "lock_cycle" or "pileup". docs/diagnosis.md lists them.
type FindingKind string

// A Finding is a pattern among a dump's goroutines.
type Finding struct {
	Kind     FindingKind
	Sentence string
	// Groups are those of the dump that it is about: the goroutines that block others, then their victims.
	Groups []*parser.Group
}

func newReport(f engine.Found, modules []string) *Report {
	d := crash.Examine(f.Dump, crash.Options{Modules: modules})
	r := &Report{
		Dump: f.Dump, Line: f.Line, Text: f.Text, End: End(f.End), Update: f.Update,
		Cause: Cause(d.Cause), ErrorType: d.ErrorType, Culprit: d.Culprit,
		BugID: d.Bug.ID, BugTitle: d.Bug.Title, Fingerprint: d.Fingerprint, Diagnosis: d.Diagnosis,
	}
	for _, p := range d.Findings {
		r.Findings = append(r.Findings, Finding{Kind: FindingKind(p.Kind), Sentence: p.Sentence, Groups: p.Groups})
	}
	return r
}
