package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// These keep a dump on about one screen.
const (
	barWidth     = 24
	messageLines = 5
	messageBytes = 4 << 10
	shownCallers = 3
	shownStates  = 5
	shownLines   = 3
)

// textFormat prints each bug when it first appears, and ends with a list of them all.
type textFormat struct {
	*page
	maxStacks int
	explain   bool
	services  *services
	code      *codebase
	tally     tally
	printed   map[string]bool
}

func (f *textFormat) count(c *incident) { f.tally.add(c) }

func (f *textFormat) show(c *incident) error {
	// A repeat is news if it kills the process this time, or has other findings.
	key := fmt.Sprint(c.Bug.ID, c.Dump.Kind, c.FindingKinds())
	isNews := !f.printed[key]
	if !isNews && !c.live && !c.Update {
		return nil
	}
	if len(f.printed) > 0 {
		f.line("")
	}
	f.printed[key] = true

	switch {
	case isNews && c.Update:
		f.heading(c, " goes on")
		f.dump(c)
	case isNews:
		f.heading(c, "")
		f.dump(c)
	case c.Update:
		f.heading(c, " goes on")
		f.states(c.Dump)
	default:
		f.heading(c, " again")
		f.field("Bug", plain, c.Bug.Title+ignoredMark(c.ignored))
		if v := variantOf(c).String(); v != "" {
			f.labelled("", plain, f.folded(v, 2)...)
		}
	}
	if c.live && c.growth != nil && len(c.growth.groups) > 0 {
		f.growth("Growth", c.growth)
	}
	return f.flush()
}

func (f *textFormat) finish(anyRead bool) error {
	if f.tally.dumps == 0 && anyRead {
		f.line("No Go crash dump found.")
	}
	if f.tally.dumps > 1 {
		f.growths()
		f.bugList()
	}
	return f.flush()
}

func (f *textFormat) heading(c *incident, remark string) {
	look, heading := yellow, string(c.Dump.Kind)
	if c.Dump.Kind.Fatal() {
		look = red
	}
	if cause := c.Cause; cause != schema.Other && string(cause) != heading {
		heading += " (" + string(cause) + ")"
	}
	room := max(f.width-len(heading+remark+" at "), minWidth/2)
	f.line(f.terminal.paint(look, heading) + remark + " at " + shortenPath(visible(c.seen().position.String()), room))
}

func (f *textFormat) dump(c *incident) {
	if c.Origin.Service != "" {
		f.field("Program", plain, c.Origin.Service)
	}
	f.message(c.Dump.Message)
	f.culprit(c)
	if c.Diagnosis != "" {
		f.field("Diagnosis", bold, c.Diagnosis)
	}
	for _, note := range c.Notes {
		f.field("Also", plain, note)
	}
	if findings := c.FindingKinds(); len(findings) > 0 {
		f.field("Findings", yellow, join(findings))
	}
	f.chains(c.Findings)
	if logged := c.seen().stamp.String(); logged != "" {
		f.field("Logged", plain, logged)
	}
	if c.Origin.Release != "" {
		f.field("Release", plain, c.Origin.Release)
	}
	f.lastLines(c)
	f.field("Bug", plain, c.Bug.ID+ignoredMark(c.ignored))
	f.field("Fingerprint", plain, c.Fingerprint)
	if f.explain {
		f.field("Why", plain, strings.Join(c.Why, " "))
	}
	f.states(c.Dump)
	f.groups(c)
}

func (f *textFormat) lastLines(c *incident) {
	if !c.Dump.Kind.Fatal() {
		return
	}
	var lines []string
	for _, line := range c.LastLines {
		if text := logline.Read(line).Text; strings.TrimSpace(text) != "" {
			lines = append(lines, f.fitted(text))
		}
	}
	f.labelled("Last lines", faint, lines[max(len(lines)-shownLines, 0):]...)
}

func (f *textFormat) culprit(c *incident) {
	label := "Culprit"
	if c.Culprit.Function != "" {
		f.labelled(label, bold, shortenLeft(visible(c.Culprit.Function), f.room()))
		label = ""
	}
	if c.Culprit.File != "" {
		f.path(label, c.Culprit.File+":"+strconv.Itoa(c.Culprit.Line))
	}
	f.culpritLines(c.Culprit)
	label = "Called from"
	for _, caller := range c.Callers(shownCallers) {
		f.labelled(label, plain, f.fitted(symbol.Located(caller)))
		label = ""
	}
}

func (f *textFormat) message(message string) {
	if message == "" {
		return
	}
	var lines []string
	for line := range strings.SplitSeq(message[:min(len(message), messageBytes)], "\n") {
		lines = append(lines, wrap(visible(line), f.room())...)
	}
	if len(lines) > messageLines || len(message) > messageBytes {
		lines = append(lines[:min(len(lines), messageLines-1)], "…")
	}
	f.labelled("Message", plain, lines...)
}

func (f *textFormat) states(d *parser.Dump) {
	if d.Count < 2 {
		return
	}
	total := strconv.Itoa(d.Count)
	if d.MaxWait > 0 {
		total += ", the longest waiting for " + minutes(d.MaxWait)
	}
	f.field("Goroutines", plain, total)

	names := slices.SortedFunc(maps.Keys(d.States), func(a, b string) int {
		return cmp.Or(cmp.Compare(d.States[b], d.States[a]), cmp.Compare(a, b))
	})
	rest, length := d.Count, min(barWidth, f.width/4)
	for i, name := range names {
		n := d.States[name]
		last := i == shownStates && len(names) > shownStates+1
		if last {
			name, n = fmt.Sprintf("%d other states", len(names)-i), rest
		}
		filled := min(max(n*length/d.Count, 1), length)
		bar := f.terminal.paint(cyan, strings.Repeat("█", filled)) + strings.Repeat(" ", length-filled)
		f.counted(n, bar+" "+shorten(visible(name), f.room()-length-1))
		if rest -= n; last {
			break
		}
	}
}

func (f *textFormat) groups(c *incident) {
	stacks := c.stacks(f.maxStacks)
	if len(stacks) == 0 {
		return
	}
	extent := fmt.Sprintf("%d of %d", len(stacks), len(c.Dump.Groups))
	if len(stacks) == len(c.Dump.Groups) {
		extent = strconv.Itoa(len(stacks))
	}
	if c.Dump.Truncated {
		extent += " (the dump was too large to keep every stack)"
	}
	f.field("Groups", plain, extent)

	for _, s := range stacks {
		f.counted(s.Count, f.fitted(symbol.Located(s.Place)))
		var details []string
		if s.State != "" {
			details = append(details, s.State)
		}
		if s.Leaked {
			details = append(details, "leaked")
		}
		if s.MaxWait > 0 {
			details = append(details, "up to "+minutes(s.MaxWait))
		}
		if s.Creator.Function != "" {
			details = append(details, "started by "+symbol.ShortName(s.Creator))
		}
		if len(details) > 0 {
			f.labelled("", faint, f.fitted(join(details)))
		}
	}
}

func minutes(d time.Duration) string {
	return strconv.Itoa(int(d/time.Minute)) + " min"
}
