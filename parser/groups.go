package parser

import (
	"cmp"
	"maps"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A groupTable counts goroutines by state and stack.
type groupTable struct {
	limits Limits

	inOrder  []*group
	byKey    map[groupKey]int // the place in inOrder
	tallies  int
	listed   int
	detailed int             // bytes
	running  map[uint64]bool // only a goroutine that runs can be printed twice
}

// A groupKey without a leaf is that of a tally, which counts the goroutines whose stacks are not kept.
type groupKey struct {
	leaf   *node
	state  string
	leaked bool
}

type group struct {
	Group
	leaf    *node
	calls   []*node // of its frames
	awaited awaited
}

func (g *group) key() groupKey { return groupKey{leaf: g.leaf, state: g.State, leaked: g.Leaked} }

const (
	maxRunning = 4096
	maxTallies = 256
	groupSize  = 256     // an estimate, its map entry included
	maxDoubled = 1 << 14 // append alone grows a long list by a quarter, and so copies it five times over
	memberSize = 40
)

func (g *groupTable) size() int {
	return len(g.inOrder)*groupSize + (g.listed+len(g.running))*memberSize + g.detailed
}

func (g *groupTable) clone() groupTable {
	c := *g
	c.inOrder, c.byKey, c.running = slices.Clone(g.inOrder), maps.Clone(g.byKey), maps.Clone(g.running)
	for i, kept := range g.inOrder {
		copied := *kept
		copied.Goroutines, copied.Details = slices.Clip(kept.Goroutines), slices.Clip(kept.Details)
		copied.Labels = maps.Clone(kept.Labels)
		c.inOrder[i] = &copied
	}
	return c
}

func (g *groupTable) isRepeat(h *traceback.Header) bool {
	if !h.Running() {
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
	to := g.inOrder[g.find(groupKey{leaf: leaf, state: clip(h.State), leaked: h.Leaked}, whole)]
	member := goroutineOf(h)
	if to.Count == 0 || member.Wait < to.MinWait {
		to.MinWait = member.Wait
	}
	to.MaxWait = max(to.MaxWait, member.Wait)
	to.Count += count
	if h.Labels != "" {
		g.countLabels(to, h.Labels, count)
	}
	if h.ID != 0 && to.leaf != nil && g.listed < g.limits.Goroutines {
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

// find returns the place of a key's group, or of its state's tally if the stack is not kept.
func (g *groupTable) find(key groupKey, whole bool) int {
	if last := key.leaf.group; whole && last < len(g.inOrder) && g.inOrder[last].key() == key {
		return last
	}
	if _, known := g.byKey[key]; whole && (known || len(g.inOrder)-g.tallies < g.limits.Groups) {
		key.leaf.group = g.placeOf(key)
		return key.leaf.group
	}
	tally := groupKey{state: key.state}
	if _, known := g.byKey[tally]; !known && g.tallies >= maxTallies {
		tally.state = "other"
	}
	return g.placeOf(tally)
}

// placeOf adds the key's group if it is new.
func (g *groupTable) placeOf(key groupKey) int {
	if place, known := g.byKey[key]; known {
		return place
	}
	if g.byKey == nil {
		g.byKey = map[groupKey]int{}
	}
	if key.leaf == nil {
		g.tallies++
	}
	calls, _ := key.leaf.calls()
	added := &group{Group: Group{State: keep(key.state), Leaked: key.leaked}, leaf: key.leaf, calls: calls, awaited: awaitedAt(calls)}
	g.byKey[added.key()] = len(g.inOrder)
	g.inOrder = append(g.inOrder, added)
	return len(g.inOrder) - 1
}

func (g *groupTable) fill(dump *Dump) {
	dump.States = map[string]int{}
	dump.Groups = slices.Grow(dump.Groups, len(g.inOrder)-g.tallies)
	dump.Truncated = dump.Truncated || g.tallies > 0
	for _, counted := range g.inOrder {
		dump.Count += counted.Count
		dump.MaxWait = max(dump.MaxWait, counted.MaxWait)
		if counted.State != "" {
			dump.States[counted.State] += counted.Count
		}
		if counted.leaf != nil {
			counted.Stack = counted.leaf.stack()
			dump.Groups = append(dump.Groups, counted.Group)
		}
	}
	slices.SortStableFunc(dump.Groups, func(a, b Group) int { return cmp.Compare(b.Count, a.Count) })
}
