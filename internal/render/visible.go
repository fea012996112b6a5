package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible spells out what a terminal or a browser would obey or hide: controls, changes of direction
// and bytes that are not UTF-8.
func Visible(s string) string {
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

// VisibleLines is [Visible] for text whose line ends are kept.
func VisibleLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Visible(line)
	}
	return strings.Join(lines, "\n")
}

// Shorten cuts s to width characters.
func Shorten(s string, width int) string {
	if runes := []rune(s); len(runes) > width {
		return string(runes[:max(width-1, 0)]) + "…"
	}
	return s
}

// ShortenLeft keeps the end of s, which in a path says the most.
func ShortenLeft(s string, width int) string {
	if runes := []rune(s); len(runes) > width {
		return "…" + string(runes[len(runes)-max(width-1, 0):])
	}
	return s
}

// Join parts names with commas.
func Join[S ~string](items []S) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = string(item)
	}
	return strings.Join(names, ", ")
}
