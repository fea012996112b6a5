package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/parser"
)

// These keep a dump on about one screen.
const (
	minWidth     = 40
	maxWidth     = 160 // also that of a file or a pipe
	labelWidth   = len("  Fingerprint  ")
	barWidth     = 24
	messageLines = 5
	messageBytes = 4 << 10
	shownCallers = 3
	shownStates  = 5
)

// textFormat prints each bug when it first appears, and counts its repeats for the end.
type textFormat struct {
	out      io.Writer
	terminal terminal
	width    int

	page  strings.Builder
	bugs  []*bug // in order of appearance
	byKey map[string]*bug
	dumps int
}

type bug struct {
	title       string
	count       int
	first, last string // positions
}

func newTextFormat(out io.Writer, t terminal) *textFormat {
	width := min(max(cmp.Or(t.width, maxWidth), minWidth), maxWidth)
	return &textFormat{out: out, terminal: t, width: width, byKey: map[string]*bug{}}
}

func (f *textFormat) add(c *crash) error {
	f.dumps++
	// A repeat is news if it kills the process this time, or has other findings.
	key := fmt.Sprint(c.Fingerprint, c.Dump.Kind, c.Findings)
	if b := f.byKey[key]; b != nil {
		b.count, b.last = b.count+1, c.position()
		return nil
	}
	b := &bug{title: title(c), count: 1, first: c.position()}
	if c.Culprit != (parser.Frame{}) {
		b.title += " in " + diagnose.ShortName(c.Culprit)
	}
	f.bugs, f.byKey[key] = append(f.bugs, b), b

	if f.dumps > 1 {
		f.line("")
	}
	f.summary(c)
	f.states(c.Dump)
	f.groups(c)
	return f.flush()
}

func (f *textFormat) finish(anyRead bool) error {
	if f.dumps == 0 && anyRead {
		f.line("No Go crash dump found.")
	}
	if f.dumps > 1 {
		f.line("")
		f.line(f.terminal.paint(bold, fmt.Sprintf("%d dumps, %d distinct", f.dumps, len(f.bugs))))
		slices.SortStableFunc(f.bugs, func(a, b *bug) int { return cmp.Compare(b.count, a.count) })
		for _, b := range f.bugs {
			if b.count == 1 {
				break
			}
			f.field(fmt.Sprintf("%d times", b.count), bold, b.title)
			f.path("", "first at ", b.first)
			f.path("", "last at ", b.last)
		}
	}
	return f.flush()
}

func title(c *crash) string {
	if c.Cause == diagnose.Other || string(c.Cause) == string(c.Dump.Kind) {
		return string(c.Dump.Kind)
	}
	return fmt.Sprintf("%s (%s)", c.Dump.Kind, c.Cause)
}

func (f *textFormat) summary(c *crash) {
	look, heading := yellow, title(c)
	if c.Dump.Kind.Fatal() {
		look = red
	}
	f.line(f.terminal.paint(look, heading) + " at " + shortenLeft(visible(c.position()), max(f.width-len(heading+" at "), minWidth/2)))

	f.message(c.Dump.Message)
	if c.Culprit != (parser.Frame{}) {
		label := "Culprit"
		if c.Culprit.Function != "" {
			f.labelled(label, bold, shortenLeft(visible(c.Culprit.Function), f.width-labelWidth))
			label = ""
		}
		if c.Culprit.File != "" {
			f.path(label, "", c.Culprit.File+":"+strconv.Itoa(c.Culprit.Line))
		}
	}
	label := "Called from"
	for _, caller := range c.Callers(shownCallers) {
		f.labelled(label, plain, shorten(visible(diagnose.Located(caller)), f.width-labelWidth))
		label = ""
	}
	if c.Diagnosis != "" {
		f.field("Diagnosis", bold, c.Diagnosis)
	}
	for _, note := range c.Notes {
		f.field("", plain, note)
	}
	if len(c.Findings) > 0 {
		names := make([]string, len(c.Findings))
		for i, finding := range c.Findings {
			names[i] = string(finding)
		}
		f.field("Findings", yellow, strings.Join(names, ", "))
	}
	f.field("Fingerprint", plain, c.Fingerprint)
}

func (f *textFormat) message(message string) {
	if message == "" {
		return
	}
	var lines []string
	for line := range strings.SplitSeq(message[:min(len(message), messageBytes)], "\n") {
		lines = append(lines, wrap(visible(line), f.width-labelWidth)...)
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
		f.counted(n, bar+" "+shorten(visible(name), f.width-labelWidth-length-1))
		if rest -= n; last {
			break
		}
	}
}

func (f *textFormat) groups(c *crash) {
	if len(c.Stacks) == 0 {
		return
	}
	extent := fmt.Sprintf("the %d largest of %d", len(c.Stacks), len(c.Dump.Groups))
	if len(c.Stacks) == len(c.Dump.Groups) {
		extent = strconv.Itoa(len(c.Stacks))
	}
	if c.Dump.Truncated {
		extent += " (the dump was too large to keep every stack)"
	}
	f.field("Groups", plain, extent)

	room := f.width - labelWidth
	for _, s := range c.Stacks {
		f.counted(s.Count, shorten(visible(diagnose.Located(s.Place)), room))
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
			details = append(details, "started by "+diagnose.ShortName(s.Creator))
		}
		if len(details) > 0 {
			f.labelled("", faint, shorten(visible(strings.Join(details, ", ")), room))
		}
	}
}

func minutes(d time.Duration) string {
	return strconv.Itoa(int(d/time.Minute)) + " min"
}

// field prints text from the log, wrapped.
func (f *textFormat) field(label string, s style, text string) {
	f.labelled(label, s, wrap(visible(text), f.width-labelWidth)...)
}

func (f *textFormat) path(label, before, path string) {
	f.labelled(label, plain, before+shortenLeft(visible(path), f.width-labelWidth-len(before)))
}

// labelled prints lines that are safe already, with a label before the first.
func (f *textFormat) labelled(label string, s style, lines ...string) {
	for _, line := range lines {
		padding := strings.Repeat(" ", max(labelWidth-len("  ")-len(label), 1))
		f.line("  " + f.terminal.paint(faint, label) + padding + f.terminal.paint(s, line))
		label = ""
	}
}

func (f *textFormat) counted(n int, text string) {
	f.line(fmt.Sprintf("%*d  %s", labelWidth-2, n, text))
}

func (f *textFormat) line(text string) {
	f.page.WriteString(strings.TrimRight(text, " "))
	f.page.WriteByte('\n')
}

func (f *textFormat) flush() error {
	defer f.page.Reset()
	_, err := io.WriteString(f.out, f.page.String())
	return err
}
