package engine

import (
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/otel-gocrash/gocrash/parser"
)

// A Stream holds the open dumps of one log. It is not safe for concurrent use.
type Stream struct {
	options    *Options
	routes     routes
	assemblies map[trackID]*assembly
}

// NewStream returns an empty stream.
func NewStream(options *Options) *Stream { return &Stream{options: options} }

// A Plan is what a stream would do with some records. Until it is committed, nothing has changed.
type Plan struct {
	stream *Stream
	router router
}

// plans recycles the routers' memory, which a stream needs only while it plans.
var plans = sync.Pool{New: func() any { return new(Plan) }}

// Plan begins a plan, which must be committed or discarded before the stream is used again.
func (s *Stream) Plan() *Plan {
	p, _ := plans.Get().(*Plan)
	p.stream = s
	p.router.copyFrom(&s.routes)
	return p
}

// Add routes the stream's next record.
func (p *Plan) Add(record *Record) { p.router.route(record) }

// Empty reports whether the stream would hold nothing, so that a record with no start would be ordinary.
func (p *Plan) Empty() bool { return p.router.empty() }

// Released lists the records that have turned out ordinary, those held from before included.
func (p *Plan) Released() iter.Seq[Seq] {
	return func(yield func(Seq) bool) {
		for i := range p.router.events {
			if e := &p.router.events[i]; e.op == opRelease && !yield(e.seq) {
				return
			}
		}
	}
}

// Discard drops the plan.
func (p *Plan) Discard() {
	const maxKept = 1 << 16
	r := &p.router
	if cap(r.events) > maxKept || cap(r.lines) > maxKept {
		return
	}
	// Keep no log text alive.
	clear(r.events)
	clear(r.tracks)
	clear(r.splits)
	clear(r.lines)
	clear(r.readings)
	r.events, p.stream = r.events[:0], nil
	plans.Put(p)
}

// Commit carries the plan out.
func (p *Plan) Commit(now time.Time, sink Sink) {
	s, r := p.stream, &p.router
	for i := range r.tracks {
		t := &r.tracks[i]
		if t.since.IsZero() {
			t.since, t.lastLine = now, now
		}
		// Nothing extends the time for which a tentative start holds ordinary lines.
		if t.fresh && t.cursor.Confirmed() {
			t.lastLine = now
		}
		t.fresh = false
	}
	for i := range r.splits {
		if r.splits[i].since.IsZero() {
			r.splits[i].since = now
		}
	}
	clear(s.routes.tracks)
	s.routes.copyFrom(&r.routes)
	s.play(r.events, sink)
	p.Discard()
}

func (s *Stream) play(events []event, sink Sink) {
	var (
		current *assembly
		id      trackID
	)
	for i := range events {
		e := &events[i]
		if e.track != id && e.track != 0 {
			current, id = s.assembly(e.track), e.track
		}
		switch e.op {
		case opRelease:
			sink.Release(e.seq)
		case opFalseStart:
			sink.FalseStart()
		case opLimit:
			sink.LimitReached(Limit(e.text))
		case opBegin:
			current.parser.Begin(e.lead.Kind, e.lead.Message)
		case opLine:
			current.addLine(e.text)
		case opPlain:
			current.addLine(e.text[e.start:e.end])
			current.addText(e.seq, e.text, sink)
		case opText:
			current.addText(e.seq, e.text, sink)
		case opClose:
			s.closeAssembly(id, End(e.text), sink)
		}
	}
}

func (s *Stream) assembly(id trackID) *assembly {
	if s.assemblies[id] == nil {
		if s.assemblies == nil {
			s.assemblies = map[trackID]*assembly{}
		}
		s.assemblies[id] = newAssembly(s.options)
	}
	return s.assemblies[id]
}

func (s *Stream) closeAssembly(id trackID, end End, sink Sink) {
	a := s.assemblies[id]
	a.summarise(end, sink)
	if delete(s.assemblies, id); a.sink != nil {
		a.sink.Close(end)
	}
}

// Resumed says that the records which follow are new, and not read back after a restart.
func (s *Stream) Resumed() {
	for _, a := range s.assemblies {
		a.text.endResume()
	}
}

// Empty reports whether the stream holds nothing.
func (s *Stream) Empty() bool { return s.routes.empty() }

// Size estimates the bytes of memory that the stream holds.
func (s *Stream) Size() int {
	size := recordBytes(s.routes.held)
	for i := range s.routes.tracks {
		size += s.routes.tracks[i].heldBytes()
	}
	for _, split := range s.routes.splits {
		size += recordBytes(split.records)
	}
	for _, a := range s.assemblies {
		size += a.size()
	}
	return size
}

// Expire closes what has been idle for too long, and sums up the dumps that have gone on for too long.
func (s *Stream) Expire(now time.Time, sink Sink) {
	isOld := func(since time.Time) bool { return now.Sub(since) >= s.options.IdleTimeout }
	isIdle := func(t *track) bool { return !t.fresh && isOld(t.lastLine) }
	due := slices.ContainsFunc(s.routes.splits, func(split splitLine) bool { return isOld(split.since) })
	for i := range s.routes.tracks {
		t := &s.routes.tracks[i]
		due = due || isIdle(t)
		if a := s.assemblies[t.id]; a != nil && a.parser != nil && !isIdle(t) && now.Sub(t.since) >= s.options.MaxDuration {
			sink.LimitReached(LimitDuration)
			a.summarise(Limited, sink)
		}
	}
	if due {
		s.closeWhere(now, Idle, func(split *splitLine) bool { return isOld(split.since) }, isIdle, sink)
	}
}

// Flush closes everything.
func (s *Stream) Flush(end End, sink Sink) {
	s.closeWhere(time.Time{}, end, func(*splitLine) bool { return true }, func(*track) bool { return true }, sink)
}

// Shed sends on all that the stream holds, but remembers its place in each dump, so that the
// rest follows as text and does not count as another crash.
func (s *Stream) Shed(now time.Time, sink Sink) {
	p := s.Plan()
	p.router.closeWhere(Limited, func(*splitLine) bool { return true }, func(t *track) bool {
		p.router.decide(t, Limited)
		return false
	})
	p.Commit(now, sink)
	for i := range s.routes.tracks {
		t := &s.routes.tracks[i]
		t.wrapper.Detach()
		t.cursor.Detach()
		s.assemblies[t.id].summarise(Limited, sink)
	}
}

func (s *Stream) closeWhere(now time.Time, end End, split func(*splitLine) bool, closing func(*track) bool, sink Sink) {
	p := s.Plan()
	p.router.closeWhere(end, split, closing)
	p.Commit(now, sink)
}

// Abandon sends on the text of the open dumps and forgets everything else, without routing
// anything. It is the way out after a panic: the caller releases the records that were held.
func (s *Stream) Abandon(sink Sink) {
	s.routes = routes{}
	for id, a := range s.assemblies {
		if a.parser != nil {
			a.parser = new(parser.Parser)
		}
		s.closeAssembly(id, Limited, sink)
	}
}
