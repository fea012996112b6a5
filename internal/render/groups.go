package render

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Group is one of a dump's groups, among the others that are shown.
type Group struct {
	hang.Stack
	// Differences are the frames that tell it from those with its place, state and creator.
	Differences []parser.Frame
}

// Groups returns up to n of the groups, those that matter most first.
func (c *Incident) Groups(n int) (groups []*Group) {
	type look struct {
		place          parser.Frame
		state, creator string
	}
	alike := map[look][]*Group{}
	for _, s := range c.Stacks[:min(len(c.Stacks), n)] {
		g, key := &Group{Stack: s}, look{s.Place, s.State, s.Creator.Function}
		groups, alike[key] = append(groups, g), append(alike[key], g)
	}
	for _, members := range alike {
		tellApart(members, 0)
	}
	return groups
}

// tellApart follows groups that agree up to a depth, and notes each frame at which they go different ways.
func tellApart(groups []*Group, depth int) {
	ways := map[parser.Frame][]*Group{}
	for _, g := range groups {
		switch {
		case depth < len(g.Frames):
			ways[g.Frames[depth]] = append(ways[g.Frames[depth]], g)
		case depth == len(g.Frames):
			ways[g.Creator] = append(ways[g.Creator], g)
		}
	}
	for frame, taken := range ways {
		if len(taken) < len(groups) && frame != (parser.Frame{}) {
			for _, g := range taken {
				g.Differences = append(g.Differences, frame)
			}
		}
		if len(taken) > 1 {
			tellApart(taken, depth+1)
		}
	}
}

// Describe gives what is known of a group beside its place: its state, its wait, who started it and its label.
func (g *Group) Describe() []string {
	details := []string{g.State}
	if g.Leaked {
		details = append(details, "leaked")
	}
	if g.MaxWait > 0 {
		details = append(details, "up to "+Minutes(g.MaxWait))
	}
	if g.Creator.Function != "" {
		details = append(details, "started by "+symbol.ShortName(g.Creator))
	}
	return slices.DeleteFunc(append(details, g.Label), func(detail string) bool { return detail == "" })
}
