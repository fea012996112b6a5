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
	var groups []*parser.Group
	switch {
	case c.Finding != "":
		parts.fault = named(string(c.Finding))
		for _, stack := range c.Blamed {
			parts.places = append(parts.places, c.place(stack, false))
		}
	case c.Cause == schema.TestTimeout:
		groups = c.Tests
	case c.Cause == schema.Deadlock:
		groups = allGroups(d)
	case isToolsReport(d):
		parts.message, groups = c.wording(), append(allGroups(d), &d.First)
	case d.Kind == parser.StackDump && d.Count <= 1:
		groups = append(groups, &d.First)
	default: // what a healthy process is doing changes from one moment to the next
		parts.fault.title += " with no finding"
	}
	for _, g := range groups {
		parts.places = append(parts.places, c.place(g.Stack, false))
	}
	return parts
}

func allGroups(d *parser.Dump) (groups []*parser.Group) {
	for i := range d.Groups {
		groups = append(groups, &d.Groups[i])
	}
	return groups
}

// isToolsReport matches a few stacks that a tool such as goleak has picked, and words that say why.
func isToolsReport(d *parser.Dump) bool {
	const fewStacks = 4
	return d.Kind == parser.StackDump && d.Message != "" && len(d.First.Frames) > 0 && len(d.Groups) <= fewStacks
}
