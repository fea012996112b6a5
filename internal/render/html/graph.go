package html

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
)

// A graph is one part of the wait graph, from its roots outwards.
type graph struct {
	Roots   []*node
	IsCycle bool // each root waits for the next, and the last for the first
	Exits   []exit
}

type node struct {
	*hang.Node
	Place   *frame
	IsRoot  bool
	Claims  []claim // why others wait for it
	Waiters []*node
}

type claim struct {
	hang.Edge
	Holder, Taken *frame
}

type exit struct{ Taken, Left *frame }

func graphOf(f hang.Finding, all frames) graph {
	var g graph
	nodes := map[*hang.Node]*node{}
	for _, root := range f.Roots {
		nodes[root] = &node{Node: root, Place: all.of(root.At), IsRoot: true}
		g.Roots = append(g.Roots, nodes[root])
	}
	for _, e := range f.Edges {
		to := nodes[e.To]
		if !slices.ContainsFunc(to.Claims, func(c claim) bool { return c.For == e.For }) {
			to.Claims = append(to.Claims, claim{e, all.of(e.HoldsIn), all.of(e.TakenAt)})
		}
		if from := nodes[e.From]; from != nil {
			g.IsCycle = g.IsCycle || from.IsRoot
			continue
		}
		nodes[e.From] = &node{Node: e.From, Place: all.of(e.From.At)}
		to.Waiters = append(to.Waiters, nodes[e.From])
	}
	for _, e := range f.Exits {
		g.Exits = append(g.Exits, exit{all.of(e.TakenAt), all.of(e.LeftAt)})
	}
	return g
}
