package driver

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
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
	lead := r.parts[0].lead
	t.moment = r.momentOf(len(r.parts) - 1)
	t.cursor, t.wrapper, t.whole, t.indexed = r.cursor, *wrapper, lead != nil && lead.whole, false
	for _, v := range r.before {
		switch {
		case !v.mayBeOwn() || v.use != unused:
		case r.isReportedBy(v.entry):
			save(&p.past.entries, v.entry).use = heard
		default:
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
	p.nameTest(t, r)
	p.dropTaken()
	p.backlog = slices.DeleteFunc(slices.Clone(p.backlog), func(e *entry) bool { return e.use != unused })
	return t
}

func (p *Plan) use(t *track, e *entry, as use) {
	save(&p.past.entries, e).use = as
	known := len(t.recalled) > 0 && t.recalled[len(t.recalled)-1].Text == e.unit.records[0].Text
	if !t.hasText && !known && (e.unit.fate == passed || e.unit.fate == held && as == heard) {
		t.recalled = e.unit.appendLines(t.recalled)
	}
}

// dropTaken ends the starts whose lines a dump has taken.
func (p *Plan) dropTaken() {
	for _, r := range slices.Backward(p.candidates) {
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
// The reading then goes on in that dump. Other dumps that only waited for this are closed.
func (p *Plan) findSameDeath(r *reading, wrapper *unwrap.Wrapper) (_ *track, isEcho bool) {
	for _, t := range p.recentTracks() {
		if t.state == gone || t.state.isStart() || t.echo || p.line-max(t.lastLine, t.sealedAt) > maxSealedGap {
			continue
		}
		sample := t.wrapper.Sample()
		fit := wrapper.Match(&sample).Fit
		if fit.NamesOther() {
			continue
		}
		meeting := traceback.Meeting{Gap: linesBetween(r.before, t.lastLine, r.parts[0].number), Across: fit == unwrap.Across}
		meeting.AtOnce = fit == unwrap.Same && meeting.Gap == 0 && r.momentOf(0).follows(t.moment)
		as := traceback.Merge(&t.cursor, &r.cursor, meeting)
		// A number may name another source, and a logger may only quote Go's words.
		inDoubt := fit == unwrap.Counted || r.parts[0].line.Logged() && !r.cursor.Settled()
		switch {
		case as == traceback.Repeats:
			isEcho = true
		case as == traceback.Completes, as != traceback.Apart && !inDoubt:
			r.join(t, as)
			return t, false
		case t.state == sealed && fit != unwrap.Across && r.cursor.Confirmed() && t.cursor.Kind() != traceback.DataRace:
			p.close(t, crash.Complete)
		}
	}
	return nil, isEcho
}

// linesBetween counts a source's lines between two numbers.
func linesBetween(views []view, from, to int) (lines int) {
	for _, v := range views {
		if from < v.number && v.number < to && v.mayBeOwn() && strings.TrimSpace(v.Text) != "" {
			lines++
		}
	}
	return lines
}

func (r *reading) join(earlier *track, as traceback.Relation) {
	tokens := make([]*traceback.Token, len(r.parts))
	for i := range r.parts {
		tokens[i] = &r.parts[i].token
	}
	r.cursor.Join(&earlier.cursor, as, tokens...)
}

// A moment says which process wrote a line, and when.
type moment struct {
	pid  int
	time logline.Time
}

// momentOf reads one line of a death.
func (r *reading) momentOf(part int) moment {
	const maxRead = 4096
	first := &r.parts[part].unit.records[0]
	if !r.cursor.Kind().Fatal() || len(first.Text) > maxRead {
		return moment{}
	}
	line := logline.Read(first.Text)
	return moment{pid: line.Source.PID, time: cmp.Or(line.Time, first.OwnTime())}
}

// follows reports whether one process wrote two lines at once. A container's first process always has
// the id 1. Without an id, the time must be too short for a restart.
func (m moment) follows(earlier moment) bool {
	gap, known := m.time.Sub(earlier.time)
	if m.pid > 1 && m.pid == earlier.pid {
		return !known || gap.Abs() <= time.Second
	}
	return known && m.time.Precise() && gap.Abs() < time.Millisecond
}
