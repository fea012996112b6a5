package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	minWidth   = 40
	maxWidth   = 160 // also that of a file or a pipe
	labelWidth = len("  Fingerprint  ")
)

// A page lays text out in two columns: labels or numbers, and values.
type page struct {
	out      io.Writer
	terminal terminal
	width    int
	text     strings.Builder
}

func newPage(out io.Writer, t terminal) *page {
	return &page{out: out, terminal: t, width: min(max(cmp.Or(t.width, maxWidth), minWidth), maxWidth)}
}

// room is the width of the second column.
func (p *page) room() int { return p.width - labelWidth }

// fitted makes text from the log safe, and cuts it to one line.
func (p *page) fitted(text string) string { return shorten(visible(text), p.room()) }

// folded makes text from the log safe, and wraps it into at most so many lines.
func (p *page) folded(text string, most int) []string {
	lines := wrap(visible(text), p.room())
	if len(lines) > most {
		lines = append(lines[:most-1], shorten(strings.Join(lines[most-1:], " "), p.room()))
	}
	return lines
}

// field prints text from the log, wrapped.
func (p *page) field(label string, s style, text string) {
	p.labelled(label, s, wrap(visible(text), p.room())...)
}

func (p *page) path(label, path string) {
	p.labelled(label, plain, shortenPath(visible(path), p.room()))
}

// sighting keeps the path whole before it keeps to one line.
func (p *page) sighting(label string, s sighting) {
	switch both := s.stamp.String() + " at " + s.position.String(); {
	case s.stamp.String() == "":
		p.path(label, s.position.String())
	case len(both) <= p.room():
		p.path(label, both)
	default:
		p.field(label, plain, s.stamp.String())
		p.path("", s.position.String())
	}
}

// labelled prints lines that are safe already, with a label before the first.
func (p *page) labelled(label string, s style, lines ...string) {
	for _, line := range lines {
		padding := strings.Repeat(" ", max(labelWidth-len("  ")-len(label), 1))
		p.line("  " + p.terminal.paint(faint, label) + padding + p.terminal.paint(s, line))
		label = ""
	}
}

func (p *page) counted(n int, lines ...string) { p.beside(strconv.Itoa(n), lines...) }

// beside is labelled for a number, which stands to the right.
func (p *page) beside(number string, lines ...string) {
	for _, line := range lines {
		p.line(fmt.Sprintf("%*s  %s", labelWidth-2, number, line))
		number = ""
	}
}

func (p *page) line(text string) {
	p.text.WriteString(strings.TrimRight(text, " "))
	p.text.WriteByte('\n')
}

func (p *page) flush() error {
	defer p.text.Reset()
	_, err := io.WriteString(p.out, p.text.String())
	return err
}

func join[S ~string](items []S) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = string(item)
	}
	return strings.Join(names, ", ")
}
