package driver

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// A commit is a plan that is being carried out. It hears the engine's decisions, and keeps the log's history by them.
type commit struct {
	*Plan
	now           time.Time
	added, passed int // the lines before these are in the history, and have passed in order
	lastTaken     uint64
}

// Commit carries the plan out.
func (p *Plan) Commit(now time.Time) {
	p.carryOut(now, func(sink engine.Sink) { p.engine.Commit(now, sink) })
}

func (p *Plan) carryOut(now time.Time, change func(engine.Sink)) {
	s := p.stream
	s.commit = commit{Plan: p, now: now}
	change(&s.commit)
	s.commit.addUpTo(len(p.lines))
	if s.commit.lastTaken > 0 {
		s.driver.Runs.Taken(s.key, s.commit.lastTaken)
	}
	s.held, s.commit = nil, commit{}
	for i, f := range p.fates {
		if f == routed {
			s.held = append(s.held, p.lines[i])
		}
	}
	p.recycle()
}

// addUpTo adds the ordinary lines before one to the history.
func (p *commit) addUpTo(end int) {
	for p.added < end {
		from := p.added
		for p.added < end && p.fates[p.added] == ordinary {
			p.added++
		}
		if p.added == from {
			p.added++
		} else {
			p.add(p.lines[from:p.added])
		}
	}
}

func (p *commit) add(lines []runs.Line) {
	driver := p.stream.driver
	driver.options.Guard(func() { driver.Runs.Add(p.stream.key, lines, p.now) })
}

func (p *commit) take(seq engine.Seq) {
	if i := p.find(seq); i >= 0 {
		p.fates[i] = settled
	}
	p.lastTaken = max(p.lastTaken, uint64(seq))
}

// Release sees that the history gets lines in the order in which they pass.
func (p *commit) Release(seq engine.Seq) {
	i := p.find(seq)
	if i >= max(p.passed, p.added) {
		p.fates[i], p.passed = ordinary, i+1
	} else {
		p.addUpTo(p.passed)
		p.fates[i] = settled
		p.add(p.lines[i : i+1])
	}
	p.stream.sink.Release(seq)
}

func (p *commit) Open(first engine.Seq, recalled []engine.Record) (engine.DumpSink, engine.Progress) {
	s, i := p.stream, p.find(first)
	p.addUpTo(max(i, p.passed))
	sink, opening := s.sink.Open(first, recalled)
	d := &dump{DumpSink: sink, stream: s, place: s.driver.Runs.Open(s.key, opening.Source, p.lines[i], opening.Fields)}
	if len(recalled) > 0 && 0 < recalled[0].Seq && recalled[0].Seq < first {
		d.message = &runs.Line{Number: uint64(recalled[0].Seq), Text: recalled[0].Text}
	}
	if opening.Sent.Summarised {
		d.place.Reported(opening.Fatal, p.now)
	}
	d.resize(d.place.Size())
	return d, opening.Sent
}

func (p *commit) FalseStart() { p.stream.sink.FalseStart() }

func (p *commit) LimitReached(limit engine.Limit) { p.stream.sink.LimitReached(limit) }
