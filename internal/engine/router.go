package engine

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// routes is all that a stream's decisions depend on. It is cheap to copy.
type routes struct {
	tracks    []track      // oldest first
	held      []heldRecord // behind starts; never changed in place
	splits    []splitLine
	newlines  bool // the stream's Docker records end in a newline
	lastTrack trackID
	lastLine  int
	unit      unitID // the one being routed, or the next
}

func (r *routes) copyFrom(other *routes) {
	tracks, splits := r.tracks[:0], r.splits[:0]
	tracks, splits = append(tracks, other.tracks...), append(splits, other.splits...)
	*r = *other
	r.tracks, r.splits = tracks, splits
}

func (r *routes) empty() bool { return len(r.tracks) == 0 && len(r.splits) == 0 }

// A unit is routed as one: a record, or the records that hold the pieces of one line.
type unitID uint64

// A claim says that a dump took a line of the current unit.
type claim struct {
	track  trackID
	offset int // of the first such line
}

// A router turns records into events.
type router struct {
	routes
	events []event

	// The current unit.
	claims    []claim
	closes    []event // they wait for the unit's text
	noMention bool
	previous  string // its last line, if no track took it

	// Reused memory.
	token    grammar.Token
	decoder  unwrap.Decoder
	lines    []unwrap.Line
	readings []reading
}

func (r *router) route(record *Record) {
	if r.followDump(record) {
		return
	}
	r.noMention = record.LeadsNowhere
	if r.empty() && len(record.Context) == 0 && Glance(record.Text) == Ordinary {
		r.release(record.Seq)
		return
	}
	if !r.joinPieces(record) {
		r.routeUnit([]heldRecord{{seq: record.Seq, text: record.Text}}, record.Text, record.Context)
	}
}

// followDump is the short way for nearly every line of a large dump: the stream has that one dump,
// and the line has its wrapper, nothing to decode, and is one more line of its stacks.
func (r *router) followDump(record *Record) bool {
	if len(r.tracks) != 1 || len(r.splits)+len(record.Context) > 0 {
		return false
	}
	t := &r.tracks[0]
	if !t.open || t.sealed {
		return false
	}
	start, end, ok := t.wrapper.StripPlain(record.Text)
	if !ok || !t.cursor.StepInStack(record.Text[start:end], &r.token) {
		return false
	}
	t.fresh = true
	r.events = append(r.events, event{op: opPlain, track: t.id, seq: record.Seq, text: record.Text, start: int32(start), end: int32(end)})
	return true
}

func (r *router) routeUnit(records []heldRecord, text string, context []unwrap.Field) {
	r.decoder.Keys = r.decoder.Keys[:0]
	for i := range r.tracks {
		if t := &r.tracks[i]; !t.sealed && t.wrapper.Key() != "" && !slices.Contains(r.decoder.Keys, t.wrapper.Key()) {
			r.decoder.Keys = append(r.decoder.Keys, t.wrapper.Key())
		}
	}
	r.lines = r.decoder.Decode(r.lines[:0], text, context)
	if r.decoder.Limited {
		r.decoder.Limited = false
		r.limitReached(LimitRecordSize)
	}
	r.events = slices.Grow(r.events, len(r.lines))
	firstNew := r.lastTrack + 1
	r.previous = ""
	for i := range r.lines {
		r.routeLine(&r.lines[i])
	}
	r.sealWhole(firstNew)
	r.assign(records)
	r.flushCloses()
	r.unit++
}

// sealWhole deals with the tracks whose record held all that they will get.
func (r *router) sealWhole(firstNew trackID) {
	for i := len(r.tracks) - 1; i >= 0 && r.tracks[i].id >= firstNew; i-- {
		switch t := &r.tracks[i]; {
		case !t.whole:
		case t.cursor.Confirmed():
			r.confirm(t)
			t.sealed = true
		default:
			r.close(t, Complete)
		}
	}
	r.sweep()
}

// assign gives the unit's text to the dumps that took its lines. If none did, and a start
// holds one, its records are held.
func (r *router) assign(records []heldRecord) {
	r.releaseHeld()
	r.sweep()
	if len(r.claims) > 0 {
		r.divide(records)
		return
	}
	for i := range r.tracks {
		if t := &r.tracks[i]; !t.open && t.lines[len(t.lines)-1].unit == r.unit {
			for _, record := range records {
				record.unit = r.unit
				r.held = append(r.held, record)
			}
			return
		}
	}
	for _, record := range records {
		r.release(record.seq)
	}
}

// divide cuts a record that holds several dumps where the line of each later one begins.
// Dumps that share one line cannot share its text: the first gets it.
func (r *router) divide(records []heldRecord) {
	for _, record := range records {
		text, from := record.text, 0
		for i, c := range r.claims {
			to := len(text)
			if i+1 < len(r.claims) && len(records) == 1 {
				if to = max(from, r.claims[i+1].offset); to == from && i == 0 {
					to = r.nextClaimAfter(from, len(text))
				}
			}
			r.events = append(r.events, event{op: opText, track: c.track, seq: record.seq, text: text[from:to]})
			from = to
		}
	}
	r.claims = r.claims[:0]
}

func (r *router) nextClaimAfter(offset, otherwise int) int {
	for _, c := range r.claims {
		if c.offset > offset {
			return c.offset
		}
	}
	return otherwise
}

func (r *router) claim(id trackID, offset int) {
	// The dumps of one record follow each other, so only the last few can have claimed it already.
	recent := r.claims[max(0, len(r.claims)-maxTracks):]
	for _, c := range slices.Backward(recent) {
		if c.track == id {
			return
		}
	}
	r.claims = append(r.claims, claim{track: id, offset: offset})
}

func (r *router) sweep() {
	for i := range r.tracks {
		if r.tracks[i].gone {
			r.tracks = slices.DeleteFunc(r.tracks, func(t track) bool { return t.gone })
			return
		}
	}
}

func (r *router) flushCloses() {
	r.events = append(r.events, r.closes...)
	r.closes = r.closes[:0]
}

func (r *router) release(seq Seq) { r.events = append(r.events, event{op: opRelease, seq: seq}) }

func (r *router) limitReached(limit Limit) {
	r.events = append(r.events, event{op: opLimit, text: string(limit)})
}

// closeWhere routes the chosen split lines as they are, and then closes the chosen tracks.
func (r *router) closeWhere(end End, split func(*splitLine) bool, closing func(*track) bool) {
	for i := 0; i < len(r.splits); {
		if split(&r.splits[i]) {
			r.routeSplit(i)
		} else {
			i++
		}
	}
	for i := range r.tracks {
		if t := &r.tracks[i]; closing(t) {
			if t.sealed {
				r.close(t, Complete)
			} else {
				r.close(t, end)
			}
		}
	}
	r.releaseHeld()
	r.sweep()
	r.flushCloses()
}
