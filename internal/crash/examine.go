package crash

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/cause"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/identity"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// Options tune [Examine].
type Options struct {
	// Modules are the import path prefixes of the user's own code, which is blamed before a
	// dependency's. They do not change the fingerprint.
	Modules []string
	// Helpers are packages, types or functions of the user's own that only fail for their caller,
	// which is then blamed. They do not change the fingerprint.
	Helpers []string
	// Unit is the systemd unit whose exit the dump is. It tells apart exits that have no last words.
	Unit string
	// MaxStacks is the most groups that a report lists.
	MaxStacks int
	// Source, if set, returns the code that says who holds a lock, or nil. Without it that is inferred.
	// It is called only for a hang, whose report has no findings yet.
	Source func(*Report) hang.Source
	// Watched is what polling the process has shown. If there is any, the findings are about those goroutines only.
	Watched []hang.Observation
}

// Examine reports on d, which it does not change. The report shares d's frames.
func Examine(d *parser.Dump, opts Options) *Report {
	rule, modules := cause.Of(d), symbol.Modules(opts.Modules)
	failed := failedStack(d, rule.Cause)
	r := &Report{Dump: d, Cause: rule.Cause, ErrorType: cause.ErrorType(d, rule), Frames: failed.Frames}
	if d.Kind == parser.DataRace { // an access is a function's own doing
		r.Culprit = modules.Top(failed.Frames)
	} else {
		r.Culprit = culpritOf(symbol.Helpers(opts.Helpers).Below(failed.Frames, modules), modules, r.Cause == schema.Other)
	}
	r.Why = append([]string{whyCause(d, rule)}, r.whyCulprit(modules)...)
	if d.Reason != "" {
		r.Why = slices.Insert(r.Why, 0, d.Reason)
	}

	known := hang.Options{Cause: r.Cause, Failed: len(r.Frames) > 0, Modules: modules, Watched: opts.Watched}
	if opts.Source != nil {
		known.LoadSource = func() hang.Source { return opts.Source(r) }
	}
	waits := hang.Analyze(d, known)
	r.Findings, r.Stacks = waits.Findings, waits.Stacks(opts.MaxStacks)
	r.Diagnosis, r.Notes = waits.Explain(r.explain(rule, modules))

	facts := identity.Facts{Dump: d, Cause: r.Cause, ErrorType: r.ErrorType, Failed: failed, Modules: modules, Helpers: opts.Helpers, Unit: opts.Unit, Tests: waits.Tests}
	facts.Finding, facts.Blamed = waits.Bug().Kind, waits.Bug().Blamed
	r.Fingerprint, r.Bug = facts.Fingerprint(), facts.Bug()
	return r
}

// An Exit is what is known of a death that printed no stack, beside its type and its message.
type Exit struct {
	ForMemory bool
	Caller    parser.Frame // of a logger's Fatal
	Unit      string       // the program that systemd or the kernel named
}

// ExamineExit reports on a death that printed no stack.
func ExamineExit(d *parser.Dump, exit Exit, opts Options) *Report {
	if exit.ForMemory {
		// Its last words say only what the process happened to be doing, so they are no part of its identity.
		facts := identity.Facts{Dump: d, Cause: schema.OOMKill}
		why := []string{"The cause is oom_kill, because the kernel or systemd told of a kill for lack of memory."}
		return &Report{Dump: d, Cause: schema.OOMKill, Fingerprint: facts.Fingerprint(), Bug: facts.Bug(), Why: why}
	}
	// The caller is to blame, but it is no stack.
	called := *d
	if exit.Caller != (parser.Frame{}) {
		called.First.Frames = []parser.Frame{exit.Caller}
	}
	opts.Unit = exit.Unit
	r := Examine(&called, opts)
	r.Dump = d
	return r
}
