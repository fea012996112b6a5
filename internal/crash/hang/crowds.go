package hang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

const (
	pileupMin    = 100  // goroutines in one application function...
	pileupShare  = 3    // ...that are one in this many of the dump's
	pileupAlways = 1000 // goroutines in one function of any kind, whatever their share
	contendedMin = 10   // goroutines behind a lock
)

// A crowd is the goroutines that a rule counts together.
type crowd struct {
	count   int
	maxWait time.Duration
	groups  []*post // the largest first
}

// A place is what the members of a crowd have in common.
type place struct{ function, creator string }

// crowds gathers groups by the place that locate gives them, with as many members as it
// returns. The largest crowd comes first.
func (gr *graph) crowds(posts []*post, locate func(*post) (place, int)) []*crowd {
	var all []*crowd
	byPlace := map[place]*crowd{}
	for _, g := range posts {
		key, n := locate(g)
		if n == 0 || !gr.concerns(g.Group) {
			continue
		}
		if byPlace[key] == nil {
			byPlace[key] = &crowd{}
			all = append(all, byPlace[key])
		}
		byPlace[key].add(g, n)
	}
	slices.SortStableFunc(all, func(a, b *crowd) int { return cmp.Compare(b.count, a.count) })
	return all
}

func (c *crowd) add(g *post, n int) {
	c.count += n
	c.maxWait = max(c.maxWait, g.MaxWait)
	c.groups = append(c.groups, g)
}

func (c *crowd) finding(finding schema.FindingKind, sentence string) Finding {
	return Finding{Kind: finding, Sentence: sentence, Groups: groupsOf(c.groups), Blamed: []parser.Stack{c.groups[0].Stack}}
}

func groupsOf(posts []*post) []*parser.Group {
	groups := make([]*parser.Group, len(posts))
	for i, p := range posts {
		groups[i] = p.Group
	}
	return groups
}

// placeOf counts a whole group by its function and its creator.
func (gr *graph) placeOf(p *post) (place, int) {
	return place{function: gr.where(p.Group).Function, creator: p.Creator.Function}, p.Count
}

func (gr *graph) pileups(stories []*story) (findings []Finding) {
	piled, _, _ := gr.largeCrowds(stories)
	for _, c := range piled {
		findings = append(findings, c.finding(schema.Pileup, gr.pileupSentence(c)))
	}
	return findings
}

// largeCrowds tells the crowds that have piled up from those that are the program's design.
func (gr *graph) largeCrowds(stories []*story) (piled, pools, serving []*crowd) {
	if gr.dump.Count < pileupMin {
		return nil, nil, nil
	}
	victims := map[*parser.Group]bool{}
	for _, s := range stories {
		for _, g := range s.groups() {
			victims[g] = victims[g] || s.kind() != ""
		}
	}
	// Idle connections and the runtime's own workers are no pile-up, however many.
	canPileUp := func(p *post) bool { return p.inner >= 0 || p.wait == notWaiting || p.isBlocked() && p.wait != onIO }
	crowds := gr.crowds(filter(gr.posts, canPileUp), gr.placeOf)
	// A pool does not make a leak beside it look small.
	others, connections := gr.dump.Count, gr.connections()
	var rest []*crowd
	for _, c := range crowds {
		switch {
		case c.count < pileupMin:
		case !victims[c.groups[0].Group] && c.serves(connections):
			serving = append(serving, c)
		case gr.isPool(c, victims):
			pools, others = append(pools, c), others-c.count
		default:
			rest = append(rest, c)
		}
	}
	return slices.DeleteFunc(rest, func(c *crowd) bool {
		return c.count < pileupAlways && (c.count*pileupShare < others || !slices.ContainsFunc(c.groups[0].Frames, symbol.IsApplication))
	}), pools, serving
}

// nameOf names a crowd's function, and the user's own if that is a library's.
func (gr *graph) nameOf(p *post) string {
	if top := gr.where(p.Group); top.Function != p.place.Function {
		return symbol.ShortName(top) + ", under " + symbol.ShortName(p.place)
	}
	return symbol.ShortName(p.place)
}

func sizesOf(crowds []*crowd) string {
	sizes := make([]string, len(crowds))
	for i, c := range crowds {
		sizes[i] = fmt.Sprintf("%d in %s", c.count, symbol.ShortName(c.groups[0].place))
	}
	return english.List(sizes, ", ")
}

func (gr *graph) pileupSentence(c *crowd) string {
	largest, alike := c.groups[0], 0
	for _, g := range c.groups {
		if g.State == largest.State {
			alike += g.Count
		}
	}
	sentence := fmt.Sprintf("%d of %d goroutines are in %s%s", c.count, gr.dump.Count, gr.nameOf(largest), startedBy(largest))
	switch {
	case largest.State == "":
		return sentence + "."
	case alike == c.count:
		return fmt.Sprintf("%s, all in state %s.", sentence, english.Clip(largest.State))
	default:
		return fmt.Sprintf("%s, %d of them in state %s.", sentence, alike, english.Clip(largest.State))
	}
}

func (gr *graph) lockContention() []Finding {
	contended := filter(gr.locks, func(l *target) bool { return l.count >= contendedMin })
	if len(contended) == 0 {
		return nil
	}
	largest := slices.MaxFunc(contended, func(a, b *target) int { return a.count - b.count })
	g := largest.commonestWaiter()
	sentence := fmt.Sprintf("%d goroutines wait for a mutex%s%s%s%s.",
		largest.count, in(largest.countAt(g.place), largest.count), symbol.Located(g.place), startedBy(g.post), forUpTo(largest.maxWait))
	return []Finding{{Kind: schema.LockContention, Sentence: sentence, Groups: groupsOf(postsOf(append([]*actor{g}, largest.waiters...))), Blamed: []parser.Stack{g.Stack}}}
}

func (gr *graph) stuck() []Finding {
	if gr.dump.MaxWait < stuckAfter {
		return nil
	}
	isStuck := func(g *post) bool {
		return g.MaxWait >= stuckAfter && g.kind != aPlace && (g.wait == onMutex || g.wait == onSend || g.wait == onNilChannel)
	}
	crowds := gr.crowds(filter(gr.posts, isStuck), func(g *post) (place, int) {
		return place{function: gr.where(g.Group).Function + " " + g.State}, longWaiters(g)
	})
	if len(crowds) == 0 {
		return nil
	}
	c, g := crowds[0], crowds[0].groups[0]
	long := " for " + minutes(c.maxWait)
	if c.count > 1 && c.maxWait > stuckAfter {
		long = forUpTo(c.maxWait)
	}
	return []Finding{c.finding(schema.Stuck, fmt.Sprintf("%s waited %s in %s%s.",
		english.Count(c.count, "goroutine has", "goroutines have"), g.wait, symbol.Located(g.place), long))}
}

// longWaiters is a lower bound where a group does not list all its members.
func longWaiters(g *post) int {
	if g.MinWait >= stuckAfter {
		return g.Count
	}
	n := 0
	for _, member := range g.Goroutines {
		if member.Wait >= stuckAfter {
			n++
		}
	}
	return max(n, 1)
}

func (gr *graph) leaked() []Finding {
	leaked := filter(gr.posts, func(g *post) bool { return g.Leaked })
	crowds := gr.crowds(leaked, gr.placeOf)
	if len(crowds) == 0 {
		return nil
	}
	total := 0
	for _, g := range leaked {
		total += g.Count
	}
	c, g := crowds[0], crowds[0].groups[0]
	return []Finding{c.finding(schema.Leaked, fmt.Sprintf("The runtime marks %s as leaked,%s%s%s.",
		english.Count(total, "goroutine", "goroutines"), strings.TrimPrefix(in(c.count, total), ","), symbol.Located(g.place), startedBy(g)))}
}

func startedBy(g *post) string {
	if g.Creator.Function == "" {
		return ""
	}
	return ", started by " + symbol.ShortName(g.Creator)
}
