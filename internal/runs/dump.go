package runs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// A Dump is a dump's place in its run, from its first line until it is closed.
type Dump struct {
	table  *Table
	key    Key
	run    *run
	first  Line
	read   logline.Line
	origin crash.Origin
	before []Line
	writer writer
	placed bool
}

// Open notes that a dump begins with a line. fields are those that a parser or an SDK has split off its record.
// prefix is the part of its wrapper that is surely no logger's, or nil.
func (t *Table) Open(key Key, source Source, first Line, fields logline.Fields, prefix *unwrap.Wrapper) *Dump {
	first.Marks, first.Clue = first.Marks|opensDump, nil
	d := &Dump{table: t, key: key, first: first}
	l := t.change(key, func(l *log, b bound) {
		if t.options.LastLines > 0 {
			d.before = l.history.lines(b, opensDump)
		}
		if l.history.last().number != first.Number { // one record may hold several dumps
			l.history.add(b, []Line{first.short()})
		}
		l.reading++
	})
	// A record that is no logger's may have many lines.
	text, _, _ := strings.Cut(first.Text, "\n")
	d.read = logline.Read(text)
	if strings.HasSuffix(d.read.Text, ":") { // a goroutine's labels are no fields
		d.read.Fields = nil
	}
	d.read.Fields = slices.Concat(fields, d.read.Fields)

	t.mu.Lock()
	if l.recipient == nil {
		l.source = source
	}
	t.mu.Unlock()
	t.noteRelease(l, text, &d.read, cmp.Or(t.releaseAmong(fields), t.releaseIn(&d.read)), "")
	t.mu.Lock()
	defer t.mu.Unlock()
	d.run = l.runOf(d.read.Source)
	d.writer = d.run.writerOf(text, &d.read, prefix)
	d.origin = crash.Origin{Service: d.run.writer.Name, Release: t.releaseOf(d.run, d.writer, d.before), Number: uint64(first.Number), Text: first.Text}
	return d
}

// Size estimates the bytes of memory that the dump's place holds.
func (d *Dump) Size() int {
	if d == nil {
		return 0
	}
	size := len(d.first.Text)
	for i := range d.before {
		size += len(d.before[i].Text) + 2*slotSize
	}
	return size
}

// Place gives a report of the dump its origin and its last lines. A dump begins where its message
// does, which may be in a line that has passed. A death is noted, so that nothing else counts it.
func (d *Dump) Place(r *crash.Report, message *Line, now time.Time) {
	if !d.placed {
		d.settle(r.Dump.Kind.Fatal(), r.Dump.Message, now)
		d.origin.Time = timeOr(cmp.Or(d.first.OwnTime(), d.read.Time), d.before)
		d.origin.Trace = traceOf(d.read.Fields, r.Dump)
		if message != nil {
			d.origin.Number, d.origin.Text, d.origin.Time = uint64(message.Number), message.Text, cmp.Or(message.Stamp(), d.origin.Time)
		}
		r.LastLines = d.table.context(d.before)
	}
	r.Origin = d.origin
	d.origin.Text, d.read, d.before = strings.Clone(cut(d.origin.Text, contextLine)), logline.Line{}, nil
}

// Reported notes that the dump was reported before a restart of the caller.
func (d *Dump) Reported(fatal bool, now time.Time) { d.settle(fatal, "", now) }

func (d *Dump) settle(fatal bool, message string, now time.Time) {
	t := d.table
	d.first = d.first.short()
	t.mu.Lock()
	if fatal {
		t.printed(&printing{line: d.first, message: strings.Clone(cut(message, contextLine)), isDump: true}, d.run, nil, now)
	}
	d.before = d.run.sinceStart(d.before, d.first.Number)
	t.mu.Unlock()
	d.before = d.writer.last(t.options.LastLines, d.before)
	d.placed, d.writer = true, writer{}
	t.change(d.key, func(l *log, _ bound) { l.reading = max(l.reading-1, 0) })
}

// Taken notes the last line of a log that a dump has taken.
func (t *Table) Taken(key Key, line Seq) {
	t.change(key, func(l *log, _ bound) { l.taken = max(l.taken, line) })
}

// timeOr returns a line's own time, or else that of the last line before it which has one.
func timeOr(at logline.Time, before []Line) logline.Time {
	for i := len(before) - 1; i >= 0 && at.IsZero(); i-- {
		at = before[i].Stamp()
	}
	return at
}

// context returns a report's last lines.
func (t *Table) context(lines []Line) (texts []string) {
	for _, line := range lines[max(len(lines)-t.options.LastLines, 0):] {
		texts = append(texts, cut(line.Text, contextLine))
	}
	return texts
}
