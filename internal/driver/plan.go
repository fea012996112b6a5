package driver

import (
	"iter"
	"slices"
	"sync"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// A Plan is what a stream would do with some lines. Nothing hears of it until it is committed, and the
// result is the same however the lines are divided among plans.
type Plan struct {
	stream *Stream
	engine *engine.Plan

	// The stream's held lines, and then the new ones.
	lines []runs.Line
	fates []fate
	near  int // where the last search ended

	recalled []runs.Line // reused memory
}

type fate uint8

const (
	routed   fate = iota // the engine has it, and has yet to say more
	released             // so the engine's plan says
	ordinary             // it goes into the history
	settled              // it is there, or in a dump
)

var plans = sync.Pool{New: func() any { return new(Plan) }}

func (s *Stream) newPlan() *Plan {
	p, _ := plans.Get().(*Plan)
	p.stream, p.lines = s, append(p.lines, s.held...)
	p.fates = append(p.fates, make([]fate, len(s.held))...)
	return p
}

// Plan begins a plan, which must be committed or discarded before the stream is used again.
func (s *Stream) Plan() *Plan {
	p := s.newPlan()
	p.engine = s.engine.Plan()
	return p
}

// Empty reports whether the stream would hold nothing.
func (p *Plan) Empty() bool { return p.engine.Empty() }

// Len returns how many lines the plan has.
func (p *Plan) Len() int { return len(p.lines) }

// Wants reports whether the next line is one for Route, and not for Pass.
func (p *Plan) Wants(line *runs.Line) bool {
	if !p.Empty() || Wakes(line, 0) {
		return true
	}
	last := len(p.lines) - 1
	if last < 0 {
		_, before := p.stream.driver.Runs.Peek(p.stream.key)
		return Wakes(line, before)
	}
	if !Wakes(line, p.lines[last].Marks) {
		return false
	}
	p.noteReleased()
	return p.fates[last] != routed
}

// Pass takes a line that is no part of a dump.
func (p *Plan) Pass(line *runs.Line) {
	p.lines, p.fates = append(p.lines, *line), append(p.fates, ordinary)
}

// Route gives the engine a line. text is the field of its record that may hold a dump, and context has the
// other fields if that is a whole stack.
func (p *Plan) Route(line *runs.Line, text string, context logline.Fields) {
	if p.Empty() {
		for _, l := range p.Recent(false) {
			p.engine.Recall(&engine.Record{Seq: engine.Seq(l.Number), Text: l.Text, Channel: l.Channel, Time: l.Time})
		}
	}
	p.lines, p.fates = append(p.lines, *line), append(p.fates, routed)
	p.engine.Add(&engine.Record{Seq: engine.Seq(line.Number), Text: text, Context: context, Channel: line.Channel, Time: line.Time})
}

// Recall hands in lines that had passed before a restart of the caller.
func (p *Plan) Recall(records []engine.Record) {
	if p.Empty() {
		for i := range records {
			p.engine.Recall(&records[i])
		}
	}
}

// Recent returns the last few lines since the last dump, oldest first. Those that the engine has are among
// them if they are taken to be held, and else end the search. They are valid until the next call.
func (p *Plan) Recent(areHeld bool) []runs.Line {
	p.noteReleased()
	from := len(p.lines)
	for from > max(len(p.lines)-engine.LookBack, 0) && (areHeld || p.fates[from-1] != routed) {
		from--
	}
	p.recalled = append(p.recalled[:0], p.lines[from:]...)
	table := p.stream.driver.Runs
	if from > 0 {
		return table.Trim(p.recalled)
	}
	lines := table.Recall(p.stream.key, p.recalled)
	return lines[max(len(lines)-engine.LookBack, 0):]
}

func (p *Plan) noteReleased() {
	for seq := range p.engine.Released() {
		p.fates[p.find(seq)] = released
	}
}

// Released lists the lines that were routed, now or earlier, and have turned out ordinary.
func (p *Plan) Released() iter.Seq[engine.Seq] {
	p.noteReleased()
	return func(yield func(engine.Seq) bool) {
		for i, f := range p.fates {
			if f == released && !yield(engine.Seq(p.lines[i].Number)) {
				return
			}
		}
	}
}

// find returns a line's place, or -1. The engine speaks of neighbours one after another.
func (p *Plan) find(seq engine.Seq) int {
	for step := range p.lines {
		for _, i := range [...]int{p.near + step, p.near - step} {
			if 0 <= i && i < len(p.lines) && p.lines[i].Number == uint64(seq) {
				p.near = min(i+1, len(p.lines)-1)
				return i
			}
		}
	}
	return -1
}

// Discard drops the plan.
func (p *Plan) Discard() {
	p.engine.Discard()
	p.recycle()
}

// recycle keeps the plan's memory, but none of the log's text.
func (p *Plan) recycle() {
	const maxKept = 1 << 14
	if cap(p.lines) <= maxKept {
		*p = Plan{lines: slices.Delete(p.lines, 0, len(p.lines)), fates: p.fates[:0], recalled: slices.Delete(p.recalled, 0, len(p.recalled))}
		plans.Put(p)
	}
}
