package render

import (
	"strconv"
	"strings"
)

// These undo the escapes of a quoted string that hide no danger.
var (
	inLine  = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\t`, " ")
	inLines = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\t`, " ", `\n`, "\n")
)

// Visible spells out what a terminal or a browser would obey or hide: controls, changes of direction
// and bytes that are not UTF-8.
func Visible(s string) string { return inLine.Replace(escaped(s)) }

// VisibleLines is [Visible] for text whose line ends are kept.
func VisibleLines(s string) string { return inLines.Replace(escaped(s)) }

func escaped(s string) string {
	quoted := strconv.QuoteToGraphic(s)
	return quoted[1 : len(quoted)-1]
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
