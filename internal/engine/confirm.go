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
		if cursor, parts := replay(lines, &t.wrapper); !cursor.Confirmed() || parts[0].number != lines[0].number {
			return
		}
		t.lines, t.records, t.before = lines, mergeRecords(lead.records, t.records), ""
		lead.gone = true
	}
}

func mergeRecords(a, b []heldRecord) []heldRecord {
	merged := slices.Concat(a, b)
	slices.SortFunc(merged, func(a, b heldRecord) int { return cmp.Compare(a.seq, b.seq) })
	return merged
}

// confirm turns a start into a dump, if its held lines are one.
func (r *router) confirm(t *track) {
	if t.open {
		return
	}
	r.joinLeads(t)
	cursor, parts := replay(t.lines, &t.wrapper)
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
	var ordinary []heldRecord
	for _, record := range t.records {
		if slices.ContainsFunc(parts, func(line heldLine) bool { return line.unit == record.unit }) {
			r.events = append(r.events, event{op: opText, track: t.id, seq: record.seq, text: record.text})
		} else {
			ordinary = append(ordinary, record)
		}
	}
	r.letGo(t, ordinary)
	t.cursor, t.open, t.lines, t.records, t.before = cursor, true, nil, nil, ""
	t.cursor.Detach()
}

// close ends a dump, or lets go of the records that a false start held.
func (r *router) close(t *track, end End) {
	if t.gone {
		return
	}
	if t.cursor.Confirmed() {
		r.confirm(t)
	}
	t.gone = true
	if t.open {
		r.closes = append(r.closes, event{op: opClose, track: t.id, text: string(end)})
		return
	}
	r.letGo(t, t.records)
	r.events = append(r.events, event{op: opFalseStart})
}

// letGo releases records that from has held. Those that came after another start wait behind
// that one, so that all leave in order.
func (r *router) letGo(from *track, records []heldRecord) {
	var earliest *track
	for i := range r.tracks {
		t := &r.tracks[i]
		if t != from && !t.gone && !t.cursor.Confirmed() && len(t.records) > 0 && (earliest == nil || t.records[0].seq < earliest.records[0].seq) {
			earliest = t
		}
	}
	for i, record := range records {
		if earliest != nil && record.seq > earliest.records[0].seq {
			earliest.records = mergeRecords(earliest.records, records[i:])
			return
		}
		r.release(record.seq)
	}
}
