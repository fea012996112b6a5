package driver

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/frames"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file deals with a line that no dump took: it may start one, or have to wait behind a start.

const (
	maxBacklog = 64
	// maxTentativeLines is how many lines a start holds. The rest of a longer value passes, and the start is remembered.
	maxTentativeLines = 1000
	// A start gives up when its bystanders have cost this much. A logger's record of its source suggests that the process lives.
	maxBystanders, logLineCost = 64, 8
	// watchedLines is how many lines after a mention may be the first frame.
	watchedLines = 8
)

// A watch is kept after a mention. It keeps the stream from being Empty, so that frames are seen.
type watch struct {
	until   int // a line's number
	since   time.Time
	wrapper *unwrap.Wrapper // if the mention stood in a field
}

// note adds a line to the backlog.
func (p *Plan) note(line *unwrap.Line, l *lead) *entry {
	e := &entry{Line: *line, lead: l, number: p.line, unit: p.unit}
	p.backlog = append(p.backlog[max(0, len(p.backlog)+1-maxBacklog):], e)
	return e
}

func (p *Plan) offerToStarts(e *entry) {
	taker := p.stepStarts(e)
	switch {
	case taker != nil && taker.cursor.Settled():
		// The stack below a report in words may pass for a handled error's until its panic frame comes.
		if !p.lookBack(e) && !taker.lines[0].isReport() {
			p.settle(taker)
		}
	case e.lead == nil && p.mayShowStack(e, taker):
		p.lookBack(e)
	}
	if taker == nil && e.use != taken {
		p.begin(e)
	}
	if e.use == taken {
		return
	}
	for i := range p.candidates {
		if r := &p.candidates[i]; r.state.isStart() {
			p.keepBehind(r, e)
		}
	}
}

// mayShowStack reports whether a line, if it has a position, is worth reading the lines before it again.
func (p *Plan) mayShowStack(e *entry, taker *track) bool {
	if slices.ContainsFunc(p.candidates, candidate.mayMissLine) {
		return true
	}
	if taker != nil {
		return taker.cursor.InFrames() && taker.cursorHas != wholeStack // its words may confirm it
	}
	return p.line <= p.watch.until || traceback.IsPanicLine(e.Text) || traceback.IsMention(e.Text)
}

// stepStarts shows a line to the starts whose wrapper it has, and returns the latest that took it.
func (p *Plan) stepStarts(e *entry) (taker *track) {
	for i := range p.candidates {
		r := &p.candidates[i]
		if r.Fit != unwrap.Same || !r.state.isStart() || e.lead != nil && e.lead.whole {
			continue
		}
		t := p.change(r.track)
		verdict := t.cursor.Step(r.Text, &p.token)
		switch {
		case verdict.Taken():
			if t.state == remembered && p.token.Distinctive() {
				p.setState(t, tentative)
				t.lines, t.fresh = slices.Clip(t.lines[:min(len(t.lines), maxTentativeLines/2)]), true
			}
			// Nothing extends the time for which a start that may be false holds ordinary lines.
			t.lastLine, t.fresh = p.line, t.fresh || t.cursor.Confirmed()
			p.keep(t, e)
			r.took, t.common = true, t.common && !p.token.Distinctive()
			if taker == nil || t.cursor.Settled() {
				taker = t
			}
		case verdict != traceback.Foreign:
			p.finish(t, verdict)
		}
	}
	if taker != nil && taker.state.isStart() {
		p.promote(taker)
	}
	return taker
}

// begin makes a track of a line that may start a dump.
func (p *Plan) begin(e *entry) {
	var cursor traceback.Cursor
	s, isStart := traceback.FindStart(e.Text)
	if e.lead == nil && !isStart && !e.unit.whole && traceback.MayReportPanic(cmp.Or(e.Record, e.Text)) {
		e.lead = &lead{Start: traceback.Reported(logline.Said{}), alone: true}
	}
	switch {
	case e.lead != nil:
		s = e.lead.Start
		cursor.Begin(s, &p.token)
		p.watchAfter(&e.Line)
	case isStart:
		if from, to, ok := traceback.FindHeader(e.Text); ok {
			s.Offset, s.End = from, to
		}
		stepFirst(&cursor, &e.Line, "", e.Text, &p.token)
	default:
		s.Soft, s.Offset = true, p.findFirstFrame(e)
		if s.Offset < 0 || cursor.Step(e.Text[s.Offset:], &p.token) != traceback.Part {
			p.watchAfter(&e.Line)
			return
		}
	}
	t := &track{cursor: cursor, wrapper: unwrap.Learn(&e.Line, s.Offset, s.End)}
	t.loose, t.common = !s.Wrapped() || e.Logged(), s.Soft
	p.keep(p.add(t, tentative), e)
	for _, waiting := range p.recentTracks() {
		if waiting.state == sealed && !t.common {
			p.change(waiting).fresh = true // this may be what it waits for
		}
	}
}

// findFirstFrame returns where the prefix ends in a line that may be a stack's first, or -1.
func (p *Plan) findFirstFrame(e *entry) int {
	if p.line > p.watch.until && !traceback.IsPanicLine(e.Text) {
		return -1
	}
	part, ok := frames.Scan(e.Text)
	if ok && part.Positions > 0 {
		p.noteRecalled()
		if from := callerEnd(e, p.backlog); from > 0 {
			part, ok = frames.ScanFrom(e.Text, from)
		}
	}
	if !ok {
		return -1
	}
	return unwrap.PrefixEnd(e.Text, part.Start)
}

// stepFirst steps the text of a line that may be a start. prefix is what a wrapper has taken off it.
func stepFirst(cursor *traceback.Cursor, line *unwrap.Line, prefix, text string, token *traceback.Token) traceback.Verdict {
	verdict := cursor.Step(text, token)
	switch {
	case !verdict.Taken() || token.Role != traceback.RoleStart:
	case logline.IsGoLoggers(prefix):
		cursor.Log()
	case line.Logged():
		cursor.Quote()
	}
	return verdict
}

func (p *Plan) watchAfter(line *unwrap.Line) {
	switch {
	case traceback.IsMention(line.Text):
		p.watch = watch{until: p.line + watchedLines}
		if wrapper := unwrap.Learn(line, 0, 0); wrapper.Enveloped() {
			p.watch.wrapper = new(wrapper)
		}
	case !mayFollowMention(line.Text), p.line >= p.watch.until:
		p.watch = watch{}
	}
}

// keepBehind adds a bystander to a start, if the line may have its source. It may still turn out to
// be the dump's, once the wrapper is known.
func (p *Plan) keepBehind(r *candidate, e *entry) {
	t := r.track
	mayBeOwn := r.Fit <= unwrap.Partial && (r.Fit != unwrap.Renamed || p.candidates[0].Fit == unwrap.Renamed)
	if !r.took && (mayBeOwn || t.loose && r.Fit != unwrap.Across) {
		p.keep(p.change(t), e)
		if r.Fit != unwrap.Same {
			t.cursorHas = max(t.cursorHas, someLines)
		}
		switch {
		case mayBeOwn && logline.IsLogLine(r.Text):
			t.bystanders += logLineCost
		case r.Fit > unwrap.Partial && p.candidates[0].Fit <= unwrap.Renamed: // it is another track's
		case !p.mayTake(*r) && !slices.ContainsFunc(p.candidates, p.isHolder):
			t.bystanders++
		}
	}
	switch {
	case t.bystanders > maxBystanders:
		p.settle(t)
	case t.state == tentative && len(t.lines) >= maxTentativeLines && p.confirm(t) == nil:
		p.limitReached(LimitTentative)
		p.remember(t)
	}
}

// mayTake tries the line on a copy of a start's cursor.
func (p *Plan) mayTake(r candidate) bool {
	cursor := r.cursor
	return r.took || r.Fit <= unwrap.Partial && cursor.Step(r.Text, &p.token).Taken()
}

// isHolder reports whether a start holds the line as its own, so that it costs an earlier one nothing to wait.
func (p *Plan) isHolder(r candidate) bool { return r.state == tentative && p.mayTake(r) }

func (p *Plan) keep(t *track, e *entry) {
	if t.state == tentative {
		p.hold(t)
	} else if len(t.lines) >= maxTentativeLines {
		return
	}
	if n := len(t.lines); n == 0 || t.lines[n-1].unit != e.unit {
		t.bytes += e.unit.size()
	}
	t.lines, t.bytes = append(t.lines, e), t.bytes+entrySize
}

// settle ends a start's wait for a stack. It returns the dump, if its lines are one without.
func (p *Plan) settle(t *track) *track {
	d := p.confirm(t)
	p.drop(t)
	return d
}

// remember lets a start's lines pass, and keeps its place.
func (p *Plan) remember(t *track) {
	p.setState(t, remembered)
	p.letGo(t)
	p.events = append(p.events, event{op: opFalseStart})
}

func (p *Plan) drop(t *track) {
	if t.state == gone {
		return
	}
	if t.state == tentative && t.lines[0].use != taken {
		p.events = append(p.events, event{op: opFalseStart})
	}
	p.setState(t, gone)
	p.letGo(t)
	t.start = start{}
}
