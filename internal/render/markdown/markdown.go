// Package markdown writes a summary for a CI job, a ticket or a chat.
package markdown

import (
	"fmt"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/render"
)

// These keep a summary far below the 1 MiB that a job of GitHub's may have.
const (
	maxBugs      = 200
	maxSections  = 20
	maxLines     = 100
	maxLineWidth = 300
)

// Format writes all bugs at the end of the run, which must keep their examples.
type Format struct{ render.Output }

// Finish writes the summary.
func (f Format) Finish(run *render.Run) error {
	var d document
	if len(run.Troubles) > 0 {
		d.block("**A dump may have been missed:**")
		d.fenced(run.Troubles)
	}
	bugs := run.Bugs()
	switch {
	case run.Dumps == 0 && run.AnyRead:
		d.block(render.NothingFound)
	case run.Dumps > 1:
		d.block("## " + run.Summary())
		d.bugList(bugs)
	}
	for _, g := range run.Services.Growths() {
		d.growth(g, f.MaxStacks)
	}
	for _, b := range bugs[:min(len(bugs), maxSections)] {
		d.block(Section(b, f.Output))
	}
	if len(bugs) > maxSections {
		d.block(fmt.Sprintf("Only the first %d bugs are shown in full. `--bug ID` shows any other.", maxSections))
	}
	_, err := f.Out.WriteString(d.String())
	return err
}

func (d *document) bugList(bugs []*render.Bug) {
	var items []string
	for _, b := range bugs[:min(len(bugs), maxBugs)] {
		items = append(items, fmt.Sprintf("%s: %s%s, %s", english.Count(b.Count, "time", "times"), prose(b.Title), marks(b), code(b.ID)))
	}
	if len(bugs) > maxBugs {
		items = append(items, fmt.Sprintf("and %d more", len(bugs)-maxBugs))
	}
	d.list(items)
}

func marks(b *render.Bug) string {
	if all := b.Marks(); len(all) > 0 {
		return " (**" + render.Join(all) + "**)"
	}
	return ""
}

func (d *document) growth(g *render.Growth, most int) {
	d.block("### " + g.Title())
	d.block(fmt.Sprintf("From %d goroutines (%s) to %d (%s).", g.From.Total, code(g.From.Seen.String()), g.To.Total, code(g.To.Seen.String())))
	var items []string
	for _, job := range g.Groups[:min(len(g.Groups), most)] {
		items = append(items, fmt.Sprintf("%d more in %s: %s", job.Rise(), code(job.Name()), prose(job.Details())))
	}
	d.list(items)
}

// Section describes one bug by its example.
func Section(b *render.Bug, o render.Output) string {
	var d document
	c := b.Example
	d.block("### " + prose(b.Title) + marks(b))
	if c.Dump.Message != "" {
		d.fenced(strings.Split(c.Dump.Message, "\n"))
	}
	d.list(facts(b))

	o.TurnTo(c)
	var source []string
	for _, line := range o.SourceLines(c.Culprit, render.LinesAround) {
		mark := " "
		if line.Number == c.Culprit.Line {
			mark = ">"
		}
		source = append(source, fmt.Sprintf("%s%5d  %s", mark, line.Number, line.Text))
	}
	d.titled("The source", source)
	for _, trace := range c.Traces() {
		d.titled(trace.Title, trace.Lines())
	}
	d.groups(c, o.MaxStacks)
	d.titled("Last lines", c.LastLines)
	return d.String()
}

func facts(b *render.Bug) (items []string) {
	add := func(name, value string) {
		if value != "" {
			items = append(items, "**"+name+":** "+value)
		}
	}
	c := b.Example
	add("Diagnosis", prose(c.Diagnosis))
	for _, note := range c.Notes {
		add("Also", prose(note))
	}
	if c.Culprit.File != "" || c.Culprit.Function != "" {
		add("Culprit", link(code(symbol.Located(c.Culprit)), c.SourceURL))
	}
	add("Test", code(c.Test()))
	add("Program", code(c.Origin.Service))
	add("Type", code(c.Kind()))
	add("Release", code(render.Join(b.Releases)))
	if b.Count == 1 {
		add("Seen", code(b.First.String()))
	} else {
		add("Seen", fmt.Sprintf("%d times, first %s, last %s", b.Count, code(b.First.String()), code(b.Last.String())))
	}
	add("Bug", code(b.ID))
	add("Why", prose(c.Explanation))
	return items
}

func (d *document) groups(c *render.Incident, most int) {
	groups := c.Groups(most)
	if len(groups) == 0 {
		return
	}
	d.block(fmt.Sprintf("**%d goroutines in %s**", c.Dump.Count, english.Count(len(c.Dump.Groups), "group", "groups")))
	var items []string
	for _, s := range groups {
		details := s.Describe()
		for _, frame := range s.Differences {
			details = append(details, "differs in "+symbol.Located(frame))
		}
		item := fmt.Sprintf("%d in %s, %s", s.Count, code(symbol.Located(s.Place)), prose(render.Join(details)))
		items = append(items, strings.TrimSuffix(item, ", "))
	}
	d.list(items)
}
