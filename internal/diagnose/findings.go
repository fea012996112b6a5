package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/parser"
)

// A Finding is a pattern among a dump's goroutines. The set is closed, so a finding is safe as a
// metric label.
type Finding string

// The findings.
const (
	LockCycle      Finding = "lock_cycle"
	BlockedHolder  Finding = "blocked_holder"
	AbandonedLock  Finding = "abandoned_lock"
	AllBlocked     Finding = "all_blocked"
	Leaked         Finding = "leaked"
	LockContention Finding = "lock_contention"
	Pileup         Finding = "pileup"
	Stuck          Finding = "stuck"
)

// findingRules stand in order, the most telling first. A rule returns its sentence, or "".
var findingRules = []struct {
	finding Finding
	explain func(*examination) string
}{
	{Leaked, (*examination).leaked},
	{LockContention, (*examination).lockContention},
	{Pileup, (*examination).pileup},
	{Stuck, (*examination).stuck},
}

// Findings returns every finding.
func Findings() []Finding {
	return []Finding{LockCycle, BlockedHolder, AbandonedLock, AllBlocked, Leaked, LockContention, Pileup, Stuck}
}

const (
	pileupMin    = 100  // goroutines in one application function...
	pileupShare  = 3    // ...that are one in this many of the dump's
	pileupAlways = 1000 // goroutines in one function of any kind, whatever their share
	contendedMin = 10   // goroutines behind a lock
	stuckAfter   = time.Minute
)

// A crowd is the goroutines that a rule counts together.
type crowd struct {
	count   int
	maxWait time.Duration
	group   *parser.Group // the largest of its groups
	at      parser.Frame  // where that group is
	alike   int           // the members in that group's state
}

// A place is what the members of a crowd have in common.
type place struct{ function, creator string }

// largestCrowd gathers the groups by the place that locate gives them, with as many members as it
// returns. It returns the largest crowd, and the members of all.
func (e *examination) largestCrowd(locate func(*parser.Group) (place, int)) (largest crowd, total int) {
	var crowds map[place]crowd
	for i := range e.dump.Groups {
		g := &e.dump.Groups[i]
		key, n := locate(g)
		if n == 0 {
			continue
		}
		if crowds == nil {
			crowds = map[place]crowd{}
		}
		c, ok := crowds[key]
		if !ok {
			c = crowd{group: g, at: e.where(g)}
		}
		c.count += n
		if g.State == c.group.State {
			c.alike += n
		}
		c.maxWait = max(c.maxWait, g.MaxWait)
		crowds[key] = c
		total += n
		if c.count > largest.count {
			largest = c
		}
	}
	return largest, total
}

// where returns a group's innermost application frame, or else the function that it started in.
func (e *examination) where(g *parser.Group) parser.Frame {
	if top := e.modules.top(g.Frames); top != (parser.Frame{}) {
		return top
	}
	for _, f := range slices.Backward(g.Frames) {
		if f.Function != "runtime.goexit" && !isWrapper(f) {
			return f
		}
	}
	return parser.Frame{Function: "an unknown function"}
}

func (e *examination) placeOf(g *parser.Group) place {
	return place{function: e.where(g).Function, creator: g.Creator.Function}
}

func inApplication(g *parser.Group) bool {
	return modules(nil).top(g.Frames) != parser.Frame{}
}

func (e *examination) pileup() string {
	if e.dump.Count < pileupMin {
		return ""
	}
	c, _ := e.largestCrowd(func(g *parser.Group) (place, int) {
		// Idle connections and the runtime's own workers are no pile-up, however many.
		if w := waitOf(g); (w == onIO || w == onRuntime) && !inApplication(g) {
			return place{}, 0
		}
		return e.placeOf(g), g.Count
	})
	if c.count < pileupAlways {
		c, _ = e.largestCrowd(func(g *parser.Group) (place, int) {
			if !inApplication(g) {
				return place{}, 0
			}
			return e.placeOf(g), g.Count
		})
		if c.count < pileupMin || c.count*pileupShare < e.dump.Count {
			return ""
		}
	}
	sentence := fmt.Sprintf("%d of %d goroutines are in %s%s", c.count, e.dump.Count, ShortName(c.at), startedBy(c.group))
	switch {
	case c.group.State == "":
		return sentence + "."
	case c.alike == c.count:
		return fmt.Sprintf("%s, all in state %s.", sentence, clip(c.group.State))
	default:
		return fmt.Sprintf("%s, %d of them in state %s.", sentence, c.alike, clip(c.group.State))
	}
}

// lockContention counts the methods of one type together. A dump does not name the mutex, and
// they mostly share one.
func (e *examination) lockContention() string {
	if e.dump.Count < contendedMin {
		return ""
	}
	c, _ := e.largestCrowd(func(g *parser.Group) (place, int) {
		if waitOf(g) != onMutex {
			return place{}, 0
		}
		receiver, _, _ := strings.Cut(e.where(g).Function, ").")
		return place{function: receiver}, g.Count
	})
	if c.count < contendedMin {
		return ""
	}
	share := ""
	if c.group.Count < c.count {
		share = fmt.Sprintf(", %d of them", c.group.Count)
	}
	return fmt.Sprintf("%d goroutines wait for a mutex%s in %s%s%s.",
		c.count, share, Located(c.at), startedBy(c.group), forUpTo(c.maxWait))
}

func (e *examination) stuck() string {
	if e.dump.MaxWait < stuckAfter {
		return ""
	}
	c, _ := e.largestCrowd(func(g *parser.Group) (place, int) {
		if w := waitOf(g); g.MaxWait < stuckAfter || w != onMutex && w != onSend && w != onNilChannel {
			return place{}, 0
		}
		return place{function: e.where(g).Function + " " + g.State}, longWaiters(g)
	})
	if c.count == 0 {
		return ""
	}
	return fmt.Sprintf("%s waited %s in %s%s.",
		plural(c.count, "goroutine has", "goroutines have"), waitOf(c.group), Located(c.at), forLong(c))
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

func (e *examination) leaked() string {
	c, total := e.largestCrowd(func(g *parser.Group) (place, int) {
		if !g.Leaked {
			return place{}, 0
		}
		return e.placeOf(g), g.Count
	})
	if total == 0 {
		return ""
	}
	share := ""
	if c.count < total {
		share = fmt.Sprintf(" %d of them", c.count)
	}
	return fmt.Sprintf("The runtime marks %s as leaked,%s in %s%s.",
		plural(total, "goroutine", "goroutines"), share, Located(c.at), startedBy(c.group))
}

func startedBy(g *parser.Group) string {
	if g.Creator.Function == "" {
		return ""
	}
	return ", started by " + ShortName(g.Creator)
}

func forUpTo(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return ", the longest for " + minutes(d)
}

func forLong(c crowd) string {
	if c.count == 1 {
		return " for " + minutes(c.maxWait)
	}
	return forUpTo(c.maxWait)
}

func minutes(d time.Duration) string {
	return plural(int(d/time.Minute), "minute", "minutes")
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
