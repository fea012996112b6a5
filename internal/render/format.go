package render

import (
	"bufio"
	"math"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Format writes crashes as they are found.
type Format interface {
	// Show is given each dump as soon as it is found, and again if it goes on.
	Show(*Incident)
	// Count is given each dump once, as it finally stands.
	Count(*Incident)
	// Finish is called when all input has been read.
	Finish(*Run) error
}

// An Output is what every format is told. As a [Format] it writes nothing, so a format that embeds it
// has only the methods that it needs.
type Output struct {
	Out       *bufio.Writer // it keeps its first error for the command
	MaxStacks int
	Source    *source.Tree // nil without one
}

// Show does nothing.
func (Output) Show(*Incident) {}

// Count does nothing.
func (Output) Count(*Incident) {}

// Finish does nothing.
func (Output) Finish(*Run) error { return nil }

// NothingFound is what a report says of logs without a dump.
const NothingFound = "No Go crash dump found."

// LinesAround is how many source lines are shown on each side of a frame's.
const LinesAround = 2

// SourceLines returns a frame's line with those around it, without the indentation that they all have.
func (o Output) SourceLines(at parser.Frame, around int) []source.Line {
	if o.Source == nil {
		return nil
	}
	lines, indent := o.Source.Lines(at, around), math.MaxInt
	for _, line := range lines {
		if code := strings.TrimLeft(line.Text, "\t"); code != "" {
			indent = min(indent, len(line.Text)-len(code))
		}
	}
	for i, line := range lines {
		lines[i].Text = strings.ReplaceAll(line.Text[min(indent, len(line.Text)):], "\t", "    ")
	}
	return lines
}

// TurnTo checks the source against a dump again, for a format that writes after other dumps were read.
func (o Output) TurnTo(c *Incident) {
	if o.Source != nil {
		_ = o.Source.Check(c.Report) // an error was reported when the dump was read
	}
}
