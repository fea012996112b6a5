package driver

import (
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file deals with the lines that pass: they join their log's history, and a start looks back at them.

// LookBack is how many lines before a start may tell of its dump.
const LookBack = 16

// Wants reports whether the next line is one for Route, and not for Pass.
func (p *Plan) Wants(line *runs.Line) bool {
	if !p.Empty() || Wakes(line, 0) {
		return true
	}
	var before runs.Marks
	if n := len(p.passed); n > 0 && p.passed[n-1].Number > p.taken {
		before = p.passed[n-1].Marks
	} else if p.taken == 0 {
		before = p.driver.Runs.LastMarks(p.key)
	}
	return Wakes(line, before)
}

// Pass takes a line that is no part of a dump.
func (p *Plan) Pass(line *runs.Line) { p.passed = append(p.passed, *line) }

// addPassed brings the history up to one of the lines that the plan has passed.
func (p *Plan) addPassed(end int, now time.Time) {
	lines := p.passed[p.added:end]
	p.added = end
	p.driver.options.Guard(func() { p.driver.Runs.Add(p.key, lines, now) })
}

// Recall hands in lines that have passed, if the plan is Empty. A dump may take its words or its first
// lines from them, but never their text. After a mention the plan is not Empty.
func (p *Plan) Recall(lines []runs.Line) {
	if !p.Empty() {
		return
	}
	for i := range lines {
		p.line++
		p.recalled = append(p.recalled, recalled{lines[i], p.line})
		p.watchAfter(&unwrap.Line{Text: lines[i].Text})
	}
}

type recalled struct {
	runs.Line
	line int
}

// noteRecalled puts the recalled lines into the backlog. Most lines that may start a dump do not, so that waits until it matters.
func (p *Plan) noteRecalled() {
	if len(p.recalled) == 0 {
		return
	}
	entries := make([]*entry, 0, len(p.recalled)+len(p.backlog))
	for _, r := range p.recalled {
		if _, _, hasHeader := traceback.FindHeader(r.Text); hasHeader && unwrap.HoldsStack(r.Text) {
			continue // it has been read, and was no dump
		}
		text := strings.TrimRight(r.Text, "\n")
		line := unwrap.Line{Text: text[strings.LastIndexByte(text, '\n')+1:], Channel: r.Channel}
		entries = append(entries, &entry{Line: line, number: r.line, unit: &unit{records: []record{{Line: r.Line}}, fate: passed}})
	}
	p.backlog, p.recalled = append(entries, p.backlog...), emptied(p.recalled)
}
