package crashlog

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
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

	// Stamp is the time of that line as the log has it, to the second, or else that of the last line
	// before it which has one. Time is the same instant if the stamp has a year; without a zone it is taken for UTC.
	Stamp string
	Time  time.Time
	// Service is who died, where a line names that: a syslog tag, a replica or a unit.
	Service string
	// Release is the version that the program logged in [Scanner.ReleaseField].
	Release string
	// LastLines are up to 20 lines that the same process wrote before, oldest first. An update has none.
	LastLines []string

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

func newReport(found *crash.Report) *Report {
	o := &found.Origin
	r := &Report{
		Dump: found.Dump, Line: o.Line, Text: o.Text, End: End(found.End), Update: found.Update,
		Stamp: o.Time.String(), Service: o.Service, Release: o.Release, LastLines: found.LastLines,
		Cause: Cause(found.Cause), ErrorType: found.ErrorType, Culprit: found.Culprit,
		BugID: found.Bug.ID, BugTitle: found.Bug.Title, Fingerprint: found.Fingerprint, Diagnosis: found.Diagnosis,
	}
	if at, ok := o.Time.At(); ok {
		r.Time = at
	}
	for _, f := range found.Findings {
		r.Findings = append(r.Findings, Finding{Kind: FindingKind(f.Kind), Sentence: f.Sentence, Groups: f.Groups})
	}
	return r
}
