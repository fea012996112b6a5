package engine

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file finds the track for one line.

const (
	// maxTracks is how many sources of one stream can be in a dump at once.
	maxTracks = 1024
	// maxTentativeLines is how many lines a start may hold: more than any start's patience takes.
	maxTentativeLines = 200
	// maxSealedGap is how many lines, of any source, a whole dump waits for its second printing.
	maxSealedGap = 20
	// How many lines a start holds whose source only may be its own.
	maxBystanders        = 48
	maxMentionBystanders = 8
)

func (r *router) routeLine(line *unwrap.Line) {
	previous := r.previous
	r.previous = ""
	r.lastLine++
	switch {
	case line.Lead != nil && line.Lead.Whole:
		r.startWhole(line)
	case r.offer(line), r.start(line, previous), r.hold(line):
	default:
		r.previous = line.Text
	}
	r.sweep()
}

// offer gives a line to the nearest track that takes it, the newest first.
func (r *router) offer(line *unwrap.Line) bool {
	r.readings = r.readings[:0]
	for i := range r.tracks {
		t := &r.tracks[i]
		if !t.sealed {
			r.readings = append(r.readings, t.read(line))
			continue
		}
		r.readings = append(r.readings, reading{})
		if t.gap++; t.gap > maxSealedGap {
			r.close(t, Complete)
		}
	}
	for {
		nearest := r.nearest()
		if nearest < 0 {
			return false
		}
		t, read := &r.tracks[nearest], &r.readings[nearest]
		read.tried = true
		if r.step(t, line, read) {
			r.shareLessons(nearest)
			return true
		}
		if !t.gone && read.Distance == 0 {
			// The line has this source, so tracks that only resemble it must not have it.
			for i := range r.readings {
				other := &r.readings[i]
				other.tried = other.tried || other.Whole && other.Distance > 0 && other.Distance < unwrap.Unlike
			}
		}
	}
}

func (r *router) nearest() int {
	best := -1
	for i := range r.readings {
		if read := &r.readings[i]; read.fits && !read.tried && (best < 0 || r.isNearer(i, best)) {
			best = i
		}
	}
	return best
}

// isNearer compares a track with an older one. A start that is only a few words in a line
// yields to a dump that is under way.
func (r *router) isNearer(newer, older int) bool {
	a, b := r.readings[newer].rank, r.readings[older].rank
	if t := &r.tracks[newer]; t.loose && !t.cursor.InStack() && r.tracks[older].cursor.InStack() {
		return a < b
	}
	return a <= b
}

// step lets one track judge a line, and reports whether it took it.
func (r *router) step(t *track, line *unwrap.Line, read *reading) bool {
	cursor := t.cursor
	verdict := cursor.Step(read.Text, &r.token)
	switch {
	case verdict == grammar.Part || verdict == grammar.Last:
		if !t.accepts(read, &r.token) {
			return false
		}
		t.cursor, t.fresh = cursor, true
		t.learn(line, read, &r.token)
		r.take(t, line, read.Text, r.token.Distinctive())
		if verdict == grammar.Last {
			r.close(t, Complete)
		}
		return true
	case !t.isOwn(line, read):
	case verdict == grammar.Foreign:
		t.cursor = cursor
	case verdict == grammar.Next && t.loose && !t.mention && !t.cursor.Confirmed() && t.gap < maxBystanders:
		// Behind a prefix that is not known yet, a nested panic looks like a new one.
		t.gap += maxBystanders / 4
	case read.Distance == 0 || verdict == grammar.End || t.mention:
		r.close(t, Complete)
	}
	return false
}

func (r *router) take(t *track, line *unwrap.Line, text string, anchor bool) {
	if t.open {
		r.events = append(r.events, event{op: opLine, track: t.id, text: text})
		r.claim(t.id, line.Offset)
		return
	}
	r.keep(t, heldLine{Line: *line, text: text, anchor: anchor})
}

// keep adds a line to those that a start holds, and confirms the start if it can.
func (r *router) keep(t *track, line heldLine) {
	line.unit, line.number = r.unit, r.lastLine
	t.lines = append(t.lines, line)
	if full := len(t.lines) >= maxTentativeLines; t.cursor.Settled() || full && t.cursor.Confirmed() {
		r.confirm(t)
	}
	if len(t.lines) >= maxTentativeLines {
		r.limitReached(LimitTentative)
		r.close(t, Limited)
	}
}

// shareLessons tells the tracks with a wrapper of the same shape which of its numbers are counters.
func (r *router) shareLessons(taker int) {
	if read := &r.readings[taker]; read.Distance == 0 || !read.Whole {
		return
	}
	for i := range r.readings {
		if r.readings[i].Whole {
			r.tracks[i].wrapper.ShareVarying(&r.tracks[taker].wrapper)
		}
	}
}

// start begins a track, if the line may start a dump.
func (r *router) start(line *unwrap.Line, previous string) bool {
	var t track
	start := grammar.Logged("", false, false) // if only the record's other fields speak
	if t.cursor.Step(line.Text, &r.token) == grammar.Part {
		start = r.token.Start
	} else if line.Lead == nil {
		return false
	}
	if r.noMention && start.Form == grammar.FormMention {
		return false
	}
	if !start.IsMention() && r.reprint(line, start.Offset) {
		return true
	}
	if start.Form == grammar.FormMention {
		r.hold(line) // it may be the value of an earlier start
	}
	first := t.begin(line, start, previous)
	for i := range r.readings {
		if read := &r.readings[i]; read.Whole && read.Start == first.start {
			t.wrapper.ShareVarying(&r.tracks[i].wrapper)
		}
	}
	return r.add(&t, first)
}

// reprint gives a start to the dump whose death it prints again, if that came in another form.
func (r *router) reprint(line *unwrap.Line, offset int) bool {
	for i := range r.tracks {
		t := &r.tracks[i]
		if t.gone || !t.open || line.Logged || t.wrapper.Key() == line.Key && !t.sealed {
			continue
		}
		// Between the wrapper and the start there may be no words that quote it.
		m := t.wrapper.Match(line)
		if start, _ := grammar.FindStart(line.Text[min(m.Start, offset):]); m.Elsewhere || !t.cursor.IsReprint(start) {
			continue
		}
		cursor, text := t.cursor, line.Text[offset:]
		if cursor.Step(text, &r.token) == grammar.Part {
			t.cursor, t.wrapper = cursor, unwrap.Learn(line, offset, 0)
			t.fresh, t.sealed, t.whole, t.steady = true, false, false, false
			r.take(t, line, text, true)
			return true
		}
	}
	return false
}

// startWhole begins the track for a structured record that holds its stack.
func (r *router) startWhole(line *unwrap.Line) {
	for i := range r.tracks {
		// Its last record of this kind was not printed again, or this one would not have come.
		if t := &r.tracks[i]; t.sealed && t.wrapper.Key() == line.Key && !t.wrapper.Match(line).Elsewhere {
			r.close(t, Complete)
		}
	}
	t := track{wrapper: unwrap.Learn(line, 0, 0), whole: true}
	t.cursor.Begin(leadStart(line.Lead))
	r.add(&t, heldLine{Line: *line, anchor: true})
}

// add begins a track with its first line, if there is room. A dump that is under way never makes
// room, because its rest would start another.
func (r *router) add(t *track, first heldLine) bool {
	if r.sweep(); len(r.tracks) >= maxTracks {
		r.limitReached(LimitSources)
		spare := slices.IndexFunc(r.tracks, func(t track) bool { return t.sealed || !t.cursor.Confirmed() && !t.cursor.InStack() })
		if spare < 0 {
			r.readings = r.readings[:0] // the sweep has moved their tracks
			return false
		}
		r.close(&r.tracks[spare], Complete)
	}
	r.lastTrack++
	t.id, t.fresh = r.lastTrack, true
	r.tracks = append(r.tracks, *t)
	r.keep(&r.tracks[len(r.tracks)-1], first)
	return true
}

// hold keeps a line that no track took behind a start that may be false, so that the two leave in
// order. It may also turn out to be the dump's, once the wrapper is known.
func (r *router) hold(line *unwrap.Line) (held bool) {
	for i := range r.readings {
		if t, read := &r.tracks[i], &r.readings[i]; !t.gone && !t.open && r.mayHold(t, read) {
			r.keep(t, heldLine{Line: *line, text: read.Text, bystander: true})
			held = true
		}
	}
	return held
}

func (r *router) mayHold(t *track, read *reading) bool {
	sure := t.cursor.Confirmed()
	switch {
	case t.lines[0].unit == r.unit:
		return true // in one record, only the first line may have the prefix
	case read.Distance == 0:
		return !sure
	case !read.Whole && (sure || !t.loose):
		return false
	}
	if t.gap++; t.gap <= maxMentionBystanders || t.gap <= maxBystanders && !t.mention {
		return true
	}
	if sure || t.loose {
		r.decide(t, Complete)
	}
	return false
}
