package hang

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// minShare is how many workers must share a parent, or a channel, on average, to be a pool.
const minShare = 4

// isPool reports whether a crowd is workers that were started together and wait for the same work.
// A profile at debug=1 shows neither, so its crowds are never pools.
func (gr *graph) isPool(c *crowd, victims map[*parser.Group]bool) bool {
	// A server starts a goroutine for each connection, however close together they come.
	if creator := c.groups[0].Creator; symbol.IsStandard(creator) && !strings.HasPrefix(creator.Function, "sync.") {
		return false
	}
	var lists [][]parser.Goroutine
	atEase, idle := 0, 0
	for _, g := range c.groups {
		lists = append(lists, g.Goroutines)
		// A pool's workers all wait for their work in one way.
		scattered := g.isBlocked() && g.wait != onMutex && g.wait != onTimer && g.Count*minShare < c.count
		if !scattered && (!victims[g.Group] || g.kind != aLock) && gr.worksOrIdles(g) && (!g.isBlocked() || !waitsAlone(g.Group)) {
			atEase += g.Count
			if g.wait == onReceive || g.wait == onSelect || g.wait == onCond {
				idle += g.Count
			}
		}
	}
	if atEase*2 <= c.count {
		return false
	}
	members := slices.Concat(lists...)
	// Goroutines that are all busy, and came late in the process's life, are a burst of work that it cannot keep up with.
	const youth = 10 // ids for each goroutine that is alive
	return startedTogether(members) && (idle*minShare >= c.count || members[0].ID <= youth*uint64(gr.dump.Count))
}

// worksOrIdles reports whether a healthy worker can be where g is.
func (gr *graph) worksOrIdles(g *post) bool {
	switch g.wait {
	case onReceive, onSelect, onCond:
		return !g.Leaked && (g.ease == idle || !g.waitedLong())
	case onMutex:
		return !g.waitedLong()
	case onSend: // held back by a receiver that is at work
		return !g.waitedLong() && gr.isBusy(g)
	case onTimer:
		return len(g.Details) > 0 && sleepsBriefly(g.Frames, g.Details[0].Args)
	case onRuntime, onCollector:
		return !g.waitedLong()
	default:
		return g.State == "running" || g.State == "runnable"
	}
}

// waitsAlone reports whether the members of g each wait on an object of their own. Where the dump
// hides its address, that is so if they were given different pointers and none in common.
func waitsAlone(g *parser.Group) bool {
	awaited, shown := map[uint64]bool{}, 0
	for _, member := range g.Goroutines {
		if member.Awaits != 0 {
			awaited[member.Awaits] = true
			shown++
		}
	}
	if shown >= minShare {
		return len(awaited)*minShare > shown
	}
	if len(g.Details) < minShare {
		return false
	}
	given := map[uint64]int{}
	for _, d := range g.Details {
		for _, p := range applicationPointers(g.Frames, d.Args) {
			given[p]++
		}
	}
	for _, n := range given {
		if n >= minShare {
			return false
		}
	}
	return len(given) >= len(g.Details)
}

// applicationPointers returns the distinct heap addresses among the arguments of a stack's application frames.
func applicationPointers(frames []parser.Frame, args []string) []uint64 {
	var pointers []uint64
	for i, text := range args {
		if !symbol.IsApplication(frames[i]) {
			continue
		}
		for _, w := range wordsOf(text) {
			if w.onHeap() {
				pointers = append(pointers, w.value)
			}
		}
	}
	slices.Sort(pointers)
	return slices.Compact(pointers)
}

// startedTogether reports whether a few parents started the goroutines in a loop. Such ids follow
// each other, except that each processor draws them in batches of 16. It sorts the members by id.
func startedTogether(members []parser.Goroutine) bool {
	if len(members) < minShare {
		return false
	}
	slices.SortFunc(members, func(a, b parser.Goroutine) int { return cmp.Compare(a.ID, b.ID) })
	parents := map[uint64]bool{}
	adjacent, ageing := 0, true
	for i, member := range members[1:] {
		parents[member.Parent] = true
		if member.ID == members[i].ID+1 {
			adjacent++
		}
		ageing = ageing && member.Wait <= members[i].Wait
	}
	// In a quiet process a slow leak has adjacent ids too, but each has waited less than the one before.
	const oneCollection = 3 * time.Minute
	if ageing && members[0].Wait-members[len(members)-1].Wait > oneCollection {
		return false
	}
	return adjacent*3 >= len(members)*2 && len(parents)*minShare <= len(members)
}

// listens reports whether p waits for the next bytes or message of a connection that need not have any.
func (p *post) listens() bool {
	return p.kind == outside && p.ease == idle && p.State != "syscall" || p.isIn([]string{backgroundRead})
}

// connections returns how many goroutines listen in each place, and last how many do in all.
func (gr *graph) connections() []int {
	var counts []int
	all := 0
	for _, c := range gr.crowds(filter(gr.posts, (*post).listens), gr.placeOf) {
		counts, all = append(counts, c.count), all+c.count
	}
	return append(counts, all)
}

// serves reports whether a crowd has one goroutine for each of some connections, and waits as those do.
func (c *crowd) serves(connections []int) bool {
	p := c.groups[0]
	// So many can only be in the middle of a call if they come faster than they go.
	if p.Leaked || p.ease != idle && (p.waitedLong() || c.count >= pileupAlways) {
		return false
	}
	const slack = 5  // one in this many may be coming or going
	if p.isRequest { // several routes share a server's connections, and a new request's may not be watched yet
		isNew := p.State != "" && !p.waitedLong() && c.count < pileupAlways
		return isNew || c.count-c.count/slack <= connections[len(connections)-1]
	}
	return (p.ease == idle || p.kind == outside) && slices.ContainsFunc(connections, func(n int) bool { return max(n-c.count, c.count-n) <= c.count/slack })
}
