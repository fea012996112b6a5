package hang

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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
	groups  []*parser.Group // the largest first
}

// A place is what the members of a crowd have in common.
type place struct{ function, creator string }

// crowds gathers the groups by the place that locate gives them, with as many members as it
// returns. The largest crowd comes first.
func (e *examination) crowds(locate func(*parser.Group) (place, int)) []*crowd {
	var all []*crowd
	byPlace := map[place]*crowd{}
	for i := range e.dump.Groups {
		g := &e.dump.Groups[i]
		key, n := locate(g)
		if n == 0 {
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

func (c *crowd) add(g *parser.Group, n int) {
	c.count += n
	c.maxWait = max(c.maxWait, g.MaxWait)
	if last := len(c.groups) - 1; last < 0 || c.groups[last] != g {
		c.groups = append(c.groups, g)
	}
}

func (c *crowd) pattern(finding schema.FindingKind, sentence string) Finding {
	return Finding{Kind: finding, Sentence: sentence, Groups: c.groups, Blamed: []parser.Stack{c.groups[0].Stack}}
}

func (e *examination) placeOf(g *parser.Group) place {
	return place{function: e.where(g).Function, creator: g.Creator.Function}
}

func (e *examination) pileups() []Finding {
	if e.dump.Count < pileupMin {
		return nil
	}
	crowds := e.crowds(func(g *parser.Group) (place, int) {
		// Idle connections and the runtime's own workers are no pile-up, however many.
		if w := waitOf(g); (w == onIO || w == onRuntime) && !inApplication(g) {
			return place{}, 0
		}
		return e.placeOf(g), g.Count
	})
	// A pool is part of the program's design, so it does not make a leak beside it look small.
	others := e.dump.Count
	for _, c := range crowds {
		if c.count >= pileupMin && e.isPool(c) {
			e.pools = append(e.pools, fmt.Sprintf("%d in %s", c.count, symbol.ShortName(e.where(c.groups[0]))))
			others, c.count = others-c.count, 0
		}
	}
	var patterns []Finding
	for _, c := range crowds {
		if c.count >= pileupAlways || c.count >= pileupMin && c.count*pileupShare >= others && inApplication(c.groups[0]) {
			patterns = append(patterns, c.pattern(schema.Pileup, e.pileupSentence(c)))
		}
	}
	return patterns
}

func (e *examination) pileupSentence(c *crowd) string {
	largest, alike := c.groups[0], 0
	for _, g := range c.groups {
		if g.State == largest.State {
			alike += g.Count
		}
	}
	sentence := fmt.Sprintf("%d of %d goroutines are in %s%s", c.count, e.dump.Count, symbol.ShortName(e.where(largest)), startedBy(largest))
	switch {
	case largest.State == "":
		return sentence + "."
	case alike == c.count:
		return fmt.Sprintf("%s, all in state %s.", sentence, english.Clip(largest.State))
	default:
		return fmt.Sprintf("%s, %d of them in state %s.", sentence, alike, english.Clip(largest.State))
	}
}

func (e *examination) lockContention() []Finding {
	var largest *lock
	for _, l := range e.locks.locks {
		if l.count >= contendedMin && (largest == nil || l.count > largest.count) {
			largest = l
		}
	}
	if largest == nil {
		return nil
	}
	g, inGroup := largest.commonestWaiter()
	share := ""
	if inGroup < largest.count {
		share = ", " + strconv.Itoa(inGroup) + " of them"
	}
	sentence := fmt.Sprintf("%d goroutines wait for a mutex%s in %s%s%s.",
		largest.count, share, symbol.Located(g.place), startedBy(g.Group), forUpTo(largest.maxWait))
	return []Finding{{Kind: schema.LockContention, Sentence: sentence, Groups: groupsOf(append([]*actor{g}, largest.waiters...)), Blamed: []parser.Stack{g.Stack}}}
}

func (e *examination) stuck() []Finding {
	if e.dump.MaxWait < stuckAfter {
		return nil
	}
	crowds := e.crowds(func(g *parser.Group) (place, int) {
		if w := waitOf(g); g.MaxWait < stuckAfter || w != onMutex && w != onSend && w != onNilChannel {
			return place{}, 0
		}
		return place{function: e.where(g).Function + " " + g.State}, longWaiters(g)
	})
	if len(crowds) == 0 {
		return nil
	}
	c, g := crowds[0], crowds[0].groups[0]
	long := forUpTo(c.maxWait)
	if c.count == 1 {
		long = " for " + minutes(c.maxWait)
	}
	return []Finding{c.pattern(schema.Stuck, fmt.Sprintf("%s waited %s in %s%s.",
		english.Count(c.count, "goroutine has", "goroutines have"), waitOf(g), symbol.Located(e.where(g)), long))}
}

// longWaiters is a lower bound where a group does not list all its members.
func longWaiters(g *parser.Group) int {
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

func (e *examination) leaked() []Finding {
	total := 0
	crowds := e.crowds(func(g *parser.Group) (place, int) {
		if !g.Leaked {
			return place{}, 0
		}
		total += g.Count
		return e.placeOf(g), g.Count
	})
	if total == 0 {
		return nil
	}
	c, g := crowds[0], crowds[0].groups[0]
	share := ""
	if c.count < total {
		share = fmt.Sprintf(" %d of them", c.count)
	}
	return []Finding{c.pattern(schema.Leaked, fmt.Sprintf("The runtime marks %s as leaked,%s in %s%s.",
		english.Count(total, "goroutine", "goroutines"), share, symbol.Located(e.where(g)), startedBy(g)))}
}

func startedBy(g *parser.Group) string {
	if g.Creator.Function == "" {
		return ""
	}
	return ", started by " + symbol.ShortName(g.Creator)
}

func forUpTo(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return ", the longest for " + minutes(d)
}

func minutes(d time.Duration) string {
	return english.Count(int(d/time.Minute), "minute", "minutes")
}
