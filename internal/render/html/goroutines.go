package html

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/render"
)

// goroutines are the views of a dump's groups, and what they can be filtered by.
type goroutines struct {
	Anchor         string
	Groups         []*group
	Tree           []*branch
	Growths        []growth
	States, Labels []choice
	Waits          []int // in minutes
}

// A choice is a state or a label, and how many goroutines have it.
type choice struct {
	Name  string
	Count int
	Share int // in percent
}

type group struct {
	hang.Stack
	Anchor      string
	At          *frame
	Details     string
	Differences []*frame
	Members     string
	Tags        []choice // its labels
	Minutes     int      // of the longest wait
	Trace       trace
}

// waitSteps are the minutes by which a filter may go.
var waitSteps = []int{1, 5, 15, 60, 360, 1440}

func goroutinesOf(c *render.Incident, grown []*render.Growth, all frames) *goroutines {
	if len(c.Stacks) == 0 {
		return nil
	}
	view := &goroutines{Anchor: c.Bug.ID, States: choices(c.Dump.States, c.Dump.Count)}
	labels := map[string]int{}
	for i, s := range c.Groups(len(c.Stacks)) {
		own := map[string]int{}
		for label, n := range s.Labels {
			name := label.Key + "=" + label.Value
			own[name] += n
			labels[name] += n
		}
		g := &group{
			Stack: s.Stack, Anchor: fmt.Sprint(c.Bug.ID, "-", i+1), At: all.of(s.Place), Details: render.Join(s.Describe()), Members: members(s.Stack),
			Tags: choices(own, s.Count), Minutes: int(s.MaxWait / time.Minute), Trace: all.trace(render.Trace{Stack: s.Group.Stack}, false),
		}
		for _, f := range s.Differences {
			g.Differences = append(g.Differences, all.of(f))
		}
		view.Groups = append(view.Groups, g)
	}
	view.Labels, view.Tree = choices(labels, c.Dump.Count), treeOf(view.Groups, all)
	view.Waits = slices.DeleteFunc(slices.Clone(waitSteps), func(step int) bool { return step > int(c.Dump.MaxWait/time.Minute) })
	for _, g := range grown {
		view.Growths = append(view.Growths, newGrowth(g, len(g.Groups), view.Groups))
	}
	return view
}

// choices returns the commonest first.
func choices(counts map[string]int, total int) (list []choice) {
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, choice{render.Visible(name), counts[name], share(counts[name], total)})
	}
	slices.SortStableFunc(list, func(a, b choice) int { return cmp.Compare(b.Count, a.Count) })
	return list
}

// share is never so small that its bar could not be seen.
func share(n, total int) int { return max(100*n/max(total, 1), min(n, 1)) }

// members names the first of a group's goroutines.
func members(s hang.Stack) string {
	const named = 50
	var ids []string
	for _, g := range s.Goroutines[:min(len(s.Goroutines), named)] {
		ids = append(ids, fmt.Sprint(g.ID))
	}
	switch {
	case len(ids) == 0:
		return ""
	case s.Count == 1:
		return "Goroutine " + ids[0]
	case s.Count > len(ids):
		ids = append(ids, fmt.Sprintf("and %d more", s.Count-len(ids)))
	}
	return "Goroutines " + render.Join(ids)
}

type growth struct {
	*render.Growth
	Rows []grownRow
}

type grownRow struct {
	render.GrownJob
	Before, After int      // in percent of the largest
	Groups        []*group // that have the job
}

func newGrowth(g *render.Growth, most int, groups []*group) growth {
	byJob, largest := map[render.Job][]*group{}, 0
	for _, member := range groups {
		job := render.JobOf(member.Stack)
		byJob[job] = append(byJob[job], member)
	}
	jobs := g.Groups[:min(len(g.Groups), most)]
	for _, job := range jobs {
		largest = max(largest, job.To)
	}
	shown := growth{Growth: g}
	for _, job := range jobs {
		shown.Rows = append(shown.Rows, grownRow{job, share(job.From, largest), share(job.To, largest), byJob[job.Job]})
	}
	return shown
}
