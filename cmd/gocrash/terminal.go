package main

import (
	"os"
	"regexp"
	"strconv"
	"strings"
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

// longID matches a pod's uid or a container's id.
var longID = regexp.MustCompile(`[0-9a-f][0-9a-f-]{30,}[0-9a-f]`)

// shortenPath gives up a path's ids before its names.
func shortenPath(path string, width int) string {
	if utf8.RuneCountInString(path) > width {
		path = longID.ReplaceAllString(path, "…")
	}
	return shortenLeft(path, width)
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
