package engine

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file makes a dump of a reading, unless it belongs to a death that has one.

// open makes a dump of a reading, or adds it to the dump that it goes on with. It returns nil if it is neither.
func (p *Plan) open(r *reading, wrapper *unwrap.Wrapper) *track {
	t, isEcho := p.findSameDeath(r, wrapper)
	if t == nil && !r.cursor.Confirmed() {
		return nil
	}
	if t == nil {
		t = p.add(&track{}, open)
		t.echo = isEcho
	}
	p.resume(p.change(t))
	lead := r.parts[0].line.Lead
	t.cursor, t.wrapper, t.whole, t.indexed = r.cursor, *wrapper, lead != nil && lead.Whole, false
	for _, v := range r.before {
		if v.mayBeOwn() && v.use == unused {
			save(&p.past.entries, v.entry).use = spent
		}
	}
	for _, v := range r.heard {
		p.use(t, v.entry, heard)
	}
	for i := range r.parts {
		part := &r.parts[i]
		if part.Fit == unwrap.Counted && part.token.Distinctive() {
			t.wrapper.Adopt(&part.Match)
		}
		p.use(t, part.entry, taken)
		p.take(t, &part.token, part.unit, part.Offset)
	}
	p.dropTaken()
	p.backlog = slices.DeleteFunc(slices.Clone(p.backlog), func(e *entry) bool { return e.use != unused })
	return t
}

func (p *Plan) use(t *track, e *entry, as use) {
	save(&p.past.entries, e).use = as
	known := len(t.recalled) > 0 && t.recalled[len(t.recalled)-1].Text == e.unit.records[0].Text
	if t.assembly == nil && !known && (e.unit.fate == passed || e.unit.fate == held && as == heard) {
		t.recalled = append(t.recalled, e.unit.records...)
	}
}

// dropTaken ends the starts whose lines a dump has taken.
func (p *Plan) dropTaken() {
	for _, r := range slices.Backward(p.rivals) {
		if r.state.isStart() && (r.lines[0].use >= heard || r.took && r.lines[len(r.lines)-1].use == taken) {
			p.drop(r.track)
		}
	}
	for _, t := range slices.Backward(p.recentTracks()) {
		if t.state.isStart() && t.lines[0].use == taken {
			p.drop(t)
		}
	}
}

// findSameDeath looks among the process's dumps for one that a reading prints again, or whose stack it is.
// The reading then goes on from that dump's cursor. Other dumps that only waited for this are closed.
func (p *Plan) findSameDeath(r *reading, wrapper *unwrap.Wrapper) (_ *track, isEcho bool) {
	for _, t := range p.recentTracks() {
		if t.state == gone || t.state.isStart() || t.echo || p.line-t.lastLine > maxSealedGap {
			continue
		}
		sample := t.wrapper.Sample()
		fit := wrapper.Match(&sample).Fit
		switch {
		case fit == unwrap.Renamed || fit == unwrap.Elsewhere:
		case r.goOnFrom(t, fit):
			return t, false
		case fit == unwrap.Same && t.state == sealed && r.cursor.Join(&t.cursor):
			for i := range r.parts {
				r.parts[i].token.Mute()
			}
			return t, false
		case fit == unwrap.Across && r.cursor.Echoes(&t.cursor),
			t.state == sealed && r.parts[0].number == t.lastLine+1 && r.cursor.Repeats(&t.cursor):
			isEcho = true
		case t.state == sealed && fit != unwrap.Across && r.cursor.Confirmed():
			p.close(t, Complete)
		}
	}
	return nil, isEcho
}

func (r *reading) goOnFrom(earlier *track, fit unwrap.Fit) bool {
	cursor, between := earlier.cursor, 0
	for _, v := range r.before {
		if v.number > earlier.lastLine && v.mayBeOwn() && strings.TrimSpace(v.Text) != "" {
			between++
		}
	}
	cursor.Miss(between)
	var token traceback.Token
	awaitsStack := !cursor.InStack() && fit <= unwrap.Counted
	first := r.parts[0]
	if first.line.Lead != nil || first.line.Logged() || cursor.Step(first.Text, &token) != traceback.Part {
		return false
	}
	// A signal follows a logger's Fatal on its own channel.
	printsAgain := token.Replaces == traceback.AllStacks || token.Replaces == traceback.AllButFirst && fit != unwrap.Across
	if (!printsAgain || fit == unwrap.Counted) && (!awaitsStack || !token.Distinctive()) {
		return false
	}
	parts := []part{{first.view, token}}
	for _, next := range r.parts[1:] {
		if cursor.Step(next.Text, &token).Taken() {
			parts = append(parts, part{next.view, token})
		}
	}
	*r = reading{cursor: cursor, parts: parts, before: r.before}
	return true
}
