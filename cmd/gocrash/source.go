package main

import (
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

// A codebase is the directory that --source names. The nil one has no source. It is not safe for concurrent use.
type codebase struct {
	tree    *source.Tree
	warn    func(text string)
	refused map[string]bool // the reasons that have been given
}

func openCodebase(dir string, meter *progress, warn func(text string)) (*codebase, error) {
	loading := false
	tree, err := source.Open(dir, func(step string) {
		// Where a line cannot be redrawn, as in CI, the first step says what the wait is for.
		if !meter.terminal.redraws && !loading {
			warn(step)
		}
		loading = step != ""
		meter.step(step)
	})
	return &codebase{tree: tree, warn: warn, refused: map[string]bool{}}, err
}

// reading returns what the code says about a dump's locks, or nil.
func (c *codebase) reading(d *parser.Dump) hang.Source {
	if c == nil {
		return nil
	}
	reading, err := c.tree.For(d)
	if err != nil && !c.refused[err.Error()] {
		c.refused[err.Error()] = true
		c.warn(err.Error() + "; using the dump alone")
	}
	return reading
}
