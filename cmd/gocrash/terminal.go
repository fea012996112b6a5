package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// A terminal is what a stream can show. The zero value is a file or a pipe.
type terminal struct {
	present bool
	redraws bool // it obeys escape sequences
	colour  bool
	width   int // 0 if unknown
}

func terminalOf(f *os.File) terminal {
	fd := int(f.Fd())
	if !term.IsTerminal(fd) {
		return terminal{}
	}
	width, _, err := term.GetSize(fd)
	if err != nil {
		width = 0
	}
	return newTerminal(width)
}

func newTerminal(width int) terminal {
	redraws := os.Getenv("TERM") != "dumb"
	return terminal{present: true, redraws: redraws, colour: redraws && os.Getenv("NO_COLOR") == "", width: width}
}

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

func (t terminal) paint(s style, text string) string {
	if !t.colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// visible spells out what a terminal would obey or hide: controls, changes of direction and bytes
// that are not UTF-8.
func visible(s string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1):
			b.WriteString(s[:size])
		default:
			quoted := strconv.Quote(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return b.String()
}

// shorten cuts s to width characters.
func shorten(s string, width int) string {
	if runes := []rune(s); len(runes) > width {
		return string(runes[:max(width-1, 0)]) + "…"
	}
	return s
}

// shortenLeft keeps the end of s, which in a path says the most.
func shortenLeft(s string, width int) string {
	if runes := []rune(s); len(runes) > width {
		return "…" + string(runes[len(runes)-max(width-1, 0):])
	}
	return s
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

// progressInterval is the time before the first report of progress, and between reports.
const progressInterval = 500 * time.Millisecond

// progress shows on one line how much of a log has been read.
type progress struct {
	out      io.Writer
	terminal terminal
	name     string
	now      func() time.Time

	source     io.Reader
	read, size int64 // size is 0 for a pipe
	due        time.Time
	shown      bool
}

func newProgress(out io.Writer, t terminal, name string) *progress {
	return &progress{out: out, terminal: t, name: name, now: time.Now}
}

// watch returns a reader of source that keeps the line up to date.
func (p *progress) watch(source io.Reader) io.Reader {
	if !p.terminal.redraws {
		return source
	}
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			p.size = info.Size()
		}
	}
	p.source, p.due = source, p.now().Add(progressInterval)
	return p
}

func (p *progress) Read(buf []byte) (int, error) {
	const megabyte = 1_000_000
	n, err := p.source.Read(buf)
	p.read += int64(n)
	if now := p.now(); p.read >= megabyte && !now.Before(p.due) {
		amount := fmt.Sprintf("%d MB", p.read/megabyte)
		if p.size >= p.read {
			amount = fmt.Sprintf("%d%% of %d MB", 100*p.read/p.size, p.size/megabyte)
		}
		// A line that wraps could not be erased.
		name := shortenLeft(visible(p.name), max(p.terminal.width, minWidth)-len(amount)-len("Reading :  "))
		fmt.Fprintf(p.out, "\r\x1b[KReading %s: %s", name, amount)
		p.due, p.shown = now.Add(progressInterval), true
	}
	return n, err
}

func (p *progress) erase() {
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.shown = false
	}
}
