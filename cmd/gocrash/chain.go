package main

import (
	"fmt"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// These keep a hang on about one screen.
const (
	shownChains = 3
	shownExits  = 3
)

// The rail to the left of a chain is an arrow from the last party's wait up to the first party.
const (
	railHead = "┌> "
	railLine = "│  "
	railTail = "└─ "
	railNone = "   "
)

// chains draws who holds which lock, and who waits for it.
func (f *textFormat) chains(patterns []hang.Finding) {
	drawn := 0
	for _, p := range patterns {
		if len(p.Chain) == 0 || drawn == shownChains {
			continue
		}
		drawn++
		if p.Kind == schema.AbandonedLock {
			f.labelled("Chain", plain, f.abandoned(p)...)
		} else {
			f.labelled("Chain", plain, f.ring(p)...)
		}
	}
}

func (f *textFormat) ring(p hang.Finding) []string {
	var lines []string
	tail := 0
	for _, party := range p.Chain {
		lines = append(append(lines, f.who(party)), f.holds(party, p.Inferred)...)
		tail = len(lines)
		lines = append(lines, f.step("waits "+party.Waits, party.WaitsAt)...)
	}
	for i, line := range lines {
		rail := railLine
		switch {
		case i == 0:
			rail = railHead
		case i == tail:
			rail = railTail
		case i > tail:
			rail = railNone
		}
		lines[i] = f.terminal.paint(cyan, rail) + line
	}
	return lines
}

func (f *textFormat) abandoned(p hang.Finding) []string {
	var lines []string
	for _, exit := range p.Exits[:min(len(p.Exits), shownExits)] {
		lines = append(lines, f.terminal.paint(bold, "a path that leaves it locked"))
		lines = append(lines, f.step("locks it", exit.TakenAt)...)
		if exit.LeftAt.File != "" {
			lines = append(lines, f.step("leaves", exit.LeftAt)...)
		} else {
			lines = append(lines, "  a panic would skip the unlock")
		}
	}
	for _, party := range p.Chain {
		lines = append(append(lines, f.who(party)), f.step("waits "+party.Waits, party.WaitsAt)...)
	}
	return lines
}

func (f *textFormat) who(p hang.Party) string {
	if p.Goroutine == 0 {
		return f.terminal.paint(bold, "a goroutine")
	}
	return f.terminal.paint(bold, fmt.Sprint("goroutine ", p.Goroutine))
}

func (f *textFormat) holds(p hang.Party, inferred bool) []string {
	what := "holds " + p.Holds
	if inferred {
		what = "probably " + what
	}
	switch {
	case p.Holds == "":
		return nil
	case p.TakenAt.File == "":
		return f.step(what, p.HoldsIn)
	default:
		return f.step(what+", taken", p.TakenAt)
	}
}

// step says what happens at a frame, and gives the frame's line of source.
func (f *textFormat) step(what string, at parser.Frame) (lines []string) {
	const indent = "  "
	room := f.room() - len(railNone+indent)
	parts := []string{what}
	if at != (parser.Frame{}) {
		parts = append(parts, "in "+symbol.Located(at))
	}
	if whole := strings.Join(parts, " "); len(whole) <= room {
		parts = []string{whole}
	}
	for i, part := range parts {
		hanging := strings.Repeat(indent, i)
		for _, line := range wrap(visible(part), room-len(hanging)) {
			lines = append(lines, indent+hanging+line)
		}
	}
	if code, ok := f.code.line(at); ok {
		code = shorten(visible(fmt.Sprintf("%5d │ %s", at.Line, strings.TrimSpace(code))), room)
		lines = append(lines, indent+f.terminal.paint(faint, code))
	}
	return lines
}
