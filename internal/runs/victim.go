package runs

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// This file finds the run, and the printed death, that a notice is about.

// noticed takes a line of systemd's or the kernel's. writer is the run that its prefix names.
func (t *Table) noticed(n *notice, writer *run, recipient Recipient, now time.Time) {
	d := t.noticeBefore(n)
	if d != nil {
		d.notice.join(n)
	} else {
		d = t.suspect(&death{notice: n, recipient: recipient, at: now})
	}
	if d.state == settled || d.printing != nil {
		t.endRunOf(d, n, writer)
		return
	}
	if n.pod != "" && t.killedInPod(d) {
		d.state = settled
		return
	}
	if n.has(runEnded) { // it stands right behind the run's lines
		d.run, d.recipient = writer, recipient
		t.capture(d, n.line.Number)
	} else if d.run == nil {
		t.findVictim(d, writer)
	}
	t.endRunOf(d, n, writer)
	if !d.notice.tellsOfDeath() {
		return
	}
	for _, other := range slices.Backward(t.unnoticed) {
		if other.printing != nil && other.notice == nil && now.Sub(other.at) < maxNoticeDelay && d.notice.follows(other, d) {
			other.notice, d.printing, d.state = d.notice, other.printing, settled
			return
		}
	}
	if len(t.unnoticed) == maxWaiting && now.Sub(t.unnoticed[0].at) < maxNoticeDelay {
		t.limitReached(LimitExits) // its dump may have been forgotten
	}
	if d.state == doubtful {
		d.at = now
	}
	t.await(d, n.in)
}

// noticeBefore returns the death that a notice says more about. The drop-in's lines and the journal's are paired in order.
func (t *Table) noticeBefore(n *notice) (found *death) {
	for _, d := range slices.Backward(t.recent) {
		if d.notice == nil || !d.notice.joins(n) {
			continue
		}
		if !n.has(runEnded) && !d.notice.has(runEnded) {
			return d
		}
		if d.notice.clean == n.clean && d.notice.has(mainExited|runEnded) && n.has(mainExited|runEnded) || found == nil {
			found = d
		}
	}
	return found
}

// endRunOf marks the end of a notice's victim, if the notice stands among its lines.
func (t *Table) endRunOf(d *death, n *notice, writer *run) {
	switch {
	case n.has(runEnded):
		writer.endAt(n.line.Number)
	case d.run != nil && d.run.log == writer.log && n.has(mainExited):
		d.run.endAt(n.line.Number)
	}
}

// findVictim looks for the run that a notice names: one with a log of its own, or else one in the log of
// the notice's writer, if that is given.
func (t *Table) findVictim(d *death, writer *run) {
	upTo := d.notice.line.Number
	l := t.logNamedBy(d.notice)
	if l == nil || l.runOf(logline.Source{}).hasNotice() {
		l = cmp.Or(t.logOvertakenBy(d.notice), l)
	}
	switch {
	case l != nil:
		d.run, d.recipient, upTo = l.runOf(logline.Source{}), l.recipient, math.MaxUint64
	case writer != nil:
		d.run = t.writerNamedBy(d.notice, writer)
	}
	switch {
	case d.run == nil:
	case !d.run.isOneRun():
		t.capture(d, upTo)
	case d.run.hasNotice():
		// The run that died printed nothing, and this is the one before it.
	default:
		t.capture(d, upTo)
		if t.deathOf(d.run) == nil || d.run.death.printing == nil {
			d.run.death = d
		}
	}
}

// hasNotice reports whether systemd or the kernel has told of the run's death.
func (r *run) hasNotice() bool {
	return r.death != nil && r.death.notice != nil && r.death.notice.tellsOfDeath()
}

func (t *Table) logOvertakenBy(n *notice) *log {
	for _, l := range t.byName[name{n.by.Tenant, plainName(n.program())}] {
		if n.overtookAll(l) && !l.runOf(logline.Source{}).hasNotice() {
			return l
		}
	}
	return nil
}

// logNamedBy returns the latest log that a notice names, of those that had begun by then.
func (t *Table) logNamedBy(n *notice) *log {
	for _, name := range namesIn(n.by.Tenant, pidName(n.pid), plainName(n.program())) {
		for _, l := range slices.Backward(t.byName[name]) {
			isNext := l.source.isInJournal() && l.first.Number > n.line.Number
			if l != n.in && !isNext && n.names(&l.source) {
				return l
			}
		}
	}
	return nil
}

// writerNamedBy looks among the writers of a notice's own log. Where no line names its writer, there is one.
func (t *Table) writerNamedBy(n *notice, by *run) *run {
	if n.by.Name == "" && n.unit != "" {
		return by
	}
	var last, next logline.Source // of the programs' lines: the very last, and the one after the line at hand
	lines := t.linesOf(by.log)
	for _, line := range slices.Backward(lines) {
		read := logline.Unwrap(line.Text)
		source := by.log.source.with(read.Source)
		switch {
		case read.Source == logline.Source{}:
		case n.names(&source):
			return by.log.runOf(read.Source)
		case !isManagers(&read):
			last, next = cmp.Or(last, read.Source), read.Source
		case n.unit == "" || !strings.HasPrefix(read.Text, "Started "+n.unit):
		case next.PID != 0 && next == last && startedAlone(n.unit, &line, lines):
			// Under another name, it spoke first after the unit's start and last before its end.
			return by.log.runOf(last)
		default:
			return nil
		}
	}
	return nil
}

// startedAlone is false if another service started in the same moment. The first to speak may then be its program.
func startedAlone(unit string, start *Line, lines []Line) bool {
	return !slices.ContainsFunc(lines, func(line Line) bool {
		_, other, _ := strings.Cut(line.Text, "Started ")
		if !strings.Contains(other, ".service") || strings.HasPrefix(other, unit) {
			return false
		}
		apart, _ := gap(start, &line)
		return apart.Abs() <= time.Second
	})
}

// follows reports whether the notice of one death is about another that the program has printed.
func (n *notice) follows(printed, own *death) bool {
	p, source := printed.printing, printed.run.source()
	// Lines of one log keep their order. So do those of one journal, but for a run's very last.
	sameLog := printed.run.log == n.in
	inOrder := sameLog || printed.run.log.source.isInJournal() && printed.run != own.run
	switch {
	case !n.by.beside(&source), source.Container != "":
		return false
	case inOrder && p.line.Number > n.line.Number && (!n.fits(p) || !n.overtook(&p.line)):
		return false
	case printed.run == own.run, n.names(&source):
		return true
	case source.Unit != "" || own.run != nil && len(own.lines) > 0:
		return false
	}
	// A program need not be named after its unit. Then its status must fit, and come at once.
	delay, known := gap(&p.line, &n.line)
	return n.fits(p) && (known || sameLog) && delay.Abs() <= 2*time.Second
}

// fits reports whether the status is Go's after a dump, or a logger's after its record.
func (n *notice) fits(p *printing) bool {
	number, _, _ := strings.Cut(n.status, "/")
	if p.isDump {
		return !n.signal && number == "2" || n.status == "6/ABRT"
	}
	return !n.signal && (number == "1" || number == "255")
}
