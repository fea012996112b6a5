package driver

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file follows a record to the dump that takes it.

// Route takes a line that may belong to a dump. text is the field of its record to read, and context has the
// other fields if that is a whole stack.
func (p *Plan) Route(line *runs.Line, text string, context logline.Fields) {
	if len(context) == 0 && p.followDump(line, text) {
		return
	}
	if p.Empty() {
		p.earlier = p.driver.Runs.Recall(p.earlier, p.key, p.passed, p.taken)
		p.Recall(p.earlier[max(len(p.earlier)-LookBack, 0):])
	}
	r := record{Line: *line, body: line.Text}
	r.Text = text
	switch {
	case p.Empty() && len(context) == 0 && Prefilter(text) == 0:
		p.release(*line)
	case len(context) > 0 || !p.joinPieces(&r):
		p.routeUnit(&unit{records: []record{r}}, text, context)
	}
	if p.Empty() {
		p.backlog, p.recalled = nil, emptied(p.recalled)
	} else {
		p.noteRecalled()
	}
}

func (p *Plan) routeUnit(u *unit, text string, context []logline.Field) {
	p.unit, p.first = u, len(p.tracks)
	p.decoder.Known = p.decoder.Known[:0]
	for _, t := range p.recentTracks() {
		if t.state != gone && t.state != sealed && t.wrapper.Enveloped() {
			p.decoder.Known = append(p.decoder.Known, &t.wrapper)
		}
	}
	if p.watch.wrapper != nil {
		p.decoder.Known = append(p.decoder.Known, p.watch.wrapper)
	}
	p.decoder.Decode(text, context, p.routeLine)
	if p.decoder.Limited {
		p.decoder.Limited = false
		p.limitReached(LimitRecordSize)
	}
	p.sealWhole()
	p.assign()
	p.flushCloses()
}

func (p *Plan) routeLine(line *unwrap.Line) {
	var l *lead
	if line.Lead != nil {
		l, line.Lead = leadOf(line), nil
		if l == nil {
			return
		}
	}
	p.line++
	line.Channel = p.unit.records[0].Channel
	p.retire()
	isWhole := l != nil && l.whole
	if isWhole {
		p.sealWhole()
		p.unit.whole = true
	}
	p.nameFailedTest(line)
	p.findCandidates(line)
	if isWhole || !p.offerToDumps(line) {
		p.offerToStarts(p.note(line, l))
	}
}

// offerToDumps gives a line to the first dump that takes it, of those that it fits best.
func (p *Plan) offerToDumps(line *unwrap.Line) bool {
	for i := range p.candidates {
		r := &p.candidates[i]
		switch {
		case r.Fit == unwrap.Partial && !r.state.isStart():
			if p.change(r.track).cursor.StepPast(r.Text) {
				p.seal(r.track)
			}
		case r.Fit > p.candidates[0].Fit, r.Fit > unwrap.Renamed:
		case r.state.isStart(), r.Fit != unwrap.Same && slices.ContainsFunc(p.candidates, candidate.isStartOfLine):
		case p.offer(r, line):
			return true
		}
	}
	return false
}

// offer lets one dump judge a line, and reports whether it took it.
func (p *Plan) offer(r *candidate, line *unwrap.Line) bool {
	t, cursor := r.track, r.cursor
	verdict := cursor.Step(r.Text, &p.token)
	switch {
	case verdict.Taken() && r.accepts(p.token.Role):
	case r.Fit != unwrap.Same:
		// The next panic's words may differ from the frames' records in a number, such as their caller's line.
		if r.Fit == unwrap.Counted && traceback.IsMention(r.Text) && cursor.StepPast(r.Text) {
			p.seal(p.change(t))
		}
		return false
	case verdict == traceback.Foreign:
		isSibling := cursor.InFrames() && r.isSibling(line)
		p.change(t).cursor = cursor
		if isSibling && t.cursor.StepPastSibling(cmp.Or(line.Record, line.Text)) {
			p.seal(t)
		}
		return false
	default:
		p.finish(t, verdict)
		return false
	}
	p.change(t).cursor = cursor
	if p.token.Distinctive() {
		t.wrapper.Adopt(&r.Match)
	}
	p.resume(t)
	p.take(t, &p.token, p.unit, line.Offset)
	if verdict == traceback.Last && cursor.InTest() {
		p.seal(t) // the test's name comes when it has ended
	} else if verdict == traceback.Last {
		p.close(t, crash.Complete)
	}
	return true
}

// isSibling reports whether the line is another record of the logger whose header or field is the dump's wrapper.
func (r *candidate) isSibling(line *unwrap.Line) bool {
	inField := line.Record != "" && line.Logged()
	return inField || r.Start > 0 && !logline.IsPrefix(line.Text[:r.Start], false) && !r.cursor.IsHeading(r.Text)
}

// accepts says whether a dump takes a line that its cursor does. One that fits worse than Same is offered only if no start may have it.
func (r *candidate) accepts(role traceback.Role) bool {
	// An id that looks like a name may change in the middle of a dump. No other line is so surely a dump's.
	isSure := role == traceback.RoleCall || role == traceback.RoleCreator
	return r.Fit == unwrap.Same || r.cursor.Settled() && (r.Fit == unwrap.Counted || isSure)
}

// resume notes that a dump takes the current line.
func (p *Plan) resume(t *track) {
	if t.state != open {
		p.setState(t, open)
		t.since, t.end = time.Time{}, ""
	}
	t.lastLine, t.fresh = p.line, true
	p.promote(t)
}

// take gives a dump a line's token, and the unit that the line stood in.
func (p *Plan) take(t *track, token *traceback.Token, u *unit, offset int) {
	if t.echo {
		return
	}
	if token.Role != traceback.RoleText || token.Wording != traceback.NoWords {
		p.events = append(p.events, event{op: opToken, track: t, token: *token})
	}
	p.claim(t, u, offset)
}

// sealWhole deals with the tracks whose record held all that they will get.
func (p *Plan) sealWhole() {
	for ; p.unit.whole && p.first < len(p.tracks); p.first++ {
		t := p.tracks[p.first]
		switch {
		case t.state.isStart() && t.wrapper.Enveloped():
			p.settle(t)
		case t.state == open && t.whole:
			p.seal(t)
		}
	}
}

// finish deals with a start or a dump whose cursor has come to its end. It may be printed again.
func (p *Plan) finish(t *track, verdict traceback.Verdict) {
	if t.state.isStart() {
		t = p.settle(t)
	}
	switch {
	case t == nil:
	case !t.echo && (verdict == traceback.Next || !t.cursor.Kind().Fatal() && !t.cursor.Settled()):
		p.seal(t)
	default:
		p.close(t, crash.Complete)
	}
}

func (p *Plan) seal(t *track) {
	p.setState(t, sealed)
	t.sealedAt = p.line
	p.sealed = append(p.sealed, t)
}

// end closes a dump, or a start and the dump that it may be.
func (p *Plan) end(t *track, end crash.End) {
	if t.state.isStart() {
		t = p.settle(t)
	}
	if t != nil {
		p.close(t, end)
	}
}

func (p *Plan) close(t *track, end crash.End) {
	if t.state == sealed || t.state == paused {
		end = cmp.Or(t.end, crash.Complete)
	}
	p.setState(t, gone)
	p.closes = append(p.closes, event{op: opClose, track: t, passed: len(p.passed), text: string(end)})
}

func (p *Plan) flushCloses() {
	p.events = append(p.events, p.closes...)
	p.closes = emptied(p.closes)
}
