package main

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/source"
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
	r.opts.Source = r.loadSource
	return err
}

// loadSource returns the code that a hang is in, or nil.
func (r *reporter) loadSource(hung *crash.Report) hang.Source {
	code, err := r.tree.Load(hung)
	r.refuseSource(err)
	return code
}

// refuseSource gives each reason once why the source does not fit a dump.
func (r *reporter) refuseSource(err error) {
	if err != nil && !slices.Contains(r.refusals, err.Error()) {
		r.refusals = append(r.refusals, err.Error())
		r.warn(err.Error() + "; using the dump alone")
	}
}
