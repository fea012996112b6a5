package main

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

// openSource opens the directory that --source names.
func (r *reporter) openSource() (err error) {
	loading := false
	r.tree, err = source.Open(r.opts.source, func(step string) {
		// Where a line cannot be redrawn, as in CI, the first step says what the wait is for.
		if !r.con.errTerminal.redraws && !loading {
			r.warn(step)
		}
		loading = step != ""
		r.meter.step(step)
	})
	return err
}

// sourceFor returns what the source says about a dump's locks, or nil.
func (r *reporter) sourceFor(d *parser.Dump) hang.Source {
	if r.tree == nil {
		return nil
	}
	reading, err := r.tree.For(d)
	if err != nil && !slices.Contains(r.refusals, err.Error()) {
		r.refusals = append(r.refusals, err.Error())
		r.warn(err.Error() + "; using the dump alone")
	}
	return reading
}
