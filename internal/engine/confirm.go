package engine

import (
	"cmp"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file decides what becomes of the lines that a start has held.

// replay reads held lines again through a wrapper that is now known. It returns the cursor after
// them, and those that are part of the dump, each with its text.
func replay(lines []heldLine, wrapper *unwrap.Wrapper) (grammar.Cursor, []heldLine) {
	var (
		cursor grammar.Cursor
		token  grammar.Token
		parts  = make([]heldLine, 0, len(lines))
	)
	for i, line := range lines {
		if i == 0 && line.Lead != nil {
			cursor.Begin(leadStart(line.Lead))
			parts = append(parts, line)
			continue
		}
		line.Lead = nil
		if m := wrapper.Match(&line.Line); m.Whole && m.Distance < unwrap.Renumbered && (m.Start <= line.start || !line.anchor || line.start == 0) {
			line.text = m.Text
		} else if line.anchor {
			line.text = wrapper.CutSuffix(line.text)
		} else {
			continue
		}
		verdict := cursor.Step(line.text, &token)
		if verdict == grammar.End || verdict == grammar.Next {
			cursor, parts = grammar.Cursor{}, parts[:0]
			verdict = cursor.Step(line.text, &token)
		}
		if verdict != grammar.Foreign {
			parts = append(parts, line)
		}
	}
	return cursor, parts
}

// joinLeads gives a track the earlier starts that its wrapper shows to be its own: the line
// before a bare stack, the preamble before a fatal error.
func (r *router) joinLeads(t *track) {
	for i := len(r.tracks) - 1; i >= 0 && t.lines[0].Lead == nil; i-- {
		lead := &r.tracks[i]
		if lead == t || lead.gone || lead.open || lead.cursor.Settled() || lead.lines[0].number > t.lines[0].number {
			continue
		}
		if first := &lead.lines[0]; !t.wrapper.Wraps(&first.Line, first.start) {
			continue
		}
		lines := slices.Concat(lead.lines, t.lines)
		slices.SortFunc(lines, func(a, b heldLine) int { return cmp.Compare(a.number, b.number) })
		// Both may hold one bystander.
		lines = slices.CompactFunc(lines, func(a, b heldLine) bool { return a.number == b.number })
		if cursor, parts := replay(lines, &t.wrapper); !cursor.Confirmed() || parts[0].number != lines[0].number {
			return
		}
		t.lines, t.before = lines, ""
		lead.gone = true
	}
}

// confirm turns a start into a dump, if its held lines are one.
func (r *router) confirm(t *track) {
	if t.open {
		return
	}
	r.joinLeads(t)
	cursor, parts := replay(r.untaken(t.lines), &t.wrapper)
	if !cursor.Confirmed() {
		if len(parts) > 0 {
			t.cursor = cursor
		}
		return
	}
	if t.before != "" {
		r.events = append(r.events, event{op: opLine, track: t.id, text: t.before})
	}
	for i := range parts {
		line := &parts[i]
		if line.Lead != nil {
			r.events = append(r.events, event{op: opBegin, track: t.id, lead: line.Lead})
		} else {
			r.events = append(r.events, event{op: opLine, track: t.id, text: line.text})
		}
		if line.unit == r.unit {
			r.claim(t.id, line.Offset)
		}
	}
	var others []heldRecord
	for _, record := range r.held {
		if slices.ContainsFunc(parts, func(line heldLine) bool { return line.unit == record.unit }) {
			r.events = append(r.events, event{op: opText, track: t.id, seq: record.seq, text: record.text})
		} else {
			others = append(others, record)
		}
	}
	r.held = others
	t.cursor, t.open, t.lines, t.before = cursor, true, nil, ""
}

// untaken leaves out the bystanders that another dump has taken in the meantime.
func (r *router) untaken(lines []heldLine) []heldLine {
	taken := func(line heldLine) bool {
		_, held := slices.BinarySearchFunc(r.held, line.unit, func(h heldRecord, unit unitID) int { return cmp.Compare(h.unit, unit) })
		return line.bystander && !held && line.unit != r.unit && line.unit != lines[0].unit
	}
	if !slices.ContainsFunc(lines, taken) {
		return lines
	}
	return slices.DeleteFunc(slices.Clone(lines), taken)
}

// close ends a dump, or gives up a false start.
func (r *router) close(t *track, end End) {
	if t.gone {
		return
	}
	if t.cursor.Confirmed() {
		r.confirm(t)
	}
	if t.gone = true; t.open {
		r.closes = append(r.closes, event{op: opClose, track: t.id, text: string(end)})
	} else {
		r.events = append(r.events, event{op: opFalseStart})
	}
}

// decide ends a start's wait for its stack.
func (r *router) decide(t *track, end End) {
	if t.cursor.Confirmed() {
		r.confirm(t)
	}
	if !t.open {
		r.close(t, end)
	}
}

// maxHeld is how many records all the starts of one stream may hold.
const maxHeld = 8 * maxTracks

// releaseHeld lets go, in order, of the records before the oldest start.
func (r *router) releaseHeld() {
	for len(r.held) > 0 {
		var oldest *track
		for i := range r.tracks {
			if t := &r.tracks[i]; !t.open && !t.gone && (oldest == nil || t.lines[0].unit < oldest.lines[0].unit) {
				oldest = t
			}
		}
		for len(r.held) > 0 && (oldest == nil || r.held[0].unit < oldest.lines[0].unit) {
			r.release(r.held[0].seq)
			r.held = r.held[1:]
		}
		if len(r.held) <= maxHeld {
			break
		}
		r.limitReached(LimitTentative)
		r.decide(oldest, Limited)
	}
	if len(r.held) == 0 {
		r.held = nil
	}
}
