package runs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/parser"
)

const (
	// maxWaiting bounds the memory that a flood of evidence takes, if the caller heeds [Table.Crowded].
	maxWaiting = 10_000
	// patience ends the wait for a log that many runs share, which may never be out of a dump for long.
	patience = time.Minute
)

// Crowded reports whether too many deaths wait. Report then takes the older half, however recent.
func (t *Table) Crowded() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.waiting) > maxWaiting
}

// Report gives the deaths without a stack to their recipients, if their evidence came before a time.
// One whose run is still being read waits for a later call.
func (t *Table) Report(before time.Time) {
	t.report(func(d *death) bool {
		return d.at.Before(before) && (before.Sub(d.at) > patience || !t.isBeingRead(d))
	})
}

// ReportAll is Report for the end of the logs.
func (t *Table) ReportAll() { t.report(func(*death) bool { return true }) }

func (t *Table) report(isDue func(*death) bool) {
	for _, d := range t.collect(isDue) {
		t.options.Guard(func() {
			if e, ok := t.conclude(d); ok {
				e.recipient.Receive(t.examine(&e))
			}
		})
	}
}

// collect takes out the deaths that are due.
func (t *Table) collect(isDue func(*death) bool) (due []*death) {
	t.mu.Lock()
	defer t.mu.Unlock()
	early := 0
	if len(t.waiting) > maxWaiting {
		t.limitReached(LimitExits)
		early = len(t.waiting) - maxWaiting/2
	}
	var later []*death
	for i, d := range t.waiting {
		if d.state != waiting || i < early || isDue(d) {
			due = append(due, d)
		} else {
			later = append(later, d)
		}
	}
	t.waiting = later
	return due
}

// isBeingRead reports whether more of a death's run may be on its way. Logs are read in any order.
func (t *Table) isBeingRead(d *death) bool {
	if d.run == nil {
		return false
	}
	s := t.shardOf(d.run.log.key)
	s.mu.Lock()
	defer s.mu.Unlock()
	last := d.run.log.newest
	hasMoved := last > d.lastSeen && d.upTo == math.MaxUint64 && d.run.isOneRun()
	d.lastSeen = max(d.lastSeen, last)
	return hasMoved || d.run.log.reading > 0
}

// conclude looks at a death's run once more, and returns the death if it still needs a report.
func (t *Table) conclude(d *death) (exit, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if d.toldIn != nil {
		d.toldIn.waiting--
		d.toldIn = nil
	}
	if d.state == waiting && d.run == nil { // its log may have been read since
		t.findVictim(d, nil)
	}
	if d.run != nil && d.run.death == d {
		t.deathOf(d.run)
	}
	if d.state == waiting && d.printing == nil && d.notice != nil && !t.isOfDeath(d) {
		d.state = doubtful
	}
	if d.state != waiting {
		return exit{}, false
	}
	// Where the evidence stood in another log, the run's last lines may have come after it.
	if d.upTo == math.MaxUint64 && d.printing == nil && (d.run.isOneRun() || lastWords(d.lines, false) == "") {
		t.capture(d, d.upTo)
	}
	e := t.exitOf(d)
	d.state, d.lines, d.recipient = settled, nil, nil
	return e, true
}

// isOfDeath reports whether a notice tells of one. The kernel alone does not say whether its victim was only a child.
func (t *Table) isOfDeath(d *death) bool {
	onlyKernel := d.notice.kinds&^byKernel == 0
	wasChild := onlyKernel && d.run != nil && d.run.isOneRun() && t.outlives(d.run, d)
	return d.notice.tellsOfDeath() && !wasChild
}

// An exit is a death that no longer changes, so that it can be examined without the table's lock.
type exit struct {
	death
	notice *notice
	source Source
}

func (t *Table) exitOf(d *death) exit {
	e := exit{death: *d}
	if d.notice != nil {
		e.notice = new(*d.notice)
	}
	if d.run != nil {
		e.source, e.lines = d.run.source(), d.run.sinceStart(d.lines, d.upTo)
		e.recipient = cmp.Or(d.recipient, d.run.log.recipient)
	}
	if d.restarted && d.printing == nil {
		e.notice = t.killOf(d)
	}
	return e
}

func (t *Table) examine(e *exit) *crash.Report {
	lines := e.writer().last(len(e.lines), e.lines)
	if !e.restarted {
		lines = slices.DeleteFunc(lines, func(l Line) bool { return isManagers(new(logline.Unwrap(l.Text))) })
	}
	var (
		dump     = &parser.Dump{Kind: parser.Exit}
		facts    crash.Exit
		told     Line
		evidence string
	)
	origin := crash.Origin{Release: e.release, Service: e.writer().name.Name}
	switch {
	case e.printing != nil:
		p := e.printing
		dump.Kind, dump.Message, told = parser.LogFatal, p.message, p.line
		facts.Caller, origin.Trace, evidence = p.caller, p.trace, "The program logged a fatal error, and printed no stack."
	case e.restarted:
		dump.Message, told = lastWords(lines, false), Line{Number: e.run.log.first.Number}
		if len(lines) > 0 {
			told = lines[len(lines)-1]
		}
		evidence = fmt.Sprintf("The container restarted, and its run %d left no crash dump. "+
			"That does not prove a crash, or a Go program: it may have exited or been stopped.", e.source.Restarts)
		if e.notice != nil {
			evidence = "The container restarted, probably because the kernel killed it for memory: it did kill a process in this pod."
		}
	default:
		dump.Message, told, evidence = lastWords(lines, e.notice.status != "" && !e.notice.signal), e.notice.line, e.notice.sentence()
		origin.Service, facts.Unit = cmp.Or(e.notice.unit, e.notice.command), e.notice.program()
	}
	if e.printing == nil && e.notice != nil && e.notice.forMemory {
		facts.ForMemory, dump.Message = true, memoryMessage(e.notice.memory, dump.Message)
	}
	origin.Time, origin.Number, origin.Text = timeOr(told.Stamp(), lines), uint64(told.Number), told.Text

	r := crash.ExamineExit(dump, facts, t.options.Examine)
	r.Origin, r.End, r.LastLines = origin, crash.Complete, t.context(lines)
	r.Diagnosis, r.Why = cmp.Or(r.Diagnosis, evidence), slices.Insert(r.Why, 0, evidence)
	return r
}

func memoryMessage(inUse, lastWords string) string {
	message := "killed for memory"
	if inUse != "" {
		message += " with " + inUse + " in use"
	}
	if lastWords != "" {
		message += ", after: " + lastWords
	}
	return message
}
