package parser

import (
	"cmp"
	"maps"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A groupTable counts goroutines by state and stack.
type groupTable struct {
	maxGroups, maxListed int

	byKey     map[groupKey]*group
	inOrder   []*group
	listed    int
	detailed  int             // bytes
	running   map[uint64]bool // only a goroutine that runs can be printed twice
	ungrouped map[string]*group
}

type groupKey struct {
	leaf   *node
	state  string
	leaked bool
}

type group struct {
	Group
	index   int // in inOrder
	leaf    *node
	calls   []*node // of its frames
	awaited awaited
}

const (
	maxRunning         = 4096
	maxUngroupedStates = 256
	groupSize          = 256     // an estimate, its map entry included
	maxDoubled         = 1 << 14 // append alone grows a long list by a quarter, and so copies it five times over
	memberSize         = 40
)

func (g *groupTable) size() int {
	return (len(g.inOrder)+len(g.ungrouped))*groupSize + (g.listed+len(g.running))*memberSize + g.detailed
}

func (g *groupTable) reset() { *g = groupTable{maxGroups: g.maxGroups, maxListed: g.maxListed} }

func (g *groupTable) clone() groupTable {
	c := *g
	c.running, c.byKey, c.ungrouped = maps.Clone(g.running), maps.Clone(g.byKey), maps.Clone(g.ungrouped)
	c.inOrder = make([]*group, len(g.inOrder))
	for key, kept := range g.byKey {
		copied := *kept
		copied.Goroutines, copied.Details = slices.Clip(kept.Goroutines), slices.Clip(kept.Details)
		copied.Labels = maps.Clone(kept.Labels)
		c.byKey[key], c.inOrder[kept.index] = &copied, &copied
	}
	for state, tally := range g.ungrouped {
		copied := *tally
		c.ungrouped[state] = &copied
	}
	return c
}

// owns tells the table's groups from those that a node remembers of another table.
func (g *groupTable) owns(known *group) bool {
	return known != nil && known.index < len(g.inOrder) && g.inOrder[known.index] == known
}

func (g *groupTable) isRepeat(h *traceback.Header) bool {
	if h.State != "running" {
		return false
	}
	if g.running[h.ID] {
		return true
	}
	if g.running == nil {
		g.running = map[uint64]bool{}
	}
	if len(g.running) < maxRunning {
		g.running[h.ID] = true
	}
	return false
}

// add counts goroutines whose stack ends at leaf. Those of a profile have no id.
func (g *groupTable) add(leaf *node, whole bool, h *traceback.Header, count int, read *stackTree) {
	to := leaf.group
	if !whole || !g.owns(to) || to.State != h.State || to.Leaked != h.Leaked {
		to = g.find(groupKey{leaf: leaf, state: clip(h.State), leaked: h.Leaked}, whole)
	}
	member := goroutineOf(h)
	if to.Count == 0 || member.Wait < to.MinWait {
		to.MinWait = member.Wait
	}
	to.MaxWait = max(to.MaxWait, member.Wait)
	to.Count += count
	if h.Labels != "" {
		g.countLabels(to, h.Labels, count)
	}
	if h.ID != 0 && to.leaf != nil && g.listed < g.maxListed {
		member.Parent, member.Awaits = read.parent, to.awaited.address(read.args)
		if len(to.Goroutines) == cap(to.Goroutines) && len(to.Goroutines) < maxDoubled {
			to.Goroutines = slices.Grow(to.Goroutines, len(to.Goroutines)+1)
		}
		to.Goroutines = append(to.Goroutines, member)
		g.listed++
		if g.hasRoomForDetail(to) {
			detail, size := detailOf(member, h, to.calls, read.args)
			to.Details = append(to.Details, detail)
			g.detailed += size
		}
	}
}

func (g *groupTable) find(key groupKey, whole bool) *group {
	found := g.byKey[key]
	if !whole || found == nil && len(g.inOrder) >= g.maxGroups {
		return g.tally(key.state)
	}
	if found == nil {
		key.state = keep(key.state)
		found = &group{Group: Group{State: key.state, Leaked: key.leaked}, index: len(g.inOrder), leaf: key.leaf}
		found.calls, _ = key.leaf.calls()
		found.awaited = awaitedAt(found.calls)
		if g.byKey == nil {
			g.byKey = map[groupKey]*group{}
		}
		g.byKey[key] = found
		g.inOrder = append(g.inOrder, found)
	}
	key.leaf.group = found
	return found
}

// tally returns the counter for goroutines of a state whose stacks are not kept.
func (g *groupTable) tally(state string) *group {
	if g.ungrouped[state] == nil && len(g.ungrouped) >= maxUngroupedStates {
		state = "other"
	}
	if g.ungrouped[state] == nil {
		if g.ungrouped == nil {
			g.ungrouped = map[string]*group{}
		}
		state = keep(state)
		g.ungrouped[state] = &group{Group: Group{State: state}}
	}
	return g.ungrouped[state]
}

func (g *groupTable) fill(dump *Dump) {
	dump.States = map[string]int{}
	count := func(counted *group) {
		dump.Count += counted.Count
		dump.MaxWait = max(dump.MaxWait, counted.MaxWait)
		if counted.State != "" {
			dump.States[counted.State] += counted.Count
		}
	}
	dump.Groups = slices.Grow(dump.Groups, len(g.inOrder))
	for _, kept := range g.inOrder {
		count(kept)
		kept.Stack = kept.leaf.stack()
		dump.Groups = append(dump.Groups, kept.Group)
	}
	for _, tally := range g.ungrouped {
		count(tally)
		dump.Truncated = true
	}
	slices.SortStableFunc(dump.Groups, func(a, b Group) int { return cmp.Compare(b.Count, a.Count) })
}
