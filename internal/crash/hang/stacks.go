package hang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Stack is a group of goroutines and the place where they are.
type Stack struct {
	parser.Group
	Top parser.Frame // the innermost application frame; zero if there is none
	// Place is Top, or else the function in which the goroutines started.
	Place parser.Frame
	// Holds names the lock or pool for which they keep others waiting, and Awaits the one that they wait for.
	Holds, Awaits string
	// Label is a pprof label that most of them have, such as "tenant=acme (140 of 150)". It is a log's text.
	Label string
}

// Stacks returns up to n groups: first those that a finding or the diagnosis names, then the largest,
// and last the runtime's own.
func (a *Analysis) Stacks(n int) []Stack {
	gr := a.graph
	if gr.dump.Count < 2 || n <= 0 {
		return nil
	}
	// One finding's many victims must not crowd out the next one's roots.
	var roots, victims []*parser.Group
	if lead := a.lead(); lead != nil {
		roots = append(roots, lead.root().Group)
	}
	roots = append(roots, a.Tests...)
	for _, f := range a.Findings {
		roots, victims = append(roots, f.Groups[:min(len(f.Groups), max(len(f.Roots), 1))]...), append(victims, f.Groups...)
	}
	ofProgram := filter(gr.posts, func(p *post) bool { return !p.servesRuntime() })
	ranked := distinct(slices.Concat(roots, victims, groupsOf(ofProgram), groupsOf(gr.posts)))
	stacks := make([]Stack, min(n, len(ranked)))
	for i := range stacks {
		g := ranked[i]
		stacks[i] = Stack{Group: *g, Top: gr.Modules.Top(g.Frames), Place: gr.where(g)}
		if label, count := CommonLabel(g); count > 0 {
			stacks[i].Label = fmt.Sprintf("%s (%d of %d)", english.Clip(label.Key+"="+label.Value), count, g.Count)
		}
		for _, f := range a.Findings {
			for _, e := range f.Edges {
				if e.isHeld && e.To.Group == g {
					stacks[i].Holds = cmp.Or(stacks[i].Holds, e.For)
				}
				if e.isHeld && e.From.Group == g {
					stacks[i].Awaits = cmp.Or(stacks[i].Awaits, e.For)
				}
			}
		}
	}
	return stacks
}

// CommonLabel returns the label that most of a group have, and how many do. That is 0 if there is none.
func CommonLabel(g *parser.Group) (best parser.Label, count int) {
	for label, n := range g.Labels {
		if cmp.Or(g.Labels[best]-n, cmp.Compare(label.Key, best.Key)) < 0 {
			best = label
		}
	}
	if g.Labels[best]*2 <= g.Count {
		return parser.Label{}, 0
	}
	return best, g.Labels[best]
}
