package text

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/otel-gocrash/gocrash/internal/render"
)

const (
	// MinWidth is the least that a terminal is taken to have.
	MinWidth   = 40
	maxWidth   = 160 // also that of a file or a pipe
	labelWidth = len("  Fingerprint  ")
)

// A page lays text out in two columns: labels or numbers, and values.
type page struct {
	out    io.Writer
	colour bool
	width  int
}

// room is the width of the second column.
func (p *page) room() int { return p.width - labelWidth }

// fitted makes text from the log safe, and cuts it to one line.
func (p *page) fitted(text string) string { return render.Shorten(render.Visible(text), p.room()) }

// folded makes text from the log safe, and wraps it into at most so many lines.
func (p *page) folded(text string, most int) []string {
	lines := wrap(render.Visible(text), p.room())
	if len(lines) > most {
		lines = append(lines[:most-1], render.Shorten(strings.Join(lines[most-1:], " "), p.room()))
	}
	return lines
}

// field prints text from the log, wrapped.
func (p *page) field(label string, s style, text string) {
	p.labelled(label, s, wrap(render.Visible(text), p.room())...)
}

// optional is field for a text that a dump may lack.
func (p *page) optional(label string, s style, text string) {
	if text != "" {
		p.field(label, s, text)
	}
}

// whole prints lines from the log uncut, so that they can be copied and opened.
func (p *page) whole(label string, s style, lines ...string) {
	for _, line := range lines {
		p.labelled(label, s, render.Visible(line))
		label = ""
	}
}

func (p *page) path(label, path string) {
	p.labelled(label, plain, shortenPath(render.Visible(path), p.room()))
}

// sighting keeps the path whole before it keeps to one line.
func (p *page) sighting(label string, s render.Sighting) {
	if s.Time.IsZero() || len(s.String()) <= p.room() {
		p.path(label, s.String())
		return
	}
	p.field(label, plain, s.Time.String())
	p.path("", s.Position())
}

// labelled prints lines that are safe already, with a label before the first.
func (p *page) labelled(label string, s style, lines ...string) {
	for _, line := range lines {
		padding := strings.Repeat(" ", max(labelWidth-len("  ")-len(label), 1))
		p.line("  " + p.paint(faint, label) + padding + p.paint(s, line))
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

func (p *page) line(text string) { fmt.Fprintln(p.out, strings.TrimRight(text, " ")) }

// A style is the parameter of an escape sequence that sets the look of text.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	yellow style = "1;33"
	cyan   style = "36"
)

func (p *page) paint(s style, text string) string {
	if !p.colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// longID matches a pod's uid or a container's id.
var longID = regexp.MustCompile(`[0-9a-f][0-9a-f-]{30,}[0-9a-f]`)

// shortenPath gives up a path's ids before its names.
func shortenPath(path string, width int) string {
	if utf8.RuneCountInString(path) > width {
		path = longID.ReplaceAllString(path, "…")
	}
	return render.ShortenLeft(path, width)
}

// wrap breaks s into lines of at most width characters, at a space where there is one.
func wrap(s string, width int) []string {
	var lines []string
	rest := []rune(s)
	for len(rest) > width {
		cut := width
		for cut > 0 && rest[cut] != ' ' {
			cut--
		}
		if cut == 0 {
			lines, rest = append(lines, string(rest[:width])), rest[width:]
		} else {
			lines, rest = append(lines, string(rest[:cut])), rest[cut+1:]
		}
	}
	return append(lines, string(rest))
}
