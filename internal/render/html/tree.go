package html

import (
	"slices"

	"github.com/otel-gocrash/gocrash/parser"
)

// A branch is a group below the one that started most of it. Where the dump does not show that one,
// a branch without a group stands for the function that did.
type branch struct {
	Group    *group
	Creator  *frame
	Inferred bool // its parent only has the function that started it on its stack
	Started  int  // how many of it its parent started, if that is not all
	Total    int  // with all below it
	Children []*branch

	parent *branch
}

// treeOf shows who started whom.
func treeOf(groups []*group, all frames) []*branch {
	branches := make([]*branch, len(groups))
	byID, byFunction := map[uint64]*branch{}, map[string][]*branch{}
	for i, g := range groups {
		b := &branch{Group: g}
		branches[i] = b
		for _, member := range g.Goroutines {
			byID[member.ID] = b
		}
		for _, f := range g.Frames {
			if known := byFunction[f.Function]; len(known) == 0 || known[len(known)-1] != b {
				byFunction[f.Function] = append(known, b)
			}
		}
	}

	top, creators := &branch{}, map[string]*branch{}
	for _, b := range branches {
		creator := b.Group.Creator.Function
		parent, n := b.commonestParent(byID)
		hasParentIDs := slices.ContainsFunc(b.Group.Goroutines, func(g parser.Goroutine) bool { return g.Parent != 0 })
		callers := byFunction[creator]
		switch {
		case parent != nil && n < len(b.Group.Goroutines):
			b.Started = n
		case parent == nil && !hasParentIDs && creator != "" && len(callers) == 1 && !callers[0].isBelow(b):
			parent, b.Inferred = callers[0], true // before Go 1.21
		case parent == nil && creator == "":
			parent = top
		case parent == nil:
			if creators[creator] == nil {
				creators[creator] = &branch{Creator: all.of(b.Group.Creator)}
				top.adopt(creators[creator])
			}
			parent = creators[creator]
		}
		parent.adopt(b)
	}
	top.sort()
	return top.Children
}

// commonestParent returns the group that started most of b, of those that can stand above it.
func (b *branch) commonestParent(byID map[uint64]*branch) (parent *branch, n int) {
	counts := map[*branch]int{}
	for _, member := range b.Group.Goroutines {
		other := byID[member.Parent]
		counts[other]++
		if other != nil && counts[other] > n && (other == parent || !other.isBelow(b)) {
			parent, n = other, counts[other]
		}
	}
	return parent, n
}

func (b *branch) adopt(child *branch) { child.parent, b.Children = b, append(b.Children, child) }

// isBelow is also true of the branch itself.
func (b *branch) isBelow(other *branch) bool {
	return b != nil && (b == other || b.parent.isBelow(other))
}

// sort counts the goroutines below each branch, and puts the largest first.
func (b *branch) sort() {
	if b.Group != nil {
		b.Total = b.Group.Count
	}
	for _, child := range b.Children {
		child.sort()
		b.Total += child.Total
	}
	slices.SortStableFunc(b.Children, func(x, y *branch) int { return y.Total - x.Total })
}
