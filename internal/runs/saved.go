package runs

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// Saved is what must be known of a log after a restart of the caller.
type Saved struct {
	Facts
	// Lines have a Clue if they tell of a death that has no report yet.
	Lines []Line
}

// Facts are the part of [Saved] that is cheap to compare.
type Facts struct {
	Release string
	Running bool // it is a container's run, whose restart has not been dealt with
	Died    bool // its death has a report
	Waiting int  // deaths that its lines tell of, and that have none
	Last    Seq  // its last line, if its lines are worth keeping
}

// FactsOf returns what [Table.Save] would, but for the lines.
func (t *Table) FactsOf(key Key, quiet time.Time) Facts {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, facts := t.factsOf(key, quiet)
	return facts
}

func (t *Table) factsOf(key Key, quiet time.Time) (*log, Facts) {
	s, l := t.shardOf(key), t.find(key)
	if l == nil {
		return nil, Facts{}
	}
	r := l.runOf(logline.Source{})
	if !r.restarted {
		t.deathOf(r) // it may have gone on
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	facts := Facts{Release: r.logged.version, Waiting: l.waiting}
	if l.source.Container != "" {
		facts.Died = r.death != nil && r.death.state == settled
		facts.Running = !r.restarted || !facts.Died
	}
	if r.restarted && facts.Died {
		facts.Release = ""
	}
	if facts.Running && !facts.Died && (quiet.IsZero() || l.history.last().arrived <= quiet.UnixNano() && l.endsInComplaint(s.bound)) {
		facts.Last = l.newest
	}
	return l, facts
}

func (l *log) endsInComplaint(b bound) bool {
	if l.judged != l.newest {
		b.lines = 2 * linesAfterLastWords
		l.judged, l.complains = l.newest, lastWords(l.history.lines(b, 0), false) != ""
	}
	return l.complains
}

// Save returns what is known of a log. It has a container's last lines if they complain and came before
// quiet, for it may then be in back-off. With the zero time it has them in any case.
func (t *Table) Save(key Key, quiet time.Time) Saved {
	t.mu.Lock()
	defer t.mu.Unlock()
	l, facts := t.factsOf(key, quiet)
	saved := Saved{Facts: facts}
	for _, d := range t.recent {
		if l == nil || d.toldIn != l || d.state != waiting || d.printing == nil && d.notice == nil {
			continue
		}
		told := d.told()
		told.Clue = new(Clue)
		saved.Lines = append(saved.Lines, told)
		if d.run != nil && d.run.log == l {
			saved.Lines = append(saved.Lines, d.lines...)
		}
	}
	if facts.Last != 0 {
		saved.Lines = append(saved.Lines, t.linesOf(l)...)
	}
	slices.SortStableFunc(saved.Lines, byNumber)
	saved.Lines = slices.CompactFunc(saved.Lines, func(a, b Line) bool { return a.Number == b.Number })
	return saved
}

// Restore gives back what Save returned, to a log that has begun. The lines need new numbers, and their clues.
func (t *Table) Restore(key Key, saved Saved, now time.Time) {
	l := t.change(key, func(*log, bound) {})
	t.mu.Lock()
	r := l.runOf(logline.Source{})
	r.logged = naming{version: saved.Release}
	if saved.Died {
		r.death = cmp.Or(r.death, &death{run: r})
		r.death.state, r.death.printing = settled, &printing{line: Line{Arrived: now.UnixNano()}, isDump: true}
	}
	t.mu.Unlock()
	t.Add(key, saved.Lines, now)
}
