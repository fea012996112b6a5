package hang

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

func (s *story) findings() []Finding {
	if len(s.kinds) == 0 {
		return nil
	}
	shape := Finding{Sentence: s.text, Groups: s.groups(), Exits: s.exits}
	shape.Roots, shape.Edges = s.draw()
	findings := make([]Finding, len(s.kinds))
	for i, kind := range s.kinds {
		findings[i] = shape
		findings[i].Kind, findings[i].Blamed = kind, s.blamed(kind)
	}
	return findings
}

func (s *story) groups() []*parser.Group {
	groups := []*parser.Group{s.root().Group}
	var victims []*actor
	if s.end != nil && (len(s.links) == 0 || s.end.kind == aLock || s.end.kind == aPlace) {
		victims = s.end.waiters
	}
	for _, k := range s.outwards() {
		groups, victims = append(groups, k.Group), slices.Concat(victims, k.on.waiters)
	}
	return distinct(append(groups, groupsOf(postsOf(victims))...))
}

func (s *story) blamed(kind schema.FindingKind) (stacks []parser.Stack) {
	switch {
	case kind == schema.AbandonedLock:
		return []parser.Stack{{Frames: []parser.Frame{s.exits[0].TakenAt}}}
	case kind == schema.BlockedHolder:
		return []parser.Stack{s.blockedHolder().Stack}
	case s.cycle == nil && s.root().inner < 0 && len(s.links) > 0: // a library's goroutine is the same in every bug
		return []parser.Stack{s.last().on.commonestWaiter().Stack}
	case s.cycle == nil:
		return []parser.Stack{s.root().Stack}
	}
	for _, k := range s.cycle {
		stacks = append(stacks, parser.Stack{Frames: k.Frames[k.frame:], Creator: k.Creator})
	}
	return stacks
}

// draw gives each holder a node, and the other waiters of each target one together.
func (s *story) draw() (roots []*Node, edges []Edge) {
	links := s.outwards()
	links = links[:len(links)-len(s.sides)+min(len(s.sides), maxSides)]
	node := func(a *actor, count int) *Node {
		return &Node{Group: a.Group, Goroutine: a.ID, Count: count, At: a.place, Doing: s.doing(a, 1)}
	}
	nodes, holders := map[*actor]*Node{}, []*actor(nil)
	for _, k := range links {
		if nodes[k.actor] == nil {
			nodes[k.actor], holders = node(k.actor, max(k.alike, 1)), append(holders, k.actor)
		}
	}
	if nodes[s.root()] == nil {
		nodes[s.root()] = node(s.root(), s.end.count)
	}
	roots = []*Node{nodes[s.root()]}
	for _, k := range s.cycle[min(len(s.cycle), 1):] {
		roots = append(roots, nodes[k.actor])
	}

	reached := slices.Clone(roots)
	for _, k := range links {
		edge := Edge{To: nodes[k.actor], For: s.needs(k), Evidence: k.why(), Inferred: k.isInferred(), isHeld: k.role == holdsLock || k.role == holdsPlace}
		if s.endsIn(aPlace) && k.target == s.end && !slices.Contains(reached, edge.To) {
			edge.To = roots[0]
		}
		if !slices.Contains(reached, edge.To) {
			continue
		}
		if k.on.kind == aLock {
			edge.HoldsIn, edge.TakenAt = k.holdsIn(), k.takenAt()
		}
		rest := k.on.count
		for _, a := range holders {
			if a.target == k.on {
				edge.From, rest = nodes[a], rest-nodes[a].Count
				edges, reached = append(edges, edge), append(reached, edge.From)
			}
		}
		if rest > 0 {
			edge.From = node(k.on.commonestWaiter(), rest)
			edges = append(edges, edge)
		}
	}
	return roots, edges
}
