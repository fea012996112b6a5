package identity

import (
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// isHang reports whether a dump shows how a process stood, and not a goroutine that failed.
func (c *Facts) isHang() bool {
	switch c.Dump.Kind {
	case parser.StackDump, parser.TestTimeout:
		return true
	case parser.FatalSignal: // from outside
		return len(c.Failed.Frames) == 0 && (c.Cause == schema.Sigquit || c.Cause == schema.Sigabrt)
	default:
		return c.Cause == schema.Deadlock
	}
}

// hangParts leave out how a dump with a finding was taken: a profile and a SIGQUIT show one bug.
func (c *Facts) hangParts() bugParts {
	d := c.Dump
	parts := bugParts{fault: faultOf(d, c.Cause)}
	var stacks []parser.Stack
	switch {
	case c.Finding != "":
		parts.fault, stacks = named(string(c.Finding)), c.Blamed
	case c.Cause == schema.TestTimeout:
		for _, g := range c.Tests {
			stacks = append(stacks, g.Stack)
		}
	case c.Cause == schema.Deadlock:
		stacks = allStacks(d)
	case isToolsReport(d):
		parts.message, stacks = c.wording(), append(allStacks(d), d.First.Stack)
	case d.Kind == parser.StackDump && d.Count <= 1:
		stacks = append(stacks, d.First.Stack)
	default: // what a healthy process is doing changes from one moment to the next
		parts.fault.title += " with no finding"
	}
	for _, s := range stacks {
		place := c.place(s, false)
		if c.Finding == schema.Growing && place == (parser.Frame{}) && len(s.Frames) > 0 { // a library's own goroutines
			place = s.Frames[len(s.Frames)-1]
		}
		parts.places = append(parts.places, place)
	}
	return parts
}

func allStacks(d *parser.Dump) (stacks []parser.Stack) {
	for i := range d.Groups {
		stacks = append(stacks, d.Groups[i].Stack)
	}
	return stacks
}

// isToolsReport matches a few stacks that a tool such as goleak has picked, and words that say why.
func isToolsReport(d *parser.Dump) bool {
	const fewStacks = 4
	return d.Kind == parser.StackDump && d.Message != "" && len(d.First.Frames) > 0 && len(d.Groups) <= fewStacks
}
