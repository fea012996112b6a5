// Package crash reads a parsed dump as a person on call would: what kind of fault it is, which
// frame is to blame, which bug it is, and what the goroutines were doing.
// docs/diagnosis.md states the rules.
package crash

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/identity"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Report is one crash or dump, and what it means. Every output is a function of it.
type Report struct {
	Dump *parser.Dump

	Cause       schema.CauseKind
	ErrorType   string         // the Go type of the panic's value, where the dump tells it
	Culprit     parser.Frame   // zero where no frame is to blame
	Frames      []parser.Frame // the stack that failed, from the point of failure outwards
	Fingerprint string
	Bug         identity.Bug
	Findings    []hang.Finding // the most telling first

	// Diagnosis is the most telling thing to say: the crash, then the first finding. It is empty
	// if there is nothing to add to the message.
	Diagnosis string
	// Notes has the sentence of each finding that Diagnosis does not cover.
	Notes []string
	// Why says, in short sentences, how the dump got its cause and its culprit.
	Why []string

	// Stacks are the groups that a finding names and then the largest, if the dump has several goroutines.
	Stacks []hang.Stack

	// [Examine] leaves these to the reader of the log.
	Origin    Origin
	End       End
	Update    bool     // the dump has gone on since its last report, which this one replaces
	SourceURL string   // the culprit's line in its repository; see [Report.Link]
	LastLines []string // of the process, oldest first
}

// FindingKinds returns the kinds of the findings, each once, the most telling first.
func (r *Report) FindingKinds() []schema.FindingKind {
	var kinds []schema.FindingKind
	for _, f := range r.Findings {
		if !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

// Callers returns up to n application frames that led to the culprit, innermost first,
// with each function once.
func (r *Report) Callers(n int) []parser.Frame {
	at := slices.Index(r.Frames, r.Culprit)
	if at < 0 {
		return nil
	}
	chain := []parser.Frame{r.Culprit}
	for _, f := range r.Frames[at+1:] {
		if len(chain) > n {
			break
		}
		seen := slices.ContainsFunc(chain, func(c parser.Frame) bool { return c.Function == f.Function && c.File == f.File })
		if !seen && symbol.IsApplication(f) && !symbol.IsWrapper(f) {
			chain = append(chain, f)
		}
	}
	return chain[1:]
}

// Link sets SourceURL, and returns the linker for the report's other frames.
func (r *Report) Link(repositories links.Repositories, build links.Build) links.Linker {
	frames := slices.Clone(r.Frames)
	for _, s := range r.Stacks {
		frames = append(frames, s.Frames...)
	}
	linker := links.New(repositories, build, frames)
	r.SourceURL = linker.URL(r.Culprit)
	return linker
}
