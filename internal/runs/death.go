package runs

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
	"github.com/otel-gocrash/gocrash/parser"
)

// A death is the evidence that a run has ended.
type death struct {
	printing  *printing
	notice    *notice
	restarted bool

	at        time.Time // of its first evidence
	toldIn    *log      // of the line that made it wait; nil for a restart
	run       *run      // nil if the notice's victim is unknown
	recipient Recipient // of the line that told of it, or else of the run's log
	lines     []Line    // the run's last
	upTo      Seq       // the number of the last that it can have
	lastSeen  Seq       // the last line of the run's log, when that was last looked at
	release   string
	state     deathState
}

type deathState uint8

const (
	doubtful deathState = iota // further evidence may show that it is one
	waiting
	settled // it has a report, or another death stands for it
)

// A printing is a death in the program's own words: a dump, or a logger's record at level fatal.
type printing struct {
	line    Line
	message string
	isDump  bool
	caller  parser.Frame
	trace   crash.Trace
	prefix  *unwrap.Wrapper // if only that tells its writer
}

// maxLookBack bounds the search for other evidence of one death, which lies close by.
const maxLookBack = 256

// readClue takes a line that may tell of a death, once it is its log's last.
func (t *Table) readClue(l *log, clued *Line, now time.Time) {
	line, clue := clued.short(), clued.Clue
	read := logline.FromFields(clued.Text, clue.Fields)
	by := clue.Source.with(read.Source)
	n, isNotice := readNotice(read.Text, by.Name)

	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case isNotice && by.Container == "":
		n.line, n.by, n.in = line, clue.Source.with(l.runOf(read.Source).writer), l
		t.noticed(n, l.runOf(read.Source), clue.Recipient, now)
	case read.Level == logline.LevelFatal && read.ByGo: // another language's logger may go on after it
		caller := parser.Frame{Function: strings.Clone(read.Caller.Function), File: strings.Clone(read.Caller.File), Line: read.Caller.Line}
		p := &printing{line: line, message: strings.Clone(read.Message), caller: caller, trace: traceIn(read.Fields)}
		r := l.runOf(read.Source)
		p.prefix = r.writerOf(clued.Text, &read, nil).prefix
		t.printed(p, r, clue.Recipient, now)
	}
}

// suspect begins a death.
func (t *Table) suspect(d *death) *death {
	t.recent = appendLast(t.recent, d, maxLookBack)
	if d.run != nil && d.run.isOneRun() {
		d.run.death = d
	}
	return d
}

func (r *run) isOneRun() bool {
	source := r.source()
	return source.isOneRun()
}

// await lists a death for its report.
func (t *Table) await(d *death, toldIn *log) {
	if d.state == doubtful {
		d.state, t.waiting = waiting, append(t.waiting, d)
	}
	if d.state == waiting && d.toldIn == nil && toldIn != nil {
		d.toldIn = toldIn
		toldIn.waiting++
	}
}

// told returns the line that tells of the death.
func (d *death) told() Line {
	if d.printing != nil {
		return d.printing.line
	}
	return d.notice.line
}

// writer returns who wrote the lines of the death's run.
func (d *death) writer() (w writer) {
	if d.run != nil {
		w.name = d.run.writer
	}
	if d.printing != nil {
		w.prefix = d.printing.prefix
	}
	return w
}

// capture keeps the last lines and the release of a death's run, as they are now.
func (t *Table) capture(d *death, upTo Seq) {
	lines := t.linesOf(d.run.log)
	if len(lines) > 0 {
		d.lastSeen = lines[len(lines)-1].Number
	}
	d.lines, d.upTo, d.release = nil, upTo, t.releaseOf(d.run, d.writer(), lines)
	for _, line := range d.run.sinceStart(lines, upTo) {
		d.lines = append(d.lines, line.short())
	}
}

// addLate gives a line that was held to the deaths that it came before.
func (t *Table) addLate(l *log, line Line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, d := range t.recent {
		if d.state == waiting && d.run != nil && d.run.log == l {
			d.lines = d.run.sinceStart(append(d.lines, line.short()), d.upTo)
			slices.SortStableFunc(d.lines, byNumber)
			d.lines = d.lines[max(len(d.lines)-t.bound.lines, 0):]
		}
	}
}

// printed takes a dump or a fatal record.
func (t *Table) printed(p *printing, r *run, recipient Recipient, now time.Time) {
	if !t.options.Exits {
		r.endAt(p.line.Number)
		return
	}
	d := t.deathOf(r)
	if d != nil && d.printing != nil && d.notice != nil && d.notice.line.Number < p.line.Number && d.notice.in == r.log {
		d = nil // the pid has come again
	}
	if d == nil && p.isDump {
		d = t.loggedBefore(p, r)
	}
	switch {
	case d == nil:
		d = t.suspect(&death{run: r, at: now})
	case d.printing != nil && !p.isDump:
		return
	case d.printing != nil && !d.printing.isDump:
		r.unendAt(d.printing.line.Number)
	}
	d.printing, d.recipient = p, recipient
	if p.isDump {
		d.state = settled
	} else {
		t.capture(d, p.line.Number)
		t.await(d, r.log)
	}
	r.endAt(p.line.Number)
	t.takeEarlyNotice(d)
	if d.notice == nil && r.log.source.Container == "" {
		t.expectNotice(d, now)
	}
}

// expectNotice lists a printed death for as long as its notice may come. Many others may come first, where a whole log is read before the next.
func (t *Table) expectNotice(d *death, now time.Time) {
	for len(t.unnoticed) > 0 && (len(t.unnoticed) >= maxWaiting || now.Sub(t.unnoticed[0].at) >= maxNoticeDelay) {
		t.unnoticed[0], t.unnoticed = nil, t.unnoticed[1:]
	}
	t.unnoticed = append(t.unnoticed, d)
}

// takeEarlyNotice gives a printed death the notice that has come already, because a dump is reported late.
func (t *Table) takeEarlyNotice(d *death) {
	for _, other := range t.waiting {
		if d.notice == nil && other.state == waiting && other.printing == nil && other.notice != nil && other.notice.follows(d, other) {
			d.notice, other.printing, other.state = other.notice, d.printing, settled
		}
	}
}

func (r *run) unendAt(line Seq) {
	r.ends = slices.DeleteFunc(r.ends, func(end Seq) bool { return end == line })
}

// loggedBefore returns the fatal record that a dump prints again, in a log of many runs.
func (t *Table) loggedBefore(dump *printing, r *run) *death {
	for _, d := range slices.Backward(t.recent) {
		p := d.printing
		if d.run != r || d.state != waiting || p == nil || p.line.Number > dump.line.Number {
			continue
		}
		if p.line.Number == dump.line.Number || p.message != "" && strings.Contains(dump.message, p.message) {
			return d
		}
	}
	return nil
}

// deathOf returns the death of a run that has a name of its own, unless it has gone on since. Then it was a child's.
func (t *Table) deathOf(r *run) *death {
	d := r.death
	if d == nil || d.printing == nil || d.notice != nil {
		return d
	}
	lines := t.lastLines(r, t.bound.lines)
	next, _ := slices.BinarySearchFunc(lines, Line{Number: d.printing.line.Number + 1}, byNumber)
	switch {
	case !goesOn(d.printing, lines[next:]):
	case r.log.source.Container == "" && startsAgain(r.sinceStart(slices.Clone(lines), d.printing.line.Number), &lines[next]):
		r.death = nil
	default:
		r.unendAt(d.printing.line.Number)
		d.printing, d.recipient = nil, nil
		if d.restarted {
			t.capture(d, math.MaxUint64)
		} else {
			d.state, r.death = settled, nil
		}
	}
	return r.death
}

// While a process ends, its other goroutines may log for a moment, and its wrapper may say that it has ended.
const lastMoment = 500 * time.Millisecond

// goesOn reports whether a run has logged for too long after a printing to have ended there.
func goesOn(p *printing, later []Line) bool {
	life := slices.DeleteFunc(readAll(later), func(s said) bool { return isFrame(&s) || farewell.MatchString(s.Message) })
	if len(life) == 0 {
		return false
	}
	const few, many = 2, 40
	after, _ := gap(&p.line, life[len(life)-1].in)
	if p.isDump { // a large dump or a core takes a while
		return after > time.Minute || after > 10*time.Second && len(life) >= few
	}
	return after > 4*lastMoment || after > lastMoment && len(life) >= few || len(life) >= many
}

// startsAgain reports whether a line is the one with which a run began. Docker's syslog driver has one pid for all runs.
func startsAgain(run []Line, next *Line) bool {
	message := logline.Read(next.Text).Message
	repeats := func(l Line) bool { return logline.Read(l.Text).Message == message }
	return len(run) > 0 && repeats(run[0]) && !slices.ContainsFunc(run[1:], repeats)
}
