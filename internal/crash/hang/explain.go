package hang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// maxPileups is how many pile-ups the diagnosis names.
const maxPileups = 2

// Explain returns the diagnosis: the crash, the most telling story or finding, and the pile-ups that this
// does not explain. crash is the sentence about the goroutine that failed, or "". The notes are the other findings.
func (a *Analysis) Explain(crash string) (diagnosis string, notes []string) {
	gr, lead := a.graph, a.lead()
	var named []*parser.Group
	var leading string
	switch {
	case lead != nil:
		leading, named = lead.text, lead.groups()
		if len(a.Findings) == 0 {
			leading += lead.doubt()
		}
	case len(a.Findings) > 0:
		leading, named = a.Findings[0].Sentence, a.Findings[0].Groups
	}

	told := []string{crash, leading}
	switch {
	case gr.Cause == schema.Deadlock && lead != nil:
		told = []string{"No goroutine can go on.", leading, gr.others(named)}
	case gr.Cause == schema.Deadlock && gr.others(nil) != "":
		told[0] = "No goroutine can go on: " + whoWaits(gr.blockedBut(nil)) + "."
	case gr.Cause == schema.TestTimeout:
		told[0] = gr.explainTimeout(named)
	case gr.Cause == schema.ConcurrentMapAccess:
		told = []string{crash, gr.otherWriter(), leading}
	case crash == "" && leading == "":
		return gr.explainNothing(), nil
	}

	more, notes := a.further(lead, leading, named)
	return strings.Join(slices.DeleteFunc(append(told, more...), func(s string) bool { return s == "" }), " "), notes
}

// further divides the findings that the leading sentence leaves out between the diagnosis and the notes.
func (a *Analysis) further(lead *story, leading string, named []*parser.Group) (told, notes []string) {
	pileups := 0
	for _, f := range a.Findings {
		isNew := !slices.Contains(named, f.Groups[0])
		if f.Kind == schema.Pileup && (isNew || f.Sentence == leading) {
			pileups++
		}
		switch {
		case f.Sentence == leading:
		case f.Kind == schema.Growing, f.Kind == schema.Pileup && isNew && pileups <= maxPileups:
			told = append(told, f.Sentence)
		case f.Kind == schema.AllBlocked && lead != nil && !lead.isAboutLocks():
			told = append(told, noneCanRun+".", a.graph.others(named))
		default:
			notes = append(notes, f.Sentence)
		}
	}
	return told, distinct(notes)
}

// doubt says why a story is no finding.
func (s *story) doubt() string {
	switch {
	case !s.lasts && !s.start().waitedLong():
		return " The dump does not show that this has lasted."
	case s.isOver, s.endsIn(itsWorkers), s.root().hasClient && s.root().wait == onReceive, s.start().waiters[0].stops:
		return ""
	default:
		return " A healthy program can wait like this too."
	}
}

func (s *story) isAboutLocks() bool {
	return s.kind() != "" && rank(s.kind()) < rank(schema.AllBlocked)
}

// lead returns the story that the diagnosis starts with, or nil if a finding that only counts goroutines says more.
func (a *Analysis) lead() *story {
	for _, s := range a.stories {
		switch {
		case s.kind() != "":
			return s
		case len(s.links) == 0 && (a.graph.Cause == schema.Deadlock || s.root().timedOut && s.root().ease == idle):
		case len(a.Findings) == 0, s.start().waiters[0].timedOut:
			return s
		case a.Findings[0].Kind == schema.AllBlocked && len(s.links) > 0:
			return s
		case a.Findings[0].Kind != schema.Leaked && a.Findings[0].Kind != schema.AllBlocked && slices.Contains(s.groups(), a.Findings[0].Groups[0]):
			return s
		}
	}
	return nil
}

func (gr *graph) blockedBut(named []*parser.Group) []*post {
	return filter(gr.posts, func(p *post) bool { return p.isBlocked() && p.inner >= 0 && !slices.Contains(named, p.Group) })
}

// others tells of the blocked goroutines that a story has left out.
func (gr *graph) others(named []*parser.Group) string {
	if rest := gr.blockedBut(named); len(rest) > 0 {
		return "Besides, " + whoWaits(rest) + "."
	}
	return ""
}

// explainNothing is the diagnosis of a dump with neither a culprit nor a story. One blocked
// goroutine can still be the bug, so it lists those that do not look idle.
func (gr *graph) explainNothing() string {
	d := gr.dump
	if d.Count < 2 || d.Kind != parser.StackDump && d.Kind != parser.FatalSignal {
		return ""
	}
	sentence := fmt.Sprintf("No pattern stands out among the %d goroutines.", d.Count)
	_, pools, serving := gr.largeCrowds(nil)
	blocked := filter(gr.blockedBut(nil), func(p *post) bool { return p.ease == never })
	const few = 6 // in a larger program, some loop always waits
	if all := gr.blockedBut(nil); len(blocked) == 0 && len(all) <= few {
		blocked = filter(all, func(p *post) bool { return p.waitedLong() && !p.rests() })
	}
	switch {
	case len(pools) > 0:
		return sentence + " Those that were started together look like a pool: " + sizesOf(pools) + "."
	case len(serving) > 0 && !slices.ContainsFunc(blocked, func(p *post) bool { return p.ease == never }):
		return sentence + " Many seem to serve a connection each: " + sizesOf(serving) + "."
	case len(gr.standstill) > 0:
		return sentence + " All are waiting, perhaps for a timer or a signal: " + whoWaits(gr.standstill) + "."
	case len(blocked) > 0:
		return sentence + " At this moment " + whoWaits(blocked) + "."
	default:
		return sentence
	}
}

// worstFirst orders the waits that no program idles in before the others, and those for a lock, which have a cause elsewhere, after them.
func worstFirst(posts []*post) []*post {
	return slices.SortedStableFunc(slices.Values(posts), func(a, b *post) int {
		return cmp.Or(first(a.inner >= 0, b.inner >= 0), first(a.ease == never, b.ease == never), first(a.kind != aLock, b.kind != aLock))
	})
}

func whoWaits(posts []*post) string {
	var places []string
	counts := map[string]int{}
	for _, p := range worstFirst(posts) {
		at := p.waits + " in " + symbol.Located(p.place)
		if counts[at] == 0 {
			places = append(places, at)
		}
		counts[at] += p.Count
	}
	for i, at := range places {
		places[i] = english.Count(counts[at], "waits", "wait") + " " + at
	}
	return english.List(places, "; ")
}

// otherWriter names a second goroutine at work in the object whose map the first one used.
func (gr *graph) otherWriter() string {
	isFirst := func(a *actor) bool {
		return slices.ContainsFunc(gr.dump.First.Goroutines, func(g parser.Goroutine) bool { return g.ID == a.ID })
	}
	at := slices.IndexFunc(gr.actors, isFirst)
	if at < 0 || gr.actors[at].inner < 0 {
		return ""
	}
	f := family{actor: gr.actors[at]}
	others := filter(gr.actors, func(a *actor) bool {
		isAtWork := a != f.actor && a.inner >= 0 && !a.isBlocked() && a.State != "syscall"
		return isAtWork && (f.inObject(f.inner, a) >= 0 || a.place.Function == f.place.Function && f.traits[f.inner].owner == "")
	})
	if len(others) == 0 {
		return ""
	}
	other := prefer(others, func(a *actor) bool { return a.isIn([]string{"runtime.map", "internal/runtime/maps."}) })[0]
	return fmt.Sprintf("The other one is probably goroutine %d, which is at work in %s.", other.ID, symbol.Located(other.place))
}
