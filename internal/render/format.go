package render

import (
	"math"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Format writes crashes as they are found.
type Format interface {
	// Show is given each dump as soon as it is found, and again if it goes on.
	Show(*Incident) error
	// Count is given each dump once, as it finally stands.
	Count(*Incident)
	// Finish is called when all input has been read.
	Finish(*Run) error
}

// AtEnd is for a format that needs nothing but the finished run.
type AtEnd struct{}

// Show does nothing.
func (AtEnd) Show(*Incident) error { return nil }

// Count does nothing.
func (AtEnd) Count(*Incident) {}

// Options are what every format is told.
type Options struct {
	MaxStacks int
	Explain   bool
	Source    Source
}

// A Run is all that one run of the command has found.
type Run struct {
	Tally
	Services Services
	AnyRead  bool     // some input was read whole
	Troubles []string // the reasons why a dump may have been missed
}

// NothingFound is what a report says of logs without a dump.
const NothingFound = "No Go crash dump found."

// A Source is a program's source. The zero value has no file.
type Source struct{ Tree *source.Tree }

// LinesAround is how many source lines are shown on each side of a frame's.
const LinesAround = 2

// Lines returns a frame's line with those around it, without the indentation that they all have.
func (s Source) Lines(at parser.Frame, around int) []source.Line {
	if s.Tree == nil {
		return nil
	}
	lines, indent := s.Tree.Lines(at, around), math.MaxInt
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
func (s Source) TurnTo(d *parser.Dump) {
	if s.Tree != nil {
		_, _ = s.Tree.For(d) // an error was reported when the dump was read
	}
}
