package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

// linesAround is how many source lines are shown on each side of the culprit's.
const linesAround = 2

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

func (c *codebase) line(at parser.Frame) (text string, ok bool) {
	if c == nil {
		return "", false
	}
	return c.tree.Line(at)
}

// culpritLines shows the source around the culprit, without the indentation that all its lines have.
func (f *textFormat) culpritLines(culprit parser.Frame) {
	if f.code == nil || culprit.File == "" {
		return
	}
	lines := f.code.tree.Lines(culprit, linesAround)
	if len(lines) == 0 {
		f.labelled("", faint, f.fitted("(--source lacks this file, or has another version of it)"))
	}
	indent := math.MaxInt
	for _, line := range lines {
		if code := strings.TrimLeft(line.Text, "\t"); code != "" {
			indent = min(indent, len(line.Text)-len(code))
		}
	}
	for _, line := range lines {
		look, number := faint, fmt.Sprint(line.Number)
		if line.Number == culprit.Line {
			look, number = bold, "> "+number
		}
		code := strings.ReplaceAll(line.Text[min(indent, len(line.Text)):], "\t", "    ")
		f.beside(number, f.terminal.paint(look, f.fitted("│ "+code)))
	}
}
