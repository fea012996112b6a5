package driver

import (
	"slices"
	"sync"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

type planID uint64

// A Plan is what a stream would do with some lines. It changes the stream's routes at once, and can put them
// back. Nothing else hears of it until it is committed, and the result is the same however lines are divided among plans.
type Plan struct {
	*Stream
	events   []event
	past     past
	recalled []recalled

	passed []runs.Line // in the order in which they pass
	added  int         // how many of them the history has
	done   []*record   // that have passed, or are in a dump
	taken  runs.Seq    // the last line that a dump has taken

	// The current unit.
	unit   *unit
	first  int // the first of the tracks that began in it
	claims []claim
	closes []event // they wait for its text

	// Reused memory.
	token      traceback.Token
	decoder    unwrap.Decoder
	candidates []candidate
	earlier    []runs.Line
}

// past has the values that a plan has changed.
type past struct {
	routes  routes
	tracks  []saved[track]
	units   []saved[unit]
	entries []saved[entry]
}

type saved[T any] struct {
	at    *T
	value T
}

func save[T any](log *[]saved[T], at *T) *T {
	*log = append(*log, saved[T]{at, *at})
	return at
}

func restore[T any](log []saved[T]) {
	for i := range slices.Backward(log) {
		*log[i].at = log[i].value
	}
}

// emptied keeps a slice's memory, but none of the log's text.
func emptied[T any](s []T) []T {
	const maxKept = 1 << 12
	if cap(s) > maxKept {
		return nil
	}
	clear(s)
	return s[:0]
}

// change must come before any change to a track.
func (p *Plan) change(t *track) *track {
	if t.savedIn != p.plans {
		save(&p.past.tracks, t).savedIn = p.plans
	}
	return t
}

func (p *Plan) setState(t *track, to state) {
	p.count[p.change(t).state]--
	p.count[to]++
	t.state = to
}

// plans recycles the memory that a stream needs only while it plans.
var plans = sync.Pool{New: func() any { return new(Plan) }}

// Plan begins a plan, which must be committed or discarded before the stream is used again.
func (s *Stream) Plan() *Plan {
	p, _ := plans.Get().(*Plan)
	s.plans++
	p.Stream, p.past.routes = s, s.routes
	s.splits = slices.Clone(s.splits)
	return p
}

// Released lists the lines that were routed, now or earlier, and have turned out ordinary, in the order in which they came.
func (p *Plan) Released() (lines []runs.Seq) {
	for i := range p.events {
		if e := &p.events[i]; e.op == opRelease {
			lines = append(lines, e.seq)
		}
	}
	slices.Sort(lines)
	return lines
}

// Discard drops the plan.
func (p *Plan) Discard() {
	restore(p.past.tracks)
	restore(p.past.units)
	restore(p.past.entries)
	p.routes = p.past.routes
	p.recycle()
}

func (p *Plan) recycle() {
	*p = Plan{
		events: emptied(p.events), claims: p.claims[:0], recalled: emptied(p.recalled), closes: emptied(p.closes), candidates: emptied(p.candidates[:cap(p.candidates)]),
		passed: emptied(p.passed), done: emptied(p.done), earlier: emptied(p.earlier[:cap(p.earlier)]),
		past:    past{tracks: emptied(p.past.tracks), units: emptied(p.past.units), entries: emptied(p.past.entries)},
		decoder: unwrap.Decoder{Known: emptied(p.decoder.Known)},
	}
	plans.Put(p)
}

// Commit carries the plan out.
func (p *Plan) Commit(now time.Time) {
	p.flushCloses()
	if !p.Empty() {
		p.noteRecalled()
	}
	for i := range p.events {
		p.play(&p.events[i], now)
	}
	p.addPassed(len(p.passed), now)
	// A start may keep these for long, and only their text counts as its memory.
	for _, r := range p.done {
		r.body, r.Clue = "", nil
	}
	if p.taken > 0 {
		p.driver.Runs.Taken(p.key, p.taken)
	}
	for i := range p.past.tracks {
		t := p.past.tracks[i].at
		if t.fresh {
			t.lastActive, t.fresh = now, false
		}
		if t.since.IsZero() {
			t.since = now
		}
		p.measure(t)
		if t.state == gone {
			*t = track{} // it may stay in a list for a while
		}
	}
	for i := range p.splits {
		if p.splits[i].since.IsZero() {
			p.splits[i].since = now
		}
	}
	if p.watch.until > p.line && p.watch.since.IsZero() {
		p.watch.since = now
	}
	if p.line > p.past.routes.line || len(p.splits) > 0 {
		p.dueBy(now, min(p.options.IdleTimeout, p.options.MaxDuration))
	}
	p.sweep()
	if p.Empty() {
		p.backlog = nil
	}
	p.recycle()
}

type op uint8

const (
	opRelease op = iota
	opFalseStart
	opLimit
	opOpen
	opToken
	opText
	opTokenAndText
	opReport
	opClose
)

// An event is one decision of a plan.
type event struct {
	op     op
	track  *track
	seq    runs.Seq
	first  *firstLine
	passed int    // lines before it, if it needs the history
	text   string // a record's text, a Limit or an End
	token  traceback.Token
}

func (p *Plan) play(e *event, now time.Time) {
	t := e.track
	if t != nil && t.assembly == nil {
		t.assembly = newAssembly(p.Stream)
	}
	if e.passed > p.added {
		p.addPassed(e.passed, now)
	}
	switch e.op {
	case opRelease:
		p.sink.Release(e.seq)
	case opFalseStart:
		p.driver.options.FalseStart()
	case opLimit:
		p.driver.options.LimitReached(runs.Limit(e.text))
	case opOpen:
		t.assembly.open(e.first, t.recalled, now)
		t.recalled = nil
	case opToken:
		t.assembly.addToken(&e.token)
	case opTokenAndText:
		t.assembly.addToken(&e.token)
		fallthrough
	case opText:
		t.assembly.addText(e.seq, e.text)
	case opReport:
		t.assembly.report(crash.End(e.text), now)
	case opClose:
		t.assembly.close(crash.End(e.text), now)
		t.assembly = nil
	}
}

func (p *Plan) limitReached(limit runs.Limit) {
	p.events = append(p.events, event{op: opLimit, text: string(limit)})
}
