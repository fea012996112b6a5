package driver

import (
	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/parser"
)

// Options say what a driver looks for.
type Options struct {
	runs.Options
	// FalseStart, if set, hears of each start that was no dump.
	FalseStart func()
}

// A Driver reads any number of logs. It is safe for concurrent use.
type Driver struct {
	// Runs takes the lines that no stream needs, and reports the deaths without a stack.
	Runs *runs.Table
	// Mark scans a line. It is all that an ordinary one costs, and allocates nothing.
	Mark func(text string) runs.Marks

	options Options
	words   *scan.Set // a line without any has no mark; nil if every line must be looked at
}

// New returns a driver that knows no log yet.
func New(options Options) *Driver {
	if options.Guard == nil {
		options.Guard = func(work func()) { work() }
	}
	if options.LimitReached == nil {
		options.LimitReached = func(runs.Limit) {}
	}
	if options.FalseStart == nil {
		options.FalseStart = func() {}
	}
	d := &Driver{Runs: runs.NewTable(options.Options, LookBack), Mark: Prefilter, options: options}
	if more, ok := d.Runs.Words(); ok {
		d.words = scan.AnchorsAnd(more)
	}
	if options.Exits || options.ReleaseField != "" {
		d.Mark = d.markFully
	}
	return d
}

func (d *Driver) markFully(text string) runs.Marks {
	if d.Index(text) < 0 {
		return 0
	}
	return Prefilter(text) | d.Runs.Mark(text)
}

// Index returns a position in the first of text's lines that may get a mark, or -1.
func (d *Driver) Index(text string) int {
	if d.words == nil {
		return 0
	}
	return d.words.Index(text)
}

// examine returns a bare report if the examination fails, because the dump's text must leave all the same.
func (d *Driver) examine(dump *parser.Dump) *crash.Report {
	report := &crash.Report{Dump: dump}
	d.options.Guard(func() { report = crash.Examine(dump, d.options.Examine) })
	return report
}
