package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/render"
)

// A document is blocks of Markdown. A log's text stands in code wherever it is more than a plain word:
// a backslash would stop markup, but not a mention, an emoji or a link to an issue.
type document struct{ blocks []string }

func (d *document) String() string {
	if len(d.blocks) == 0 {
		return ""
	}
	return strings.Join(d.blocks, "\n\n") + "\n"
}

func (d *document) block(text string) { d.blocks = append(d.blocks, strings.TrimSuffix(text, "\n")) }

func (d *document) list(items []string) {
	if len(items) > 0 {
		d.block("- " + strings.Join(items, "\n- "))
	}
}

func (d *document) titled(title string, lines []string) {
	if len(lines) > 0 {
		d.block("**" + title + "**")
		d.fenced(lines)
	}
}

// fenced adds a block of a log's lines.
func (d *document) fenced(lines []string) {
	var text strings.Builder
	for _, line := range lines[:min(len(lines), maxLines)] {
		fmt.Fprintln(&text, render.Shorten(render.Visible(line), maxLineWidth))
	}
	if len(lines) > maxLines {
		fmt.Fprintf(&text, "(%d more lines)\n", len(lines)-maxLines)
	}
	fence := ticksAround(text.String(), "```")
	d.block(fence + "\n" + text.String() + fence)
}

// ticksAround returns more backticks in a row than text has.
func ticksAround(text, ticks string) string {
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

// code gives a log's text as a code span, or "" for none.
func code(text string) string {
	text = render.Shorten(render.Visible(text), maxLineWidth)
	ticks := ticksAround(text, "`")
	switch {
	case text == "":
		return ""
	case len(ticks) > 1:
		return ticks + " " + text + " " + ticks
	default:
		return ticks + text + ticks
	}
}

var (
	// punctuated cuts a word from the punctuation of its sentence.
	punctuated = regexp.MustCompile(`^(\(?)(.+?)(\)?[,.:;]?)$`)
	plainWord  = regexp.MustCompile(`^\pL+(?:['-]\pL+)*$|^\d+%?$`)
)

// prose gives a sentence that may hold a log's text. It must not start a line.
func prose(sentence string) string {
	words := strings.Fields(render.Visible(sentence))
	for i, word := range words {
		parts := punctuated.FindStringSubmatch(word)
		if !plainWord.MatchString(parts[2]) {
			words[i] = parts[1] + code(parts[2]) + parts[3]
		}
	}
	return strings.Join(words, " ")
}

var addressEscapes = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60")

func link(text, address string) string {
	if address == "" {
		return text
	}
	return "[" + text + "](" + addressEscapes.Replace(render.Visible(address)) + ")"
}
