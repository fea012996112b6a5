package driver

import (
	"cmp"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file finds the start that a logger's record stands for.

// A lead is such a start.
type lead struct {
	traceback.Start
	whole bool // the stack stands in the same record, and its lines come next
	alone bool // it reports a panic in words, and gives no more than those to a stack that follows
}

// wording keeps stacks and their labels out of a record's words.
var wording = logline.Wording{
	Omits: func(text string) bool { return unwrap.HoldsStack(text) || traceback.CutLabel(text) == "" },
	Tells: traceback.HoldsRuntimeError,
}

// leadOf reads a record that has a deadly level or a stack. It returns nil if that leads no dump.
func leadOf(line *unwrap.Line) *lead {
	record := line.Lead
	if record.Text == "" {
		l := &lead{Start: traceback.Logged(record.Fields.Said(record.Outer, "", "", wording))}
		l.Offset = len(record.Outer)
		return l
	}
	head, stack, ok := traceback.CutHead(record.Text)
	if !ok {
		return nil
	}
	head, isPanic := traceback.CutPanicHeader(head)
	// The field may be a shipper's, and hold a logger's record.
	inner := logline.ReadHeader(head)
	if inner.Logged && !logline.Read(head).Time.IsZero() {
		head = inner.Text
	}
	said := record.Fields.Said(record.Outer, record.Key, traceback.CutLabel(head), wording)
	said.Level = cmp.Or(said.Level, inner.Level)
	if s, _ := traceback.FindStart(record.Outer); isPanic || s.Form == traceback.FormRecovered {
		said.Level = logline.LevelPanic
	}
	// A record that says nothing may be a shipper's, with only some of a dump's lines.
	if said.Text == "" && said.Level < logline.LevelPanic {
		return nil
	}
	record.Text = stack
	return &lead{Start: traceback.Logged(said), whole: true}
}

// confirmReport opens a dump of a start that no stack has followed, if its one line reports a panic.
func (p *Plan) confirmReport(t *track) *track {
	first := t.lines[0]
	if first.unit.whole || first.use == heard || t.cursor.Kind() == traceback.LogFatal {
		return nil
	}
	if t.cursor.Kind() != traceback.Panic && !traceback.ReportsPanic(cmp.Or(first.Record, first.Text)) {
		return nil
	}
	views := p.viewsUpTo(t, first)
	r := reading{before: views[:len(views)-1], parts: []part{{view: &views[len(views)-1]}}}
	r.cursor = first.asReport(&r.parts[0].token)
	return p.open(&r, &t.wrapper)
}

func (e *entry) isReport() bool   { return e.lead != nil && e.lead.alone }
func (e *entry) leadsStack() bool { return e.lead != nil && !e.lead.alone }

// asReport returns the cursor of a line that reports a panic in words.
func (e *entry) asReport(token *traceback.Token) (cursor traceback.Cursor) {
	said := e.Said(logline.Read(e.Text).Text, wording)
	said.Level = logline.LevelNone
	cursor.Begin(traceback.Reported(said), token)
	return cursor
}

// isReportedBy reports whether an earlier line has only told of the reading's panic, and so is no dump of its own.
func (r *reading) isReportedBy(e *entry) bool {
	if !e.isReport() {
		return false
	}
	report := e.asReport(new(traceback.Token))
	return traceback.Merge(&report, &r.cursor, traceback.Meeting{Gap: linesBetween(r.before, e.number, r.parts[0].number)}) == traceback.Replaces
}
