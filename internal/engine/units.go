package engine

import "slices"

// This file gives each record its one fate: it passes, or its text goes to a dump.

// A unit is routed as one: a record, or the records that hold the pieces of one line.
type unit struct {
	records []Record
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

func (u *unit) size() int { return recordBytes(u.records) }

func recordBytes(records []Record) int {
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
		for _, record := range u.records {
			p.events = append(p.events, event{op: opText, track: t, seq: record.Seq, text: record.Text})
		}
	case passed, inDump:
	}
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
		p.release(u)
	}
}

// divide cuts a record that holds several dumps where the line of each later one begins.
// Dumps that share one line cannot share its text: the first gets it.
func (p *Plan) divide(records []Record) {
	for _, record := range records {
		from := 0
		for i, c := range p.claims {
			to := len(record.Text)
			if len(records) == 1 {
				if next := slices.IndexFunc(p.claims[i+1:], func(c claim) bool { return i > 0 || c.offset > 0 }); next >= 0 {
					to = max(from, p.claims[i+1+next].offset)
				}
			}
			p.events = append(p.events, event{op: opText, track: c.track, seq: record.Seq, text: record.Text[from:to]})
			from = to
		}
	}
	p.claims = emptied(p.claims)
}

func (p *Plan) release(u *unit) {
	u.fate = passed
	for _, record := range u.records {
		p.events = append(p.events, event{op: opRelease, seq: record.Seq})
	}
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
			p.release(u)
		}
	}
	t.holds = nil
}
