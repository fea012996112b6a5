// Package text writes a short report for a terminal.
package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/parser"
)

// These keep a dump on about one screen.
const (
	barWidth     = 24
	messageLines = 5
	messageBytes = 4 << 10
	shownCallers = 3
	shownStates  = 5
	shownLines   = 3
)

// Format prints each bug when it first appears, and ends with a list of them all.
type Format struct {
	render.Output
	page
	isWhole bool
	printed map[string]bool
}

// New returns a format for a screen, whose width is 0 if unknown. If whole, it shows stacks, messages and last lines in full.
func New(o render.Output, width int, colour, whole bool) *Format {
	width = min(max(cmp.Or(width, maxWidth), MinWidth), maxWidth)
	return &Format{Output: o, page: page{out: o.Out, colour: colour, width: width}, isWhole: whole, printed: map[string]bool{}}
}

// Show prints a dump if it is news, or if someone is watching.
func (f *Format) Show(c *render.Incident) {
	// A repeat is news if it kills the process this time, or has other findings.
	key := fmt.Sprint(c.Bug.ID, c.Dump.Kind, c.FindingKinds())
	isNews := !f.printed[key]
	if !isNews && !c.Live && !c.Update {
		return
	}
	if len(f.printed) > 0 {
		f.line("")
	}
	f.printed[key] = true

	switch {
	case isNews && c.Update:
		f.heading(c, " goes on")
		f.dump(c)
	case isNews:
		f.heading(c, "")
		f.dump(c)
	case c.Update:
		f.heading(c, " goes on")
		f.states(c.Dump)
	default:
		f.heading(c, " again")
		f.field("Bug", plain, c.WithMarks(c.Bug.Title))
		if v := c.Variant().String(); v != "" {
			f.labelled("", plain, f.folded(v, 2)...)
		}
	}
	if c.Live && c.Growth != nil && len(c.Growth.Groups) > 0 {
		f.growth("Growth", c.Growth)
	}
}

// Finish ends a report of several dumps with their growth and their bugs.
func (f *Format) Finish(run *render.Run) error {
	if run.Dumps == 0 && run.AnyRead {
		f.line(render.NothingFound)
	}
	if run.Dumps > 1 {
		f.growths(run)
		f.bugList(run)
	}
	return nil
}

func (f *Format) heading(c *render.Incident, remark string) {
	look, heading := yellow, c.Kind()
	if c.Dump.Kind.Fatal() {
		look = red
	}
	room := max(f.width-len(heading+remark+" at "), MinWidth/2)
	f.line(f.paint(look, heading) + remark + " at " + shortenPath(render.Visible(c.Seen().Position()), room))
}

func (f *Format) dump(c *render.Incident) {
	f.optional("Program", plain, c.Origin.Service)
	f.optional("Test", plain, c.Test())
	f.message(c.Dump.Message)
	f.culprit(c)
	if c.SourceURL != "" { // on one line, so that a terminal can open it
		f.whole("Link", plain, c.SourceURL)
	}
	f.optional("Diagnosis", bold, c.Diagnosis)
	for _, note := range c.Notes {
		f.field("Also", plain, note)
	}
	f.optional("Findings", yellow, render.Join(c.FindingKinds()))
	f.chains(c.Chains())
	if f.isWhole {
		f.traces(c)
	}
	f.optional("Logged", plain, c.Origin.Time.String())
	f.optional("Release", plain, c.Origin.Release)
	f.lastLines(c)
	f.field("Bug", plain, c.WithMarks(c.Bug.ID))
	f.field("Fingerprint", plain, c.Fingerprint)
	f.optional("Why", plain, c.Explanation)
	f.states(c.Dump)
	f.groups(c)
}

func (f *Format) lastLines(c *render.Incident) {
	if f.isWhole {
		f.whole("Last lines", faint, c.LastLines...)
	}
	if f.isWhole || !c.Dump.Kind.Fatal() {
		return
	}
	var lines []string
	for _, line := range c.LastLines {
		if text := logline.Read(line).Text; strings.TrimSpace(text) != "" {
			lines = append(lines, f.fitted(text))
		}
	}
	f.labelled("Last lines", faint, lines[max(len(lines)-shownLines, 0):]...)
}

func (f *Format) culprit(c *render.Incident) {
	label := "Culprit"
	if c.Culprit.Function != "" {
		f.labelled(label, bold, render.ShortenLeft(render.Visible(c.Culprit.Function), f.room()))
		label = ""
	}
	if c.Culprit.File != "" {
		f.path(label, render.FileAndLine(c.Culprit))
	}
	f.culpritLines(c.Culprit)
	var callers []string
	for _, caller := range c.Callers(shownCallers) {
		callers = append(callers, f.fitted(symbol.Located(caller)))
	}
	f.labelled("Called from", plain, callers...)
}

func (f *Format) message(message string) {
	if message == "" {
		return
	}
	if f.isWhole {
		f.whole("Message", plain, strings.Split(message, "\n")...)
		return
	}
	var lines []string
	for line := range strings.SplitSeq(message[:min(len(message), messageBytes)], "\n") {
		lines = append(lines, wrap(render.Visible(line), f.room())...)
	}
	if len(lines) > messageLines || len(message) > messageBytes {
		lines = append(lines[:min(len(lines), messageLines-1)], "…")
	}
	f.labelled("Message", plain, lines...)
}

func (f *Format) states(d *parser.Dump) {
	if d.Count < 2 {
		return
	}
	total := strconv.Itoa(d.Count)
	if d.MaxWait > 0 {
		total += ", the longest waiting for " + render.Minutes(d.MaxWait)
	}
	f.field("Goroutines", plain, total)

	names := slices.SortedFunc(maps.Keys(d.States), func(a, b string) int {
		return cmp.Or(cmp.Compare(d.States[b], d.States[a]), cmp.Compare(a, b))
	})
	rest, length := d.Count, min(barWidth, f.width/4)
	for i, name := range names {
		n := d.States[name]
		last := i == shownStates && len(names) > shownStates+1
		if last {
			name, n = fmt.Sprintf("%d other states", len(names)-i), rest
		}
		filled := min(max(n*length/d.Count, 1), length)
		bar := f.paint(cyan, strings.Repeat("█", filled)) + strings.Repeat(" ", length-filled)
		f.counted(n, bar+" "+render.Shorten(render.Visible(name), f.room()-length-1))
		rest -= n
		if last {
			break
		}
	}
}

func (f *Format) groups(c *render.Incident) {
	groups := c.Groups(f.MaxStacks)
	if len(groups) == 0 {
		return
	}
	extent := fmt.Sprintf("%d of %d", len(groups), len(c.Dump.Groups))
	if len(groups) == len(c.Dump.Groups) {
		extent = strconv.Itoa(len(groups))
	}
	if c.Dump.Truncated {
		extent += " (the dump was too large to keep every stack)"
	}
	f.field("Groups", plain, extent)

	for _, s := range groups {
		f.counted(s.Count, f.fitted(symbol.Located(s.Place)))
		if details := s.Describe(); len(details) > 0 {
			f.labelled("", faint, f.fitted(render.Join(details)))
		}
		if f.isWhole {
			f.whole("", faint, render.Trace{Stack: s.Group.Stack}.Lines()...)
			continue
		}
		for _, frame := range s.Differences[:min(len(s.Differences), shownCallers)] {
			f.labelled("", faint, f.fitted("differs in "+symbol.Located(frame)))
		}
	}
}

// traces prints the stacks that the groups will not show.
func (f *Format) traces(c *render.Incident) {
	for _, trace := range c.Traces() {
		if len(c.Frames) > 0 || len(c.Stacks) == 0 {
			f.labelled("Stack", bold, trace.Title)
			f.whole("", plain, trace.Lines()...)
		}
	}
}

// culpritLines shows the source around the culprit.
func (f *Format) culpritLines(culprit parser.Frame) {
	if f.Source == nil || culprit.File == "" {
		return
	}
	lines := f.SourceLines(culprit, render.LinesAround)
	if len(lines) == 0 {
		f.labelled("", faint, f.fitted("(--source lacks this file, or has another version of it)"))
	}
	for _, line := range lines {
		look, number := faint, fmt.Sprint(line.Number)
		if line.Number == culprit.Line {
			look, number = bold, "> "+number
		}
		f.beside(number, f.paint(look, f.fitted("│ "+line.Text)))
	}
}
