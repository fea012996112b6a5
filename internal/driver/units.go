package driver

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/runs"
)

// This file gives each record its one fate: it passes, or its text goes to a dump.

// A record is a line that has been routed. Its Text is the field that is read.
type record struct {
	runs.Line
	body string // the line's own text
}

func (r *record) line() runs.Line {
	line := r.Line
	line.Text = r.body
	return line
}

// A unit is routed as one: a record, or the records that hold the pieces of one line.
type unit struct {
	records []record
	fate    fate
	holders int  // the starts that keep it from passing
	whole   bool // a field of it holds a whole stack
}

type fate uint8

const (
	beingRouted fate = iota
	held
	passed
	inDump
)

// appendLines adds the unit's records, as they were read.
func (u *unit) appendLines(lines []runs.Line) []runs.Line {
	for i := range u.records {
		lines = append(lines, u.records[i].Line)
	}
	return lines
}

func (u *unit) size() int { return recordBytes(u.records) }

func recordBytes(records []record) int {
	size := len(records) * recordSize
	for i := range records {
		size += len(records[i].Text)
	}
	return size
}

// A claim says that a dump took a line of the current unit.
type claim struct {
	track  *track
	offset int // of the first such line
}

// claim gives a dump the text of a unit of which it took a line.
func (p *Plan) claim(t *track, u *unit, offset int) {
	switch u.fate {
	case beingRouted:
		// The dumps of one record follow each other, so only the last few can have claimed it already.
		if !slices.ContainsFunc(p.claims[max(0, len(p.claims)-maxRecent):], func(c claim) bool { return c.track == t }) {
			p.claims = append(p.claims, claim{track: t, offset: offset})
		}
	case held:
		save(&p.past.units, u).fate = inDump
		for i := range u.records {
			p.giveText(t, &u.records[i], u.records[i].Text)
		}
	case passed, inDump:
	}
}

func (p *Plan) giveText(t *track, r *record, text string) {
	if !t.hasText {
		p.change(t).hasText = true
		p.events = append(p.events, event{op: opOpen, track: t, passed: len(p.passed), first: &firstLine{r.line(), t.platform()}})
	}
	p.events = append(p.events, event{op: opText, track: t, seq: r.Number, text: text})
	p.taken, p.done = max(p.taken, r.Number), append(p.done, r)
}

// assign settles the fate of the current unit.
func (p *Plan) assign() {
	switch u := p.unit; {
	case u.fate == passed:
	case len(p.claims) > 0:
		u.fate = inDump
		p.divide(u.records)
	case u.holders > 0:
		u.fate = held
	default:
		p.releaseUnit(u)
	}
}

// divide cuts a record that holds several dumps where the line of each later one begins.
// Dumps that share one line cannot share its text: the first gets it.
func (p *Plan) divide(records []record) {
	for at := range records {
		r, from := &records[at], 0
		for i, c := range p.claims {
			to := len(r.Text)
			if len(records) == 1 {
				if next := slices.IndexFunc(p.claims[i+1:], func(c claim) bool { return i > 0 || c.offset > 0 }); next >= 0 {
					to = max(from, p.claims[i+1+next].offset)
				}
			}
			p.giveText(c.track, r, r.Text[from:to])
			from = to
		}
	}
	p.claims = emptied(p.claims)
}

func (p *Plan) releaseUnit(u *unit) {
	u.fate = passed
	for i := range u.records {
		p.release(u.records[i].line())
		p.done = append(p.done, &u.records[i])
	}
}

func (p *Plan) release(line runs.Line) {
	p.passed = append(p.passed, line)
	p.events = append(p.events, event{op: opRelease, seq: line.Number})
}

// hold keeps the current unit behind a start.
func (p *Plan) hold(t *track) {
	if n := len(t.holds); p.unit.fate == beingRouted && (n == 0 || t.holds[n-1] != p.unit) {
		t.holds = append(t.holds, p.unit)
		p.unit.holders++
	}
}

// letGo releases, in order, the units that only this start holds.
func (p *Plan) letGo(t *track) {
	for _, u := range t.holds {
		save(&p.past.units, u).holders--
		if u.holders == 0 && u.fate == held {
			p.releaseUnit(u)
		}
	}
	t.holds = nil
}
