package diagnose

import "github.com/otel-gocrash/gocrash/parser"

// isHang reports whether a dump shows how a process stood, and not a goroutine that failed.
func isHang(d *parser.Dump, r Report) bool {
	switch d.Kind {
	case parser.StackDump, parser.TestTimeout:
		return true
	case parser.FatalSignal: // from outside
		return len(r.failed) == 0 && (r.Cause == Sigquit || r.Cause == Sigabrt)
	default:
		return r.Cause == Deadlock
	}
}

// hangParts leave out how a dump with a finding was taken: a profile and a SIGQUIT show one bug.
func hangParts(d *parser.Dump, r Report, own ownCode) bugParts {
	parts := bugParts{fault: faultOf(d, r.Cause)}
	var groups []*parser.Group
	switch {
	case len(r.Patterns) > 0:
		parts.fault = named(string(r.Patterns[0].Finding))
		for _, stack := range r.Patterns[0].Blamed {
			parts.places = append(parts.places, own.place(stack, false))
		}
	case r.Cause == TestTimeout:
		groups = (&examination{dump: d, cause: r.Cause}).blockedTests()
	case r.Cause == Deadlock:
		groups = allGroups(d)
	case isToolsReport(d):
		parts.message, groups = wordingOf(d, r), append(allGroups(d), &d.First)
	case d.Kind == parser.StackDump && d.Count <= 1:
		groups = append(groups, &d.First)
	default: // what a healthy process is doing changes from one moment to the next
		parts.fault.title += " with no finding"
	}
	for _, g := range groups {
		parts.places = append(parts.places, own.place(g.Stack, false))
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
