package runs

import (
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A run is one life of one process. Where the source names no pid and no container, it stands for
// one life after another, and ends tells them apart.
type run struct {
	log    *log
	writer logline.Source // as its lines' prefix names it

	logged, doubted naming // its release, and another version that it has named since
	ends            []Seq  // the last lines that told of a death

	// Only where the source names one run, which dies at most once.
	death     *death
	restarted bool
	kill      *death // of a process in its pod
}

const (
	maxWriters = 256
	// maxNamesakes covers the runs of one name whose lines can still be on their way.
	maxNamesakes = 64
)

func (r *run) source() Source { return r.log.source.with(r.writer) }

// runOf returns the latest run of one of a log's writers. A container has one.
func (l *log) runOf(writer logline.Source) *run {
	for _, r := range slices.Backward(l.runs) {
		if r.writer == writer || l.source.Container != "" {
			return r
		}
	}
	r := &run{log: l}
	if l.source.Container == "" {
		r.writer = logline.Source{Host: strings.Clone(writer.Host), Name: strings.Clone(writer.Name), Unit: strings.Clone(writer.Unit), PID: writer.PID}
	}
	l.runs = appendLast(l.runs, r, maxWriters)
	return r
}

// appendLast appends to a list that keeps only its last n items.
func appendLast[T any](list []T, item T, n int) []T {
	return append(slices.Delete(list, 0, max(len(list)+1-n, 0)), item)
}

// lastLines returns the last n that the run's writer has in its log.
func (t *Table) lastLines(r *run, n int) []Line {
	return writer{name: r.writer}.last(n, t.linesOf(r.log))
}

// endAt notes a line that tells of a death.
func (r *run) endAt(line Seq) { r.ends = appendLast(r.ends, line, maxLookBack) }

// sinceStart drops the lines of the runs before the one that has a line, and those after that line.
func (r *run) sinceStart(lines []Line, upTo Seq) []Line {
	var start Seq
	for _, end := range r.ends {
		if end < upTo {
			start = max(start, end)
		}
	}
	return slices.DeleteFunc(lines, func(l Line) bool { return l.Number <= start || l.Number > upTo })
}

// Begin takes the source of a log, and the place of its first line. The recipient gets the deaths that
// no single line tells of. now is the zero time for a file that is all there.
func (t *Table) Begin(key Key, source Source, first Line, recipient Recipient, now time.Time) {
	l := t.change(key, func(*log, bound) {})
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.recipient != nil {
		return
	}
	first.Text, first.Clue = "", nil
	l.source, l.first, l.recipient = source, first, recipient
	if !t.options.Exits {
		return
	}
	if source.Container != "" {
		t.compareRuns(l, now)
	}
	for _, n := range source.names() {
		t.byName[n] = appendLast(t.byName[n], l, maxNamesakes)
	}
	for _, d := range t.recent {
		if d.state == waiting && d.upTo == 0 && d.notice != nil && d.notice.overtookAll(l) {
			t.findVictim(d, nil)
		}
	}
}

// noteFirst gives a log's beginning the time of its first line. Of a file, Begin knows none.
func (t *Table) noteFirst(l *log, line *Line) {
	if at, ok := line.Stamp().At(); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		l.first.Time = at.UnixNano()
	}
}

func (t *Table) forget(l *log) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.ContainsFunc(l.runs, func(r *run) bool { return r.restarted }) {
		t.limitReached(LimitRuns)
	}
	t.unlist(l)
}

func (t *Table) unlist(l *log) {
	for _, n := range l.source.names() {
		t.byName[n] = slices.DeleteFunc(t.byName[n], func(other *log) bool { return other == l })
		if len(t.byName[n]) == 0 {
			delete(t.byName, n)
		}
	}
}
